import numpy as np
import pandas as pd
import pytest

from pairsift.scans.stories.groups import Group
from pairsift.scans.stories.naming import name_groups

FAVOURITE = "battery drains fast"
RAMBLING = "battery drains fast whenever my sister borrows this phone to watch her cooking shows"
COSINES = {FAVOURITE: 0.95, "battery drains too fast": 0.3, RAMBLING: 0.99}


class ListeningEncoder:
    """Each phrase has its cosine with the first axis, and is noted as it is read."""

    names = ()

    def __init__(self):
        self.read = []

    def vectors(self, texts, is_english=None):
        phrases = [text.strip("[ ]") for text in texts]
        self.read += phrases
        return np.array([[COSINES[phrase], 0] for phrase in phrases], np.float32).reshape(-1, 2)

    def kinds(self, vectors):
        return pd.DataFrame({"specific": np.ones(len(vectors))})


@pytest.mark.parametrize(
    ("others", "expected", "is_read"),
    [([], "Battery drains fast", False), ([Group("Notes", "Battery drains fast")], "Battery drains fast when", True)],
)
def test_a_phrase_is_read_only_if_it_can_win(others, expected, is_read):
    columns = {"group": 1, "app": "Notes", "action": "", "english": True, "whole": False}
    mentions = pd.DataFrame({"problem": [FAVOURITE, *COSINES], "row": range(4), "key": range(4)}).assign(**columns)
    encoder = ListeningEncoder()
    names = name_groups(mentions, np.array([[1, 0]] * 4, np.float32), encoder, others)
    assert names[1].startswith(expected)
    assert (RAMBLING in encoder.read) == is_read
