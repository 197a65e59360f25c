"""The node that reads the labelled reviews."""

from pathlib import Path

import pandas as pd

from pairsift.readers.review_corpus import read_review_corpus


def read_labelled_reviews(folders: list[Path], public: pd.DataFrame) -> pd.DataFrame:
    """A row for each review of the corpus and each of its problems."""
    return read_review_corpus(folders, public)
