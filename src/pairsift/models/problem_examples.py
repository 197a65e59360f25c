"""What the problem encoder learns from: texts in each form that it will meet, with the name of their problem."""

import numpy as np
import pandas as pd

from pairsift.models.problem_encoder import alone, as_action, in_context
from pairsift.readers.review_corpus import NO_COMPLAINT, VAGUE

UNSPECIFIC = [VAGUE, NO_COMPLAINT]
# A scan mostly meets problems in context, so the other forms are shown for only some of the rows.
SHARE_ALONE = 0.25
SHARE_WHOLE = 0.25
SHARE_WHOLE_FOR_IMITATOR = 0.7
PADDED_COPIES = 2
PRAISE_SPAN_WORDS = 5


def usual_inputs(corpus: pd.DataFrame) -> pd.Series:
    """Each row of the corpus as a scan would encode it: its problem in context, or else the whole review."""
    rows = zip(corpus["text"], corpus["problem_start"], corpus["problem_end"], strict=True)
    inputs = [text if pd.isna(start) else in_context(text, start, end) for text, start, end in rows]
    return pd.Series(inputs, index=corpus.index, dtype="str")


def spans(corpus: pd.DataFrame, role: str) -> pd.Series:
    """The text of the `role`, which is action or problem, for the rows that mark one."""
    marked = corpus[corpus[f"{role}_start"].notna()]
    rows = zip(marked["text"], marked[f"{role}_start"], marked[f"{role}_end"], strict=True)
    return pd.Series([text[start:end] for text, start, end in rows], index=marked.index, dtype="str")


def english_examples(corpus: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """`input` and `name`, under the index of the English row that each is made from."""
    is_specific = ~corpus["name"].isin(UNSPECIFIC)
    chief_spans = corpus[corpus["main"] & corpus["problem_start"].notna()]
    inputs = pd.concat(
        [
            usual_inputs(corpus),
            spans(corpus, "problem").sample(frac=SHARE_ALONE, random_state=rng).map(alone),
            chief_spans["text"].sample(frac=SHARE_WHOLE, random_state=rng),
            spans(corpus[is_specific], "action").map(as_action),
            corpus.loc[corpus["name"] == NO_COMPLAINT, "text"].map(lambda text: _mistaken_span(text, rng)),
        ]
    )
    return inputs.to_frame("input").join(corpus["name"])


def multilingual_examples(corpus: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Whole reviews as `input`, with `name`, under the index of their chief row.

    Few are in other languages and those are short, so each also comes beside a remark that adds nothing.
    """
    reviews = corpus[corpus["main"]]
    is_foreign = reviews["language"] != "en"
    is_unspecific = reviews["name"].isin(UNSPECIFIC)
    inputs = [
        reviews.loc[is_foreign | is_unspecific, "text"],
        reviews.loc[~is_foreign & ~is_unspecific, "text"].sample(frac=SHARE_WHOLE_FOR_IMITATOR, random_state=rng),
    ]
    for language, remarks in reviews[is_foreign & is_unspecific].groupby("language")["text"]:
        texts = reviews.loc[(reviews["language"] == language) & ~is_unspecific, "text"]
        for _ in range(PADDED_COPIES):
            inputs.append(_beside_remarks(texts, remarks.tolist(), rng))
    return pd.concat(inputs).to_frame("input").join(corpus["name"])


def _beside_remarks(texts: pd.Series, remarks: list[str], rng: np.random.Generator) -> pd.Series:
    return texts.map(lambda text: " ".join(rng.permutation([text, rng.choice(remarks)])))


def _mistaken_span(praise: str, rng: np.random.Generator) -> str:
    """A review with no complaint, as it would come from a tagger that saw one in it."""
    words = praise.split()
    first = rng.integers(max(1, len(words) - PRAISE_SPAN_WORDS + 1))
    span = " ".join(words[first : first + PRAISE_SPAN_WORDS])
    start = praise.index(span)
    return in_context(praise, start, start + len(span))
