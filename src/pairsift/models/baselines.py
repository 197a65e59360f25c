"""The papers' SVMs, and the cheap baselines that show how much a model really adds."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pairsift.core.pairs import index_texts
from pairsift.features.similarity import Measure
from pairsift.models.heads import FeatureSet
from pairsift.models.linear import LinearScorer
from pairsift.models.scorer import Context, HeldOut, Scorer, TrainingData


class TfidfCosine(LinearScorer):
    uses_encoder = False

    def feature_sets(self, pairs: pd.DataFrame, context: Context) -> list[FeatureSet]:
        return [FeatureSet("cosine", self.similarity.cosines(pairs, ["words"]))]


class EmbeddingCosine(LinearScorer):
    def feature_sets(self, pairs: pd.DataFrame, context: Context) -> list[FeatureSet]:
        return [FeatureSet("cosine", self.similarity.cosines(pairs, ["embedding"]))]


class _Svm(LinearScorer):
    measure: Measure = "embedding"

    @abstractmethod
    def combine(self, a: Any, b: Any) -> Any:
        """A pair's features, from the vectors of its two texts."""

    def estimator(self) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=0.3, dual=True, tol=0.05, class_weight="balanced", random_state=0)

    def fit(self, data: TrainingData) -> HeldOut:
        """Too slow to refit for each inner fold, so the validation rows only calibrate."""
        self.fit_features(data.train, data.context)
        self.heads = self.heads_for(self.feature_sets(data.train, None), data.train)
        return HeldOut(data.validation, self.logits(data.validation, None))

    def out_of_fold(self, data: TrainingData, folds: int, keep_apart: bool) -> np.ndarray:
        """An SVM over the texts' own vectors does remember them."""
        if keep_apart:
            return Scorer.out_of_fold(self, data, folds, keep_apart)
        return super().out_of_fold(data, folds, keep_apart)

    def feature_sets(self, pairs: pd.DataFrame, context: Context) -> list[FeatureSet]:
        texts, first, second = index_texts(pairs)
        vectors = self.similarity.vectors(texts, self.measure)
        return [FeatureSet("svm", scaled=np.zeros((len(pairs), 0)), raw=self.combine(vectors[first], vectors[second]))]


class TfidfSvm(_Svm):
    uses_encoder = False
    measure = "words"

    def combine(self, a: Any, b: Any) -> Any:
        return sparse.hstack([a, b] if self.task.ordered else [a + b, a * b], format="csr")


class EmbeddingSvm(_Svm):
    def combine(self, a: Any, b: Any) -> Any:
        texts = [a, b] if self.task.ordered else [a + b]
        # The products let a linear SVM relate the two texts; scaled, they are as long as a unit vector.
        products = a * b * np.sqrt(a.shape[1])
        return np.hstack([*texts, abs(a - b), products])


class TextAOnly(_Svm):
    def combine(self, a: Any, b: Any) -> Any:
        return a


class TextBOnly(_Svm):
    def combine(self, a: Any, b: Any) -> Any:
        return b
