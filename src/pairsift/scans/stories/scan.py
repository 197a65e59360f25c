"""From extracted pairs to the stories that an app team reads."""

from dataclasses import dataclass

import pandas as pd

from pairsift.events.extract import REVIEW_COLUMNS, Extraction
from pairsift.models.classifier import Classifier
from pairsift.scans.stories.grouping import group_phrases
from pairsift.scans.stories.options import StoryOptions
from pairsift.scans.stories.rates import GROUP, find_rising, group_rates, slice_totals, slices

REVIEW = ["app", "review_id"]
QUOTE_MARGIN = 80  # characters on each side of the story
ACTION_REACH = 400  # characters on each side of a problem in which its action is looked for


@dataclass(frozen=True)
class StoryScan:
    """A group's `kind` is "story" (an action and its problem) or "problem" (with any action, or none)."""

    rows: pd.DataFrame  # stories.csv: review_id, app, version, date, action, problem, score, group
    groups: pd.DataFrame  # kind, group, action, problem, reviews, without_action
    quotes: pd.DataFrame  # kind, group, review_id, app, version, date, action, problem, quote
    totals: pd.DataFrame  # by, app, value, total
    rates: pd.DataFrame  # kind, group, by, app, value, reviews, total, rate
    rising: pd.DataFrame  # kind, group, by, app, value, reviews, total, reviews_before, total_before, p_value
    funnel: dict[str, int]


def find_stories(
    extraction: Extraction, reviews: pd.DataFrame, options: StoryOptions, model: Classifier | None = None
) -> StoryScan:
    """Group, rank, quote and compare what was extracted from `reviews`. A `model` scores each pair; it drops none."""
    reviews = _with_blanks(reviews)
    pairs = _with_blanks(extraction.pairs)
    lone_problems = _with_blanks(extraction.problems).assign(action="")
    if model is not None and len(pairs):
        pairs = pairs.assign(score=relatedness(model, pairs["action"], pairs["problem"]))
    stories = group_phrases(pairs, ["action", "problem"], options.similarity)
    every_problem = pd.concat([pairs, lone_problems], ignore_index=True)
    problems = group_phrases(every_problem, ["problem"], options.similarity)

    mentions = _mentions(stories, problems)
    totals = slice_totals(reviews.drop_duplicates(REVIEW))
    rates = group_rates(mentions, totals)
    rising = _without_echoes(find_rising(rates, totals, options), mentions)
    is_rising = mentions.set_index(GROUP).index.isin(rising.set_index(GROUP).index)
    is_listed = (mentions["group"] <= options.listed) | is_rising

    rows = stories.sort_values(["group", "score"], ascending=[True, False], ignore_index=True)
    group_counts = {"stories": stories["group"].nunique(), "problem_groups": problems["group"].nunique()}
    return StoryScan(
        rows=rows[[*REVIEW_COLUMNS, "action", "problem", "score", "group"]],
        groups=_groups(mentions),
        quotes=_quotes(mentions[is_listed], reviews, options.quotes),
        totals=totals,
        rates=rates,
        rising=rising,
        funnel=extraction.funnel | group_counts,
    )


def relatedness(model: Classifier, actions: pd.Series | str, problems: pd.Series) -> list[float]:
    """A trained model's probability that each problem follows its action."""
    pairs = pd.DataFrame({"text_a": actions, "text_b": problems}).reset_index(drop=True)
    probabilities = model.predict(pairs)["p_related"]
    return probabilities.astype(float).round(4).tolist()


def _with_blanks(table: pd.DataFrame) -> pd.DataFrame:
    """With empty text for a missing app or version, since pandas leaves missing values out of groups."""
    return table.assign(app=table["app"].astype("str").fillna(""), version=table["version"].astype("str").fillna(""))


def _mentions(stories: pd.DataFrame, problems: pd.DataFrame) -> pd.DataFrame:
    """A row for each group and each review that tells it: stories first, and a group's most typical wording first."""
    mentions = pd.concat([stories.assign(kind="story"), problems.assign(kind="problem")], ignore_index=True)
    mentions["without_action"] = mentions["action"] == ""
    mentions["without_action"] = mentions.groupby([*GROUP, *REVIEW])["without_action"].transform("all")
    mentions = mentions.sort_values(["kind", "group", "typical"], ascending=[False, True, False])
    mentions = mentions.drop_duplicates([*GROUP, *REVIEW])
    return mentions.assign(action=mentions["action"].where(mentions["kind"] == "story", ""))


def _groups(mentions: pd.DataFrame) -> pd.DataFrame:
    return mentions.groupby(GROUP, sort=False, as_index=False).agg(
        action=("action", "first"),
        problem=("problem", "first"),
        reviews=("review_id", "size"),
        without_action=("without_action", "sum"),
    )


def _without_echoes(rising: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Leave out a rising problem when most of its reviews are those of a rising story."""
    of_rising_groups = mentions.merge(rising[GROUP].drop_duplicates())
    behind_rises = slices(of_rising_groups).merge(rising.reset_index(names="rise"))
    behind_rises["is_story"] = behind_rises["kind"] == "story"
    tells_a_rising_story = behind_rises.groupby(REVIEW)["is_story"].transform("any")
    is_echo = tells_a_rising_story & ~behind_rises["is_story"]
    echo_share = is_echo.groupby(behind_rises["rise"]).mean()
    echoes = echo_share[echo_share > 0.5].index
    return rising.drop(echoes).reset_index(drop=True)


def _quotes(mentions: pd.DataFrame, reviews: pd.DataFrame, count: int) -> pd.DataFrame:
    """The most typical wordings of each group, each once."""
    wording = (mentions["action"] + mentions["problem"]).str.lower()
    distinct = mentions.assign(wording=wording).drop_duplicates([*GROUP, "wording"])
    texts = reviews[[*REVIEW, "text"]].drop_duplicates(REVIEW)
    chosen = distinct.groupby(GROUP).head(count).merge(texts, on=REVIEW)
    quotes = [_excerpt(row.text, row.action, row.problem) for row in chosen.itertuples()]
    return chosen[[*GROUP, *REVIEW_COLUMNS, "action", "problem"]].assign(quote=pd.array(quotes, dtype="str"))


def _excerpt(text: str, action: str, problem: str) -> str:
    """The story with a few whole words on each side."""
    text = " ".join(text.split())
    start = max(text.find(problem), 0)
    end = start + len(problem)
    action_start = text.find(action, max(start - ACTION_REACH, 0), end + ACTION_REACH)
    if action and action_start >= 0:
        start = min(start, action_start)
        end = max(end, action_start + len(action))
    before, story, after = text[:start], text[start:end], text[end:]
    if len(before) > QUOTE_MARGIN:
        _, _, whole_words = before[-QUOTE_MARGIN:].partition(" ")
        before = f"… {whole_words}"
    if len(after) > QUOTE_MARGIN:
        whole_words, _, _ = after[:QUOTE_MARGIN].rpartition(" ")
        after = f"{whole_words} …"
    return before + story + after
