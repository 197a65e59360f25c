"""The models for stories: a linear head over cosines in learnt spaces."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.encoders.snapshots import History
from pairsift.models.heads import FeatureSet
from pairsift.models.linear import LinearScorer
from pairsift.models.scorer import Arrays, Context, HeldOut, Scorer, TrainingData, under_prefix, with_prefix
from pairsift.models.spaces import Positives, Sides, TowerSpace, TunedSpace

REFERENCES = 2048  # training pairs that show how close a text usually is to others
REFERENCE_TEMPERATURE = 0.07
ROWS_PER_BLOCK = 4096


class Towers(LinearScorer):
    """Small networks over frozen sentence vectors."""

    uses_encoder = False
    towers: TowerSpace
    references: Arrays

    def fit_spaces(self, positives: Positives) -> History:
        self.towers = TowerSpace.fit(positives, self.options.towers, self.task.ordered)
        return self.towers.history

    def vectors_by_space(self, pairs: pd.DataFrame) -> dict[str, Sides]:
        return {"towers": self.towers.vectors(pairs)}

    def fit(self, data: TrainingData) -> HeldOut:
        self.fit_features(data.train, None)
        positives = Positives.of(data, self.task.negative)
        history = self.fit_spaces(positives)
        sample = positives.train.sample(min(REFERENCES, len(positives.train)), random_state=data.seed)
        self.references = {name: np.stack(sides) for name, sides in self.vectors_by_space(sample).items()}
        # The head learns on validation rows: on the training rows, the cosines are too good to be true.
        return replace(self.cross_fit_heads(data.validation, data), history=history)

    def out_of_fold(self, data: TrainingData, folds: int, keep_apart: bool) -> np.ndarray:
        """The spaces have seen the labels, so each fold needs new ones, and not only new heads."""
        return Scorer.out_of_fold(self, data, folds, keep_apart)

    def feature_sets(self, pairs: pd.DataFrame, context: Context) -> list[FeatureSet]:
        features = [self.similarity.cosines(pairs, ["words"])]
        for name, (a, b) in self.vectors_by_space(pairs).items():
            usual_a, usual_b = self.references[name]
            cosine = (a * b).sum(axis=1)
            # "It crashes" is close to every action, so a high cosine says less for it than for a rare problem.
            features += [cosine, _soft_maximum(a, usual_b), _soft_maximum(b, usual_a), b @ usual_b.mean(axis=0)]
        return [FeatureSet("cosines", np.column_stack(features))]

    def save(self, folder: Path) -> Arrays:
        towers = self.towers.save(folder / "frozen")
        return super().save(folder) | with_prefix("towers", towers) | with_prefix("references", self.references)

    def restore(self, folder: Path, arrays: Arrays) -> None:
        super().restore(folder, arrays)
        self.towers = TowerSpace.restore(folder / "frozen", under_prefix("towers", arrays), self.task.ordered)
        self.references = under_prefix("references", arrays)


class BiEncoder(Towers):
    """The towers, and beside them a sentence encoder that is itself tuned."""

    tuned: TunedSpace

    def fit_spaces(self, positives: Positives) -> History:
        super().fit_spaces(positives)
        self.tuned = TunedSpace.fit(positives, self.options.bi_encoder)
        return self.tuned.history

    def vectors_by_space(self, pairs: pd.DataFrame) -> dict[str, Sides]:
        return super().vectors_by_space(pairs) | {"tuned": self.tuned.vectors(pairs)}

    def save(self, folder: Path) -> Arrays:
        self.tuned.network.save(folder / "tuned")
        return super().save(folder)

    def restore(self, folder: Path, arrays: Arrays) -> None:
        super().restore(folder, arrays)
        self.tuned = TunedSpace(FrozenNetwork(str(folder / "tuned"), "encoder", self.options.bi_encoder.max_tokens))


def _soft_maximum(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """A smooth stand-in for each vector's highest cosine with `others`."""
    blocks = np.array_split(vectors, math.ceil(len(vectors) / ROWS_PER_BLOCK))
    means = [np.exp(block @ others.T / REFERENCE_TEMPERATURE).mean(axis=1) for block in blocks]
    return REFERENCE_TEMPERATURE * np.log(np.concatenate(means))
