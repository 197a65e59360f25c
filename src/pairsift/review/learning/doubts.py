"""The marks that disagree with the rest, by confident learning."""

import numpy as np
from scipy.special import expit

LEAST_MARKS = 3  # of each class
LEAST_SHIFT = 0.3  # by which the other marks must move a pair's log odds away from its own mark
LEAST_DOUBT = 0.8


def doubts(positive: np.ndarray, log_odds: np.ndarray, held_out_shifts: np.ndarray) -> np.ndarray:
    """For each doubtful mark, the chance that the other marks give to its opposite; 0 for the rest.

    To disagree with the model alone is no fault in a mark, since that is what marks are for.
    """
    chances = expit(log_odds + held_out_shifts)
    doubt = np.where(positive, 1 - chances, chances)
    is_opposed = np.where(positive, -held_out_shifts, held_out_shifts) >= LEAST_SHIFT
    is_suspect = is_opposed & (doubt >= LEAST_DOUBT)
    if not is_suspect.any() or min(positive.sum(), (~positive).sum()) < LEAST_MARKS:
        return np.zeros(len(positive))

    from cleanlab.filter import find_label_issues

    probabilities = np.column_stack([1 - chances, chances])
    is_flagged = find_label_issues(positive.astype(int), probabilities, filter_by="confident_learning", n_jobs=1)
    return np.where(is_suspect & is_flagged, doubt, 0)
