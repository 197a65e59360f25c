"""The base of the models that are linear heads over similarities."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pairsift.core.pairs import distinct_texts
from pairsift.encoders.checkpoints import copy_checkpoint
from pairsift.features.similarity import TextSimilarity
from pairsift.models.heads import FeatureSet, apply_heads, fit_heads, logistic_regression
from pairsift.models.scorer import Arrays, Context, HeldOut, Scorer, TrainingData, under_prefix, with_prefix

INNER_FOLDS = 5


class LinearScorer(Scorer):
    """Fits a head for each of its feature sets. Refitting is cheap, so every row helps both to fit and to calibrate."""

    uses_encoder = True
    similarity: TextSimilarity
    heads: Arrays

    @abstractmethod
    def feature_sets(self, pairs: pd.DataFrame, context: Context) -> list[FeatureSet]:
        """The features of the pairs, the preferred set first. The last must be available for every pair."""

    def fit_features(self, rows: pd.DataFrame, context: Context) -> None:
        """Learn what the features need from the training rows."""
        self.similarity = TextSimilarity.fit(distinct_texts(rows), self.options.encoder)

    def estimator(self) -> Any:
        """A new linear scikit-learn classifier."""
        return logistic_regression()

    def fit(self, data: TrainingData) -> HeldOut:
        rows = pd.concat([data.train, data.validation], ignore_index=True)
        self.fit_features(rows, data.context)
        return self.cross_fit_heads(rows, data)

    def cross_fit_heads(self, rows: pd.DataFrame, data: TrainingData) -> HeldOut:
        """Fit the heads on `rows`, and return the logits that each gets from heads fitted on the other folds."""
        feature_sets = self.feature_sets(rows, data.context)
        self.heads = self.heads_for(feature_sets, rows)
        if _validates_on_new_texts(rows):
            feature_sets = [features for features in feature_sets if not features.needs_known_texts]
        logits = self._out_of_fold_logits(feature_sets, rows, self.cross_fitting_folds(rows, data.seed))
        is_real = (rows["origin"] != "augmented").to_numpy()
        return HeldOut(rows[is_real], logits[is_real])

    def cross_fitting_folds(self, rows: pd.DataFrame, seed: int) -> np.ndarray:
        """A fold for each row. Validation rows of new texts stay together, or each would give the others away."""
        fold_of_row = self.inner_folds(rows, INNER_FOLDS, seed)
        if _validates_on_new_texts(rows):
            return np.where(rows["split"] == "validation", INNER_FOLDS, fold_of_row)
        return fold_of_row

    def heads_for(self, feature_sets: list[FeatureSet], rows: pd.DataFrame, chosen: np.ndarray | None = None) -> Arrays:
        """Heads fitted on the `chosen` rows, or on all."""
        chosen = np.full(len(rows), True) if chosen is None else chosen
        return fit_heads(feature_sets, self.classes(rows), len(self.labels), chosen, self.estimator)

    def out_of_fold(self, data: TrainingData, folds: int, keep_apart: bool) -> np.ndarray:
        """A head over similarities cannot remember a borrowed text, so no rows need to be kept apart."""
        self.fit_features(data.train, data.context)
        fold_of_row = self.inner_folds(data.train, folds, data.seed)
        return self._out_of_fold_logits(self.feature_sets(data.train, data.context), data.train, fold_of_row)

    def logits(self, pairs: pd.DataFrame, context: Context) -> np.ndarray:
        return apply_heads(self.heads, self.feature_sets(pairs, context), len(self.labels))

    def save(self, folder: Path) -> Arrays:
        if self.uses_encoder:
            copy_checkpoint(self.similarity.encoder, folder / "encoder")
        return with_prefix("head", self.heads) | with_prefix("idf", self.similarity.idf)

    def restore(self, folder: Path, arrays: Arrays) -> None:
        self.heads = under_prefix("head", arrays)
        self.similarity = TextSimilarity(str(folder / "encoder"), self.stemmer, under_prefix("idf", arrays))

    def _out_of_fold_logits(
        self, feature_sets: list[FeatureSet], rows: pd.DataFrame, fold_of_row: np.ndarray
    ) -> np.ndarray:
        logits = np.zeros((len(rows), len(self.labels)))
        for fold in np.unique(fold_of_row):
            held = fold_of_row == fold
            heads = self.heads_for(feature_sets, rows, ~held)
            logits[held] = apply_heads(heads, feature_sets, len(self.labels))[held]
        return logits


def _validates_on_new_texts(rows: pd.DataFrame) -> bool:
    """Whether there are training rows, and the validation rows share no text with them."""
    is_validation = rows["split"] == "validation"
    known_texts = set(distinct_texts(rows[~is_validation]))
    return bool(known_texts) and known_texts.isdisjoint(distinct_texts(rows[is_validation]))
