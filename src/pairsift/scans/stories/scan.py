"""From grouped mentions to the list of problems that an app team reads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pairsift.events.extract import REVIEW_COLUMNS
from pairsift.models.classifier import Classifier
from pairsift.models.problem_encoder import ProblemEncoder
from pairsift.scans.stories.actions import leading_actions, relatedness
from pairsift.scans.stories.changes import find_changes
from pairsift.scans.stories.groups import ProblemGroups
from pairsift.scans.stories.linkage import centroids
from pairsift.scans.stories.mentions import Mentions, with_blanks
from pairsift.scans.stories.naming import centrality
from pairsift.scans.stories.options import StoryOptions
from pairsift.scans.stories.quoting import excerpt
from pairsift.scans.stories.trends import bar_totals, during_jumps, find_jumps, with_periods

STORY_COLUMNS = [*REVIEW_COLUMNS, "action", "problem", "score", "group"]
PROBLEM_COLUMNS = [*REVIEW_COLUMNS, "action", "problem", "group", "name", "main"]
SLICE = ["app", "version", "month"]
LISTED_OF_EACH_APP = 20  # at least, so that the list can be narrowed to a small app beside large ones
STORY_BONUS = 0.05  # in cosine: of two typical reviews, one that tells its action is the better quote


@dataclass(frozen=True)
class StoryScan:
    """`listed` is in the order of the report, and the tables after it are about those groups."""

    stories: pd.DataFrame  # STORY_COLUMNS
    problems: pd.DataFrame  # PROBLEM_COLUMNS
    listed: pd.DataFrame  # group, app, name, vague, reviews
    actions: pd.DataFrame  # group, action, reviews
    quotes: pd.DataFrame  # group, review_id, app, version, date, action, problem, quote
    slices: pd.DataFrame  # app, version, month, total; the index numbers them
    slice_counts: pd.DataFrame  # group, slice, reviews
    bars: pd.DataFrame  # app, bar, by, first, last, total
    bar_counts: pd.DataFrame  # group, bar, reviews
    jumps: pd.DataFrame  # the fields of `Jump`
    jump_quotes: pd.DataFrame  # as `quotes`, from the reviews that each jump counts
    changes: pd.DataFrame  # group, change, reviews, total, reviews_before, total_before, app, name
    dismissed: pd.DataFrame  # group, app, name, vague, reviews
    funnel: dict[str, int]


def rank_problems(
    mentions: Mentions,
    groups: ProblemGroups,
    reviews: pd.DataFrame,
    encoder: ProblemEncoder,
    options: StoryOptions,
    model: Classifier | None = None,
) -> StoryScan:
    """Count, compare and quote the groups. A `model` gives each pair's `score`; it drops none."""
    reviews = with_blanks(reviews)
    facts = _facts(groups)
    table = mentions.table.join(groups.numbers(), on="key").join(facts["name"], on="group")
    table["typical"] = _typicality(table, mentions.vectors)
    told = table.sort_values(["typical", "key"], ascending=False).drop_duplicates(["group", "row"])
    ranked = _ranked(told, facts)
    shown = ranked[~ranked["dismissed"]]
    watched = facts[~facts["dismissed"] & ~facts["vague"]]

    periods = with_periods(reviews)
    jumps = find_jumps(told[told["group"].isin(watched.index)], periods, options)
    changes = find_changes(groups).join(watched[["app", "name"]], on="group", how="inner")
    changes = changes[changes["app"].isin(reviews["app"])]
    listed = _listed(shown, [*jumps["group"], *changes["group"]], options.listed)
    told_of_listed = told[told["group"].isin(listed["group"])]
    slices, slice_of_review = _slices(reviews)

    problems = table.join(pd.Series(ranked.index, ranked["group"], name="rank"), on="group")
    problems = problems.sort_values(["rank", "typical", "key"], ascending=[True, False, True], ignore_index=True)
    scans = max(groups.members["scan"], default=0)
    return StoryScan(
        stories=_stories(problems, model),
        problems=problems[PROBLEM_COLUMNS],
        listed=listed.drop(columns="dismissed"),
        actions=leading_actions(table[table["group"].isin(listed["group"])], encoder),
        quotes=_quotes(told_of_listed, reviews, options.quotes),
        slices=slices,
        slice_counts=_counts(told_of_listed, slice_of_review),
        bars=bar_totals(periods),
        bar_counts=_counts(told_of_listed, periods["bar"]),
        jumps=jumps,
        jump_quotes=_quotes(during_jumps(told, periods, jumps), reviews, options.quotes),
        changes=changes,
        dismissed=ranked[ranked["dismissed"]].drop(columns="dismissed"),
        funnel=mentions.funnel | {"problem_groups": int((~shown["vague"]).sum()), "scans": scans},
    )


def _facts(groups: ProblemGroups) -> pd.DataFrame:
    """What is stored about each group, by its number."""
    types = {"app": "str", "name": "str", "vague": "bool", "dismissed": "bool"}
    rows = [(group.app, group.name, group.vague, group.dismissed) for group in groups.groups.values()]
    return pd.DataFrame(rows, pd.Index(list(groups.groups), dtype=int), list(types)).astype(types)


def _typicality(table: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """How well each mention would serve as a quote for its group."""
    if table.empty:
        return np.zeros(0)
    positions, _ = pd.factorize(table["group"])
    closeness = centrality(vectors, centroids(vectors, positions), positions)
    return closeness + STORY_BONUS * (table["action"] != "").to_numpy()


def _ranked(told: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """The groups by their distinct reviews, with the vague complaints last."""
    counted = told.groupby("group").size().reset_index(name="reviews").join(facts, on="group")
    return counted.sort_values(["vague", "reviews", "group"], ascending=[True, False, True], ignore_index=True)


def _listed(ranked: pd.DataFrame, flagged: list[int], count: int) -> pd.DataFrame:
    """The leading groups, those that lead in their app, those that are flagged, and the vague complaints."""
    leads = np.arange(len(ranked)) < count
    leads_in_app = ranked.groupby("app").cumcount() < min(count, LISTED_OF_EACH_APP)
    return ranked[leads | leads_in_app | ranked["group"].isin(flagged) | ranked["vague"]]


def _stories(problems: pd.DataFrame, model: Classifier | None) -> pd.DataFrame:
    stories = problems[problems["action"] != ""]
    if model is not None and len(stories):
        stories = stories.assign(score=relatedness(model, stories["action"], stories["problem"]))
    return stories.sort_values(["rank", "score"], ascending=[True, False], ignore_index=True)[STORY_COLUMNS]


def _slices(reviews: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Each app, version and month that occur together, and the number of each review's among them."""
    by_slice = reviews.assign(month=reviews["date"].dt.strftime("%Y-%m").fillna("")).groupby(SLICE)
    return by_slice.size().reset_index(name="total"), by_slice.ngroup().rename("slice")


def _counts(told: pd.DataFrame, place_of_review: pd.Series) -> pd.DataFrame:
    """Each group's reviews in each slice or bar."""
    placed = told[["group", "row"]].join(place_of_review, on="row", how="inner")
    return placed.groupby(["group", place_of_review.name]).size().reset_index(name="reviews")


def _quotes(told: pd.DataFrame, reviews: pd.DataFrame, count: int) -> pd.DataFrame:
    """The most typical wordings of each group, each once. `told` has the most typical first."""
    distinct = told.assign(wording=(told["action"] + told["problem"]).str.lower()).drop_duplicates(["group", "wording"])
    chosen = distinct.groupby("group").head(count).join(reviews["text"], on="row")
    quotes = [excerpt(row.text, row.action, row.problem) for row in chosen.itertuples()]
    chosen = chosen.assign(problem=chosen["problem"].mask(chosen["whole"], ""), quote=pd.array(quotes, dtype="str"))
    return chosen[["group", *REVIEW_COLUMNS, "action", "problem", "quote"]]
