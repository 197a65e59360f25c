"""A language model's verdicts as labelled pairs, from which `pairsift train` makes a local model."""

import pandas as pd

from pairsift.llm.trust import TRUSTED_FROM

COLUMNS = ["id_a", "id_b", "text_a", "text_b", "label", "confidence", "labelled_by_model"]
SURE_FROM = 0.6
CLEARED_BELOW = 0.2
NEUTRALS_PER_FINDING = 10
LEAST_NEUTRALS = 50


def labelled_pairs(verdicts: pd.DataFrame, findings: list[str], model: str) -> pd.DataFrame:
    """The pairs of which the model is sure, and of those that it cleared the ones that the local model ranks highest.

    `verdicts` have the ids and texts, the `local` score, their `trust`, and a chance for each label in `findings`.
    """
    verdicts = verdicts[verdicts["trust"] >= TRUSTED_FROM]
    if verdicts.empty:
        return pd.DataFrame(columns=COLUMNS)
    chances = verdicts[findings]
    found = verdicts.assign(label=chances.idxmax(axis=1), confidence=chances.max(axis=1))
    found = found[found["confidence"] >= SURE_FROM].sort_values("confidence", ascending=False, kind="stable")
    cleared = verdicts.assign(label="neutral", confidence=1 - chances.sum(axis=1))[chances.sum(axis=1) < CLEARED_BELOW]
    hardest = cleared.sort_values(["local", "text_a", "text_b"], ascending=[False, True, True])
    pairs = pd.concat([found, hardest.head(max(LEAST_NEUTRALS, NEUTRALS_PER_FINDING * len(found)))], ignore_index=True)
    return pairs.assign(confidence=pairs["confidence"].round(2), labelled_by_model=model)[COLUMNS]
