"""Which model wins a close call."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pairsift.core.pairs import text_pairs
from pairsift.core.tasks import Task
from pairsift.evaluation.options import ChoiceOptions
from pairsift.features.similarity import word_order_similarity

NEAR_COPY_FROM = 0.6  # the share of two texts' words that match in order
MOST_PAIRS = 1000


def choice_for(pairs: pd.DataFrame, task: Task, models: Collection[str], options: ChoiceOptions) -> ChoiceOptions:
    """The options, with `adapted` as the favourite in place of `sift` unless the positives are mostly near copies.

    `sift` learns from ten near copies what they look like. On reworded conflicts it does worse than the bundled model,
    which a handful of validation rows cannot show. `pairs` is the pair table.
    """
    if options.favourite != "sift" or "adapted" not in models:
        return options
    is_example = (pairs["split"] == "train") & (pairs["origin"] == "original") & (pairs["label"] != task.negative)
    positives = pairs[is_example].drop_duplicates("pair_id").sort_values("pair_id").head(MOST_PAIRS)
    likeness = np.median([word_order_similarity(a, b, "snowball") for a, b in text_pairs(positives)])
    if likeness >= NEAR_COPY_FROM and "sift" in models:
        return options
    return options.model_copy(update={"favourite": "adapted"})
