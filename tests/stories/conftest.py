from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pairsift.events.extract import REVIEW_COLUMNS, Extraction
from pairsift.features.neighbours import unit
from pairsift.models.problem_encoder import KINDS
from pairsift.scans.stories.grouping import group_mentions
from pairsift.scans.stories.mentions import find_mentions
from pairsift.scans.stories.options import StoryOptions
from pairsift.scans.stories.scan import rank_problems

KEYWORDS = ["awful", "lovely", "password", "crash", "battery", "subtitles", "map", "sound", "sign", "upload"]


class KeywordEncoder:
    """A text points at the keywords of its marked problem, or at all of its own."""

    names = ("battery drains quickly", "password rejected")

    def __init__(self, identity, multilingual):
        self.identity = identity
        self.multilingual = SimpleNamespace(checkpoint=multilingual)

    def vectors(self, texts, is_english=None):
        marked = [text.partition("[")[2].partition("]")[0].lower() or text.lower() for text in texts]
        counts = [[0.01 + (keyword in text) for keyword in KEYWORDS] for text in marked]
        return unit(np.array(counts, np.float32).reshape(len(texts), len(KEYWORDS)))

    def kinds(self, vectors):
        kinds = np.select([vectors[:, 0] > 0.9, vectors[:, 1] > 0.9, vectors[:, 1] > 0.6], [1, 2, 3], 0)
        return pd.DataFrame(np.vstack([np.eye(3), [0.7, 0, 0.3]])[kinds], columns=KINDS)


@pytest.fixture
def reviews_of():
    """A table from (count, text) items. A text is `action > problem`, `> problem` or plain; `&` joins several."""

    def make(*items, **columns):
        texts = [text for count, text in items for _ in range(count)]
        defaults = {"app": "Notes", "version": "1.0", "date": pd.Timestamp("2025-01-15"), "english": True, "rating": 1}
        return pd.DataFrame({"text": texts}).assign(**defaults | columns)

    return make


@pytest.fixture
def scan_of(tmp_path):
    """The scan of such tables and its groups, with no trained model."""
    (tmp_path / "checkpoint").mkdir()

    def scan(*tables, known=None, model=None, identity="keywords", **settings):
        reviews = pd.concat(tables, ignore_index=True)
        reviews["review_id"] = reviews.index.astype(str)
        encoder, options = KeywordEncoder(identity, str(tmp_path / "checkpoint")), StoryOptions(**settings)
        mentions = find_mentions(extraction_of(reviews[reviews.english].reset_index()), reviews, encoder)
        groups = group_mentions(mentions, known, encoder, options.similarity)
        return rank_problems(mentions, groups, reviews, encoder, options, model), groups

    return scan


def extraction_of(reviews):
    found = []
    for row, text in enumerate(reviews.text):
        for position, story in enumerate(story for story in text.split(" & ") if "> " in story):
            action, problem = (part.strip() for part in story.split("> ", 1))
            start = text.index(problem)
            found.append((row, action, problem, 0.9, start, start + len(problem), position == 0))
    types = {"row": int, "action": "str", "problem": "str", "score": float}
    types |= {"problem_start": int, "problem_end": int, "main": bool}
    table = pd.DataFrame(found, columns=list(types)).astype(types).join(reviews[REVIEW_COLUMNS], on="row")
    return Extraction(table[table.action != ""], table[table.action == ""].drop(columns="action"), {})
