"""Each problem that a review tells, with its vector. A complaint with no marked problem counts as a whole."""

import hashlib
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.encoders.checkpoints import fingerprint
from pairsift.events.extract import REVIEW_COLUMNS, Extraction
from pairsift.models.problem_encoder import ProblemEncoder, in_context
from pairsift.scans.stories.quoting import shortened

LONGEST_PROBLEM = 200  # characters of a whole review that stand for its problem
SURELY_NO_COMPLAINT = 0.9  # the probability at which the encoder overrules the extractor
NO_COMPLAINT = 0.5  # the same for a low-rated review in which nothing was extracted
PERHAPS_NO_COMPLAINT = 0.15  # and for any other: the encoder learnt mostly from complaints, and expects one
HIGH_RATING = 4
VAGUE = 0.5
COLUMNS = [*REVIEW_COLUMNS, "action", "problem", "score", "main", "row", "english", "whole", "vague", "review", "key"]
_LETTER = re.compile(r"[^\W\d_]")
_CUT_PLACEHOLDER = r"(\[(?:email|phone))$"  # the tagger ends a span before any punctuation
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mentions:
    """A row and a vector for each review and problem.

    `row` is the review's position in the table of reviews. `whole` says that the review itself stands for the problem,
    and `vague` that it says nothing specific. `review` and `key` identify the review and the mention in any export.
    """

    table: pd.DataFrame  # COLUMNS
    vectors: np.ndarray
    encoder: str  # the identity of the encoder that made them
    funnel: dict[str, int]


def find_mentions(extraction: Extraction, reviews: pd.DataFrame, encoder: ProblemEncoder) -> Mentions:
    """`reviews` has `rating` and a flag `english`, and `extraction` was made from the rows with that flag."""
    reviews = _tidy(reviews)
    spans = _extracted(extraction, reviews)
    is_praise = reviews["english"] & (reviews["rating"] >= HIGH_RATING)  # unless the extractor found a problem in it
    unmarked = reviews[~reviews.index.isin(spans["row"]) & ~is_praise]
    can_read_all = reviews["english"].all() or _can_read_other_languages(encoder)
    is_unread = ~(unmarked["english"] | can_read_all)
    table = pd.concat([spans, _whole_reviews(unmarked[~is_unread])], ignore_index=True)
    table = table.astype({"action": "str", "problem": "str"}).sort_values("row", kind="stable", ignore_index=True)
    table = table.join(reviews[[*REVIEW_COLUMNS, "english", "rating", "review"]], on="row")

    vectors = encoder.vectors(table["input"].tolist(), table["english"].to_numpy())
    kinds = encoder.kinds(vectors)
    has_no_words = table["whole"] & ~table["problem"].map(_LETTER.search).astype(bool)
    table["vague"] = (kinds["vague"] >= VAGUE * (1 - kinds["none"])) | has_no_words
    table["key"] = _keys(zip(table["review"], table["problem"], strict=True))
    limit_if_whole = np.where(table["rating"] < HIGH_RATING, NO_COMPLAINT, PERHAPS_NO_COMPLAINT)
    is_complaint = kinds["none"] < np.where(table["whole"], limit_if_whole, SURELY_NO_COMPLAINT)
    table = _with_one_main(_without_empty_words(table[is_complaint].drop_duplicates("key")))

    funnel = _funnel(table, reviews, unread=int(is_unread.sum()))
    kept_vectors = vectors[table.index].astype(np.float16)
    return Mentions(table[COLUMNS].reset_index(drop=True), kept_vectors, encoder.identity, funnel)


def with_blanks(reviews: pd.DataFrame) -> pd.DataFrame:
    """Numbered from 0, with empty text for a missing app or version, since pandas leaves those out of groups."""
    blanked = {column: reviews[column].astype("str").fillna("") for column in ("app", "version")}
    return reviews.assign(**blanked, date=pd.to_datetime(reviews["date"])).reset_index(drop=True)


def _tidy(reviews: pd.DataFrame) -> pd.DataFrame:
    """With single spaces, and a `review` key made from the content, since many exports number their rows afresh."""
    reviews = with_blanks(reviews)
    reviews["text"] = pd.array([" ".join(text.split()) for text in reviews["text"].tolist()], dtype="str")
    content = reviews[["app", "text"]].assign(day=reviews["date"].dt.strftime("%Y-%m-%d").fillna(""))
    content["repeat"] = content.groupby(list(content)).cumcount()
    return reviews.assign(review=_keys(content.itertuples(index=False)))


def _keys(records: Iterable[tuple]) -> np.ndarray:
    digests = [hashlib.blake2b("\n".join(map(str, record)).encode(), digest_size=8).digest() for record in records]
    return np.frombuffer(b"".join(digests), "<i8")


def _extracted(extraction: Extraction, reviews: pd.DataFrame) -> pd.DataFrame:
    spans = pd.concat([extraction.pairs, extraction.problems.assign(action="")], ignore_index=True)
    spans = spans.sort_values(["row", "problem_start"])
    english_rows = np.flatnonzero(reviews["english"])
    spans["row"] = english_rows[spans["row"]]
    places = zip(reviews["text"].iloc[spans["row"]].tolist(), spans["problem_start"], spans["problem_end"], strict=True)
    inputs = [in_context(*place) for place in places]
    for phrase in ("action", "problem"):
        spans[phrase] = spans[phrase].str.replace(_CUT_PLACEHOLDER, r"\1]", regex=True)
    return spans[["row", "action", "problem", "score", "main"]].assign(input=inputs, whole=False)


def _whole_reviews(reviews: pd.DataFrame) -> pd.DataFrame:
    problems = [shortened(text, LONGEST_PROBLEM) for text in reviews["text"].tolist()]
    table = pd.DataFrame({"row": reviews.index, "problem": problems, "input": reviews["text"].tolist()})
    return table.assign(action="", score=np.nan, main=True, whole=True)


def _can_read_other_languages(encoder: ProblemEncoder) -> bool:
    """A few such reviews must not stop a scan on a machine that has no network. The report counts them."""
    try:
        fingerprint(encoder.multilingual.checkpoint)
    except PairsiftError as error:
        log.warning("Leaving out the reviews that are not in English. %s", error)
        return False
    return True


def _without_empty_words(table: pd.DataFrame) -> pd.DataFrame:
    """Drop a vague remark from a review that also says what is wrong, unless it ends a story."""
    is_specific_review = ~table.groupby("row")["vague"].transform("all")
    return table[~(table["vague"] & is_specific_review & (table["action"] == ""))]


def _with_one_main(table: pd.DataFrame) -> pd.DataFrame:
    """A review's main problem is a specific one if it has any, and otherwise as the extractor chose."""
    preferred_first = table.sort_values(["vague", "main"], ascending=[True, False], kind="stable")
    return table.assign(main=~preferred_first.duplicated("row"))


def _funnel(table: pd.DataFrame, reviews: pd.DataFrame, unread: int) -> dict[str, int]:
    has_action = table["action"] != ""
    return {
        "reviews": len(reviews),
        "not_in_english": int((~reviews["english"]).sum()),
        "unread": unread,
        "with_complaint": table["row"].nunique(),
        "with_problem": table.loc[~table["vague"], "row"].nunique(),
        "with_pair": table.loc[has_action, "row"].nunique(),
        "pairs": int(has_action.sum()),
    }
