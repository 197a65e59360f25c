"""Tell user actions from app problems and from everything else."""

from pathlib import Path

import numpy as np
import pandas as pd

from pairsift.models.pretrained import embed

LABELS = ("action", "neither", "problem")
BUNDLED = Path(__file__).parent.parent / "samples" / "events.csv"


class EventClassifier:
    def __init__(self, labelled: pd.DataFrame) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        self.ngrams = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").fit(labelled.text)
        self.model = LogisticRegression(C=10, max_iter=500).fit(self._features(list(labelled.text)), labelled.label)

    def _features(self, texts: list[str]) -> np.ndarray:
        from scipy.sparse import hstack

        return hstack([self.ngrams.transform(texts), embed(texts)]).tocsr()

    def probability(self, texts: list[str], label: str) -> np.ndarray:
        return self.model.predict_proba(self._features(texts))[:, LABELS.index(label)] if texts else np.zeros(0)
