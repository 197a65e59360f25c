"""The papers' SVMs, and the cheap baselines that show how much a model really adds."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pairsift.models.linear import View
from pairsift.models.scorer import Context
from pairsift.models.similarity import SimilarityScorer, indexed


class TfidfCosine(SimilarityScorer):
    uses_encoder = False

    def views(self, pairs: pd.DataFrame, context: Context) -> list[View]:
        return [View("cosine", self.cosines(pairs, ["words"]))]


class EmbeddingCosine(SimilarityScorer):
    def views(self, pairs: pd.DataFrame, context: Context) -> list[View]:
        return [View("cosine", self.cosines(pairs, ["embedding"]))]


class _Svm(SimilarityScorer):
    cross_fitted = False
    measure = "embedding"

    def estimator(self, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=0.3, dual=True, tol=0.05, class_weight="balanced", random_state=seed)

    def combine(self, a: Any, b: Any) -> Any:
        raise NotImplementedError

    def views(self, pairs: pd.DataFrame, context: Context) -> list[View]:
        texts, a, b = indexed(pairs)
        vectors = self.vectors(texts, self.measure)
        return [View("svm", np.zeros((len(pairs), 0)), self.combine(vectors[a], vectors[b]))]


class TfidfSvm(_Svm):
    uses_encoder = False
    measure = "words"

    def combine(self, a: Any, b: Any) -> Any:
        return sparse.hstack([a, b] if self.task.ordered else [a + b, a * b], format="csr")


class EmbeddingSvm(_Svm):
    def combine(self, a: Any, b: Any) -> Any:
        # The products let a linear SVM relate the two texts; scaled, they are as long as a unit vector.
        return np.hstack([*([a, b] if self.task.ordered else [a + b]), abs(a - b), a * b * np.sqrt(a.shape[1])])


class TextAOnly(_Svm):
    def combine(self, a: Any, b: Any) -> Any:
        return a


class TextBOnly(_Svm):
    def combine(self, a: Any, b: Any) -> Any:
        return b
