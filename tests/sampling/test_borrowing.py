import pandas as pd

from pairsift.sampling.borrowing import apart_from


def rows(positives, negatives):
    """A pair is two letters: an action and a problem."""
    table = [(*pair, "related", "original") for pair in positives.split()]
    table += [(*pair, "unrelated", "sampled") for pair in negatives.split()]
    return pd.DataFrame(table, columns=["text_a", "text_b", "label", "origin"])


def kept(training, held_out):
    return " ".join(apart_from(training, held_out)[["text_a", "text_b"]].sum(axis=1))


def test_rows_that_lend_to_held_out_rows_or_borrow_from_them_are_left_out():
    assert kept(rows("Aa Bb Cc Dd", "Ab Bz Cd Da"), rows("Zz", "Za")) == "Bb Cc Dd Ab Cd"


def test_lenders_stay_where_too_few_rows_would_be_left():
    assert kept(rows("Aa Bb", "Ab Bz"), rows("Zz", "Za Zb")) == "Aa Bb Ab"
    assert kept(rows("Aa Bb", "Az Bz"), rows("Zz", "Za Zb")) == "Aa Bb Az Bz"
