"""A sampled negative borrows a text from another group's positive. A model that has seen one can guess the other."""

import pandas as pd

from pairsift.core.pairs import distinct_texts

LEAST_SHARE_LEFT = 0.25  # of each class


def apart_from(rows: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """`rows` without those that borrow a text from `held_out`, or have one that it borrows.

    With many negatives for each positive, nearly every text is borrowed. Then only the borrowers go, or else none.
    """
    borrowed = held_out.loc[held_out["origin"] == "sampled", "text_b"]
    has_borrowed_text = rows["text_a"].isin(borrowed) | rows["text_b"].isin(borrowed)
    own_texts = distinct_texts(held_out[held_out["origin"] != "sampled"])
    borrows = (rows["origin"] == "sampled") & rows["text_b"].isin(own_texts)
    for is_kept in (~borrows & ~has_borrowed_text, ~borrows):
        if is_kept.groupby(rows["label"]).mean().min() >= LEAST_SHARE_LEFT:
            return rows[is_kept]
    return rows
