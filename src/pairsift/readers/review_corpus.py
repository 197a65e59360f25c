"""The corpus of reviews whose actions and problems are marked, and whose problems are named."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError

OFFSETS = ["action_start", "action_end", "problem_start", "problem_end"]
COLUMNS = ["review_id", "app", "language", "text", *OFFSETS, "name", "main", "written"]
NO_COMPLAINT = "none"  # the name in the one row of a review that reports no problem
VAGUE = "vague"  # the name of a complaint that says nothing specific
LONGEST_UNLABELLED = 600  # characters, about as for the labelled reviews
_TEXT_TYPES = dict.fromkeys(["review_id", "app", "language", "text", "name"], "str")


def read_review_corpus(folders: Sequence[Path], public: pd.DataFrame) -> pd.DataFrame:
    """A row for each review and problem, with `COLUMNS`, from the `labels_*.csv` and `written*.csv` in `folders`.

    The labels cite the reviews of `public` (`review_id`, `app`, `text`), and the written reviews bring their own text.
    `text` has single spaces, and the offsets count its characters; they are missing where there is no span. `main`
    marks a review's first row, which is its chief problem.
    """
    cited = [read_cited_reviews(file, public) for folder in folders for file in sorted(folder.glob("labels_*.csv"))]
    written = [_read_written_reviews(file) for folder in folders for file in sorted(folder.glob("written*.csv"))]
    if not cited and not written:
        raise PairsiftError(
            f"There is no labels_*.csv or written.csv in {', '.join(map(str, folders)) or 'the input'}."
        )
    return pd.concat([*cited, *written], ignore_index=True)


def read_action_labels(folders: Sequence[Path], public: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of each `actions_*.csv` in `folders`: further labels, of reviews picked as likely to tell a story."""
    return [read_cited_reviews(file, public) for folder in folders for file in sorted(folder.glob("actions_*.csv"))]


def read_cited_reviews(file: Path, public: pd.DataFrame) -> pd.DataFrame:
    """The rows of one file of labels (`review_id`, the offsets and `name`), with their reviews from `public`."""
    labels = _read(file, ["review_id", *OFFSETS, "name"])
    return _tidy(_with_reviews(labels, public, file).assign(language="en", written=False), file)


def read_cited_clauses(folders: Sequence[Path], public: pd.DataFrame) -> pd.DataFrame:
    """The `text` and `label` of the clauses that each folder's `clauses.csv` cites from the reviews of `public`."""
    parts = []
    for file in (folder / "clauses.csv" for folder in folders):
        if not file.is_file():
            raise PairsiftError(f"There is no {file.name} in {file.parent}.")
        cited = _with_reviews(_read(file, ["review_id", "start", "end", "label"]), public, file)
        clauses = [" ".join(row.text.split())[row.start : row.end] for row in cited.itertuples()]
        parts.append(pd.DataFrame({"text": clauses, "label": cited["label"]}))
    if not parts:
        raise PairsiftError("Give the folder that holds clauses.csv as the input.")
    return pd.concat(parts, ignore_index=True)


def reviews_of_same_apps(labelled: pd.DataFrame, public: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    """`review_id` and `text` of a sample of the public reviews. An app with no label stays unseen, to measure on."""
    reviews = public[public["app"].isin(labelled.loc[~labelled["written"], "app"])]
    texts = [" ".join(text.split()) for text in reviews["text"].tolist()]
    reviews = pd.DataFrame({"review_id": reviews["review_id"].tolist(), "text": texts}, dtype="str")
    reviews = reviews[reviews["text"].str.len().between(1, LONGEST_UNLABELLED)].drop_duplicates("text")
    return reviews.sample(min(most, len(reviews)), random_state=seed, ignore_index=True)


def _with_reviews(labels: pd.DataFrame, public: pd.DataFrame, file: Path) -> pd.DataFrame:
    reviews = public[["review_id", "app", "text"]].astype({"review_id": "str"})
    if unknown := sorted(set(labels["review_id"]) - set(reviews["review_id"])):
        raise PairsiftError(f"{file} labels the review {unknown[0]}, which the public reviews lack.")
    return labels.merge(reviews, on="review_id")


def _read_written_reviews(file: Path) -> pd.DataFrame:
    rows = _read(file, ["app", "language", "text", *OFFSETS, "name"])
    numbers = rows.groupby(["app", "text"], sort=False).ngroup()
    return _tidy(rows.assign(review_id=f"{file.stem}-" + numbers.astype("str"), written=True), file)


def _read(file: Path, needed: list[str]) -> pd.DataFrame:
    types = _TEXT_TYPES | dict.fromkeys(OFFSETS, "Int64")
    rows = pd.read_csv(file, dtype=types, keep_default_na=False, na_values={column: [""] for column in OFFSETS})
    if missing := [column for column in needed if column not in rows]:
        raise PairsiftError(f"{file} has no column {missing[0]!r}.")
    return rows[needed]


def _tidy(rows: pd.DataFrame, file: Path) -> pd.DataFrame:
    rows = rows.assign(text=rows["text"].str.split().str.join(" ").astype("str"), main=~rows.duplicated("review_id"))
    for span in ("action", "problem"):
        start, end = rows[f"{span}_start"], rows[f"{span}_end"]
        is_absent = start.isna() & end.isna()
        fits = ((start >= 0) & (start < end) & (end <= rows["text"].str.len())).fillna(False)
        if len(wrong := rows[~is_absent & ~fits]):
            raise PairsiftError(f"In {file}, the {span} of review {wrong['review_id'].iloc[0]} is not in its text.")
    return rows[COLUMNS]
