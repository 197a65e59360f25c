"""What a confirmed pair says about its two texts' other candidates. It depends on the list, so no model keeps it."""

import numpy as np

from pairsift.review.learning.pool import Pool

DEVIATION = 1.0  # of each effect, by which the marks can overrule the expected one

# The expected effect on the log odds of a candidate, when a text on these of its sides is on these of a confirmed pair.
EFFECTS = {
    # In some lists a faulty requirement clashes with many, and in others with one. Only the marks can tell.
    "conflicts": {("ab", "ab"): 0.0},
    # A duplicate needs no second original, and is seldom one itself. A bug that was reported twice is reported again.
    "duplicates": {("ab", "a"): -0.7, ("b", "b"): 1.0},
}


def rival_traits(pool: Pool, confirmed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A column of traits for each of the task's `EFFECTS`, and their expected effect on each candidate.

    `confirmed` holds positions among the candidates. A confirmed pair is no rival of its own.
    """
    ends = {side: pool.pairs[side].to_numpy(int) for side in "ab"}
    is_confirmed = np.isin(np.arange(len(pool.pairs)), confirmed)
    columns = []
    for own_sides, their_sides in EFFECTS[pool.task]:
        their_texts = np.concatenate([ends[side][confirmed] for side in their_sides])
        confirmations = np.bincount(their_texts, minlength=len(pool.items))
        by_side = [confirmations[ends[side]] - (is_confirmed & (side in their_sides)) for side in own_sides]
        columns.append(np.sum(by_side, axis=0) > 0)
    has_rival = np.column_stack(columns)
    return DEVIATION * has_rival, has_rival @ list(EFFECTS[pool.task].values())
