"""Candidates' scores: from a user's trained model, and counted for a plot."""

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.models.classifier import Classifier

HISTOGRAM_BINS = 20


def model_probabilities(model: Classifier, pairs: pd.DataFrame, context: list[str], finding: str) -> pd.DataFrame:
    """The model's `label` for each pair, as `score` its probability of the label `finding`, and `p_<label>` for others.

    `context` is the whole list of texts that the pairs come from.
    """
    if finding not in model.labels:
        raise PairsiftError(f"The model cannot find a {finding}: its labels are {', '.join(model.labels)}.")
    if pairs.empty:
        return pairs.assign(label="", score=0.0)[["label", "score"]]
    predicted = model.predict(pairs[["text_a", "text_b"]].reset_index(drop=True), context=context)
    return predicted.rename(columns={f"p_{finding}": "score"}).set_axis(pairs.index)


def score_counts(scores: pd.Series) -> list[int]:
    """How many scores fall in each twentieth from 0 to 1."""
    counts, _ = np.histogram(scores, bins=HISTOGRAM_BINS, range=(0, 1))
    return counts.tolist()
