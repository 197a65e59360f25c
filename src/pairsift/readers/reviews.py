"""App-store reviews: low-rated, each once, and without contact details."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from pairsift.core.masking import mask
from pairsift.readers.dates import read_dates
from pairsift.readers.language import is_english
from pairsift.readers.layouts import BLANKS, Layout, Match
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import Reading, Tally, located, unique_ids
from pairsift.readers.tables import Table, load_tables

MAX_REVIEW_CHARACTERS = 10_000
_PLAY_API_TEXT = "comments.0.userComment.text"  # the title, a tab and the text

REVIEWS = Layout(
    {
        "text": "text, review text, content, review, body, review body, review content, content.label, "
        f"attributes.body, reviews, {_PLAY_API_TEXT}, comment, feedback, comments, review description",
        "title": "title, review title, title.label, attributes.title, subject, headline",
        "id": "review_id, id, id.label, recommendationid, review submit millis since epoch",
        "rating": "rating, star rating, score, stars, star, im:rating.label, attributes.rating, review rating, "
        "comments.0.userComment.starRating, user rating, ratings, review score, rating (1-5)",
        "date": "date, review submit date and time, at, review date, created, created at, created date, "
        "attributes.createdDate, submitted, submitted at, submission date, timestamp, timestamp_created, time, "
        "datetime, published, publication date, published at, posted, date posted, updated, updated.label, "
        "last modified, comments.0.userComment.lastModified.seconds",
        "version": "version, app version name, reviewCreatedVersion, app version, im:version.label, "
        "comments.0.userComment.appVersionName, app version code",
        "source": "app, app name, package name, app id, application, package, product",
    },
    ["text"],
    infer=lambda table: {"text": "1"} if not table.headed and table.cells.shape[1] == 1 else {},
)

_ENTITY = r"&#?\w+;"


def read_reviews(paths: Sequence[Path], options: ReadOptions) -> Reading:
    """One row per review: review_id, app, version, date, text, and rating, which may be NaN."""
    return reviews_from(load_tables(paths, options, REVIEWS.names), options)


def reviews_from(tables: Sequence[Table], options: ReadOptions, for_training: bool = False) -> Reading:
    """`read_reviews` for tables that are already loaded. Training needs no dates, and by default only English."""
    tally = Tally("reviews", tables)
    matches = REVIEWS.select(tables, options)
    rows = pd.concat([_rows(match, options, not for_training, tally) for match in matches], ignore_index=True)
    rows = tally.drop(rows, _is_repeat(rows), "repeated")
    rows = tally.drop(rows, rows["rating"] > options.max_rating, f"rated above {options.max_rating}")
    if options.english_only or (for_training and options.english_only is None):
        rows = tally.drop(rows, ~is_english(rows["text"]), "not in English")
    rows = rows.assign(review_id=unique_ids(rows["review_id"]), text=mask_contacts(rows["text"]))
    advice = "--max-rating 5 keeps every rating, and --no-english-only every language."
    return tally.finish(rows[["review_id", "app", "version", "date", "text", "rating"]], advice)


def mask_contacts(texts: pd.Series) -> pd.Series:
    """Mask reviews before they are cut into phrases. In a review, a long number is a phone number."""
    return texts.map(lambda text: mask(text, bare_numbers=True)).astype("str")


def _rows(match: Match, options: ReadOptions, dated: bool, tally: Tally) -> pd.DataFrame:
    match = match if dated else match.without("date")
    tally.use(match)
    rows = located(match.table).assign(id=match["id"], text=_texts(match))
    rows = tally.drop(rows, rows["text"] == "", "without text")
    match = match.only(rows.index)
    # An id that one file gives to several reviews, such as "redacted", identifies none of them.
    texts_per_id = rows["text"].groupby([match["source"], rows["id"]]).transform("nunique")
    return rows.assign(
        review_id=rows["id"].where(texts_per_id <= 2, ""),
        app=match["source"],
        version=match["version"].str.replace(r"^(\d+),(\d+)$", r"\1.\2", regex=True),  # a decimal comma
        date=read_dates(match, options.date_format),
        rating=_ratings(match, needed=options.max_rating < 5),
    )


def _texts(match: Match) -> pd.Series:
    titles, bodies = match["title"], match["text"]
    if match.columns["text"] == _PLAY_API_TEXT:
        titles = bodies.str.extract(r"^([^\t\n]*)\t", expand=False).fillna("").str.strip()
        bodies = bodies.str.replace(r"^[^\t\n]*\t\s*", "", regex=True)
    texts = _with_title(titles, bodies).str.slice(0, MAX_REVIEW_CHARACTERS)
    escaped = texts.str.contains(_ENTITY)  # scrapers leave "&#39;" for an apostrophe
    texts[escaped] = texts[escaped].str.replace(_ENTITY, lambda found: html.unescape(found[0]), regex=True)
    if "rating" in match:  # the App Store feed opens with an entry that is only the app's name
        texts = texts.mask((match["rating"] == "") & (bodies == ""), "")
    return texts


def _with_title(titles: pd.Series, texts: pd.Series) -> pd.Series:
    """The title as a first sentence, unless the text itself starts with it."""
    starts = titles.str.rstrip(".…")
    echoed = [text.startswith(start) for text, start in zip(texts.tolist(), starts.tolist(), strict=True)]
    titles = titles.mask(pd.Series(echoed, index=titles.index, dtype=bool), "")
    is_open = (titles != "") & (texts != "") & ~titles.str.contains(r"[.!?…]$")
    return (titles.mask(is_open, titles + ".") + " " + texts).str.strip()


def _ratings(match: Match, needed: bool) -> pd.Series:
    """Stars from 1 to 5, NaN where there are none. A column on another scale is refused, or ignored if not `needed`."""
    cells = match["rating"]
    stars = cells.map({cell: _stars(cell) for cell in cells.unique()}).astype(float)
    wrong = (stars < 0) | (stars > 5)
    if wrong.any() and needed:
        raise match.fault("rating", wrong, "is not a rating from 1 to 5. Correct it, or give --max-rating 5.")
    return stars.mask(pd.Series(wrong.any(), stars.index))


def _stars(cell: str) -> float:
    """Read 2, 2.0, "2 stars", "2/5", "two" and "★★☆☆☆"; -1 for anything else."""
    words = ["one", "two", "three", "four", "five"]
    if cell.lower() in BLANKS:
        return float("nan")
    if number := re.search(r"-?\d+([.,]\d+)?([eE][+-]?\d+)?", cell):
        return float(number[0].replace(",", "."))
    if drawn := len(re.findall("[★⭐*]", cell)):
        return drawn
    first = cell.lower().split()[0]
    return words.index(first) + 1 if first in words else -1


def _is_repeat(rows: pd.DataFrame) -> pd.Series:
    """Rows that another row gives again; of an edited review, the latest form stays."""
    has_id = rows["review_id"].str.contains(r"\d")
    # Row numbers start again in each file, so only a store's long id, given to one text per file, is enough alone.
    is_store_id = has_id & (rows["review_id"].str.len() > 8)
    is_store_id &= rows.groupby(["table", "app", "review_id"])["text"].transform("nunique") == 1
    keys = rows.assign(text=rows["text"].mask(is_store_id, "")).sort_values("date", kind="stable")
    same_id = keys.duplicated(["app", "review_id", "text"], keep="last").reindex(rows.index) & has_id
    # Equal rows of one file may be different people's reviews: only another file can repeat them.
    content = ["app", "version", "date", "text"]
    rest = rows[~same_id]
    rest = rest.assign(
        occurrence=rest.groupby(["table", *content], dropna=False).cumcount(),
        review_id=rest["review_id"].where(is_store_id, ""),
    )
    return same_id | rest.duplicated([*content, "review_id", "occurrence"]).reindex(rows.index, fill_value=False)
