"""The default model for conflicts and duplicates: a small linear head, so that ten positives are enough to fit it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from pairsift.core.pairs import distinct_texts, text_pairs
from pairsift.encoders.checkpoints import copy_checkpoint
from pairsift.features.links import NO_LINKS, labelled_links, link_features
from pairsift.features.meaning import meaning_features
from pairsift.features.ranks import Neighbourhoods
from pairsift.features.similarity import word_order_similarity
from pairsift.models.heads import FeatureSet
from pairsift.models.judge import BundledJudge
from pairsift.models.linear import LinearScorer
from pairsift.models.scorer import Arrays, Context, HeldOut, TrainingData

SIMILAR = 0.5  # the closeness from which a pair is worth an inference checkpoint's time
RELATED = 0.2  # and the judge's, whose screen turns most pairs away cheaply
LONGEST_LIST = 20_000  # ranking a list against itself takes time with its square
FADE_WIDTH = 0.1  # this far below the least similar training pair, the head has no say
CERTAIN_LOGIT = 10.0
LEAST_LINKED_ROWS = 50


class Sift(LinearScorer):
    inference: str  # the checkpoint
    judge: BundledJudge | None = None
    links: np.ndarray
    floor: float  # the lowest closeness of any training pair
    neighbourhoods: Neighbourhoods | None = None  # in the list that the model was trained on
    training_context: Context = None

    def fit_features(self, rows: pd.DataFrame, context: Context) -> None:
        super().fit_features(rows, context)
        options = self.options.sift
        self.inference = options.inference
        self.judge = BundledJudge() if options.use_judge else None
        self.links = labelled_links(rows, self.classes(rows)) if options.use_links else NO_LINKS
        self.floor = float(self._closeness(rows).min())
        self.training_context = context
        self.neighbourhoods = None
        if options.use_list and context and len(context) <= LONGEST_LIST:
            self.neighbourhoods = Neighbourhoods.of(context, context, self.similarity)

    def fit(self, data: TrainingData) -> HeldOut:
        """Each held-out row fades below the other folds' floor, just as a new pair will below the model's."""
        held_out = super().fit(data)
        closeness = self._closeness(held_out.rows)
        fold_of_row = self.cross_fitting_folds(held_out.rows, data.seed)
        floors = np.full(len(closeness), self.floor)
        for fold in np.unique(fold_of_row):
            held = fold_of_row == fold
            floors[held] = closeness[~held].min(initial=1.0)
        return replace(held_out, logits=self._faded(held_out.logits, floors - closeness))

    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        return self._faded(super().logits(pairs, context), self.floor - self._closeness(pairs))

    def feature_sets(self, pairs: pd.DataFrame, context: Context) -> list[FeatureSet]:
        cosines = self.similarity.cosines(pairs)
        alike = np.column_stack([cosines, [word_order_similarity(a, b, self.stemmer) for a, b in text_pairs(pairs)]])
        meaning = self._meaning(pairs)

        feature_sets = []
        if len(self.links):
            implied, is_linked = link_features(pairs, self.links, len(self.labels))
            scaled = np.hstack([alike, implied])
            feature_sets.append(
                FeatureSet("links", scaled, meaning, is_linked, LEAST_LINKED_ROWS, needs_known_texts=True)
            )
        if neighbourhoods := self._neighbourhoods_in(context, pairs):
            standing, is_listed = neighbourhoods.features(pairs, cosines)
            feature_sets.append(FeatureSet("list", np.hstack([alike, standing]), meaning, is_listed, min_rows=2))
        return [*feature_sets, FeatureSet("texts", alike, meaning)]

    def save(self, folder: Path) -> Arrays:
        if self.options.sift.use_meaning:
            copy_checkpoint(self.inference, folder / "inference")
        if self.judge:
            self.judge.save(folder / "judge")
        arrays = super().save(folder) | {"links": self.links, "floor": np.array([self.floor])}
        if self.neighbourhoods:
            arrays |= {"list/ids": self.neighbourhoods.ids, "list/top": self.neighbourhoods.top}
        return arrays

    def restore(self, folder: Path, arrays: Arrays) -> None:
        super().restore(folder, arrays)
        self.inference = str(folder / "inference")
        self.judge = BundledJudge(folder / "judge") if self.options.sift.use_judge else None
        self.links = arrays["links"]
        self.floor = arrays["floor"].item()
        if "list/ids" in arrays:
            self.neighbourhoods = Neighbourhoods(arrays["list/ids"], arrays["list/top"])

    def _meaning(self, pairs: pd.DataFrame) -> sparse.csr_array | None:
        """Not standardised, so the judge's wide log odds are penalised least, and lead while labels are few."""
        closeness = self._closeness(pairs)
        parts = []
        if self.options.sift.use_meaning:
            parts.append(meaning_features(text_pairs(pairs), closeness > SIMILAR, self.inference, self.stemmer))
        if self.judge:
            parts.append(sparse.csr_array(self.judge.features(pairs, closeness > RELATED)))
        return sparse.hstack(parts, format="csr") if parts else None

    def _neighbourhoods_in(self, context: Context, pairs: pd.DataFrame) -> Neighbourhoods | None:
        if self.neighbourhoods and context and context is not self.training_context:
            return Neighbourhoods.of(distinct_texts(pairs), context, self.similarity)
        return self.neighbourhoods

    def _closeness(self, pairs: pd.DataFrame) -> np.ndarray:
        return self.similarity.cosines(pairs, ["embedding", "words"]).mean(axis=1)

    def _faded(self, logits: np.ndarray, below_floor: np.ndarray) -> np.ndarray:
        """A reviewer marks only look-alikes, from which no head can learn that unrelated texts are neutral."""
        if self.labels[-1] != self.task.negative:
            return logits
        fade = (below_floor / FADE_WIDTH).clip(0, 1)[:, None]
        certainly_negative = np.zeros(len(self.labels))
        certainly_negative[-1] = CERTAIN_LOGIT
        return (1 - fade) * logits + fade * certainly_negative
