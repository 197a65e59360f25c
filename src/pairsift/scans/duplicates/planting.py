"""Trackers for training, made from a real one: smaller, with other closing dates, or with copies and look-alikes."""

import re

import numpy as np
import pandas as pd

from pairsift.scans.duplicates import clues

LINKED_SHARE = 0.05  # of a sample's reports have their original in it
REPORTS_PER_PLANTING = 60
MOST_PLANTINGS = 40
MEDIAN_DAYS_OPEN = 30
DAYS_OPEN_SPREAD = 2.5  # the standard deviation of their logarithm
OPEN_WHEN_REPEATED = 0.8  # an assumption: most faults are met again only until they are fixed
_WORD = re.compile(r"[A-Za-z]{4,}")


def sample_tracker(history: pd.DataFrame, size: int, rng: np.random.Generator) -> pd.DataFrame:
    """About `size` of the reports, with a few whole pairs of duplicates, on new dates. `history` has their `group`."""
    pairs = history[history.duplicated("group", keep=False)].groupby("group").head(2)
    groups = rng.permutation(pairs["group"].unique())[: max(2, round(LINKED_SHARE * size))]
    linked = pairs[pairs["group"].isin(groups)]
    others = history.drop(linked.index).sample(max(0, size - len(linked)), random_state=rng)
    sample = pd.concat([linked, others])
    # With its old dates, each duplicate would come straight after its original.
    days = rng.uniform(0, len(sample) * 10 ** rng.uniform(-0.5, 1), len(sample))
    return without_outcomes(sample.assign(day=days))


def without_outcomes(history: pd.DataFrame) -> pd.DataFrame:
    """The reports as an export has them that does not say which were closed."""
    return history.assign(closed=pd.NaT, status="", resolution="").astype({"closed": history["closed"].dtype})


def with_drawn_closing_dates(history: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Each report stays open for a random time. For most that have duplicates, it starts when the last is filed."""
    last_of_group = history.groupby("group")["created"].transform("max")
    start = last_of_group.where(rng.random(len(history)) < OPEN_WHEN_REPEATED, history["created"])
    days_open = rng.lognormal(np.log(MEDIAN_DAYS_OPEN), DAYS_OPEN_SPREAD, len(history))
    closed = start + pd.to_timedelta(days_open.clip(max=history["day"].max()), unit="D")
    return without_outcomes(history).assign(closed=closed)


def with_planted_reports(history: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The reports in filing order, and among them copies of some and batches from the pattern of others.

    A planted report's `source` is the `group` of the one that it was made from, and that of a real one is -1.
    """
    count = int(np.clip(len(history) // REPORTS_PER_PLANTING, 1, MOST_PLANTINGS))
    sources = history.drop_duplicates("group").sample(2 * count, random_state=rng)
    title_words = pd.Series([word for title in history["title"] for word in _subject_words(title)])
    frequencies = title_words.str.lower().value_counts()
    planted = []
    for number, (_, source) in enumerate(sources.iterrows()):
        made = _copies(source, rng) if number % 2 else _batch(source, title_words, frequencies, rng)
        hours_apart = 10 ** rng.uniform(-2, 3 if number % 2 else 2) * rng.exponential(size=len(made))
        planted.append(made.assign(day=source["day"] + hours_apart.cumsum() / 24, source=source["group"]))
    whole = pd.concat([history.assign(source=-1), *planted], ignore_index=True).astype(history.dtypes)
    is_alone = whole["group"] < 0
    whole.loc[is_alone, "group"] = history["group"].max() + 1 + np.arange(is_alone.sum())
    return whole.sort_values("day", kind="stable", ignore_index=True)


def _copies(source: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    """A report filed again, or a storm of them, as by a program that meets one fault again and again."""
    count = rng.choice([1, 1, 1, 2, 4, 12])
    copies = pd.DataFrame([source] * count)
    if rng.random() < 0.5:
        for column in ("title", "body"):
            copies[column] = [re.sub(r"\d\d+", lambda _: str(rng.integers(999)), text) for text in copies[column]]
        copies["body"] += [f"\nSeen in run {run}." for run in rng.integers(9999, size=count)]
        copies["title"] += [f" ({run})" for run in rng.integers(9999, size=count)] if rng.random() < 0.5 else ""
    return copies


def _batch(source: pd.Series, words: pd.Series, frequencies: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    """Reports like `source` about other things: one of its title's rarest words is another throughout."""
    rarest = sorted(_subject_words(source["title"]), key=lambda word: frequencies[word.lower()])[:3]
    if not rarest:
        return pd.DataFrame(columns=source.index)
    subject = re.compile(rng.choice(rarest), re.IGNORECASE)
    others = words.sample(rng.choice([1, 2, 3, 6]), random_state=rng, replace=True).drop_duplicates()
    others = [word for word in others if word.lower() not in source["text"].lower()]
    batch = pd.DataFrame([source] * len(others), columns=source.index).assign(group=-1)
    for column in ("title", "body"):
        batch[column] = [subject.sub(word, source[column]) for word in others]
    return batch


def _subject_words(title: str) -> list[str]:
    return [word for word in _WORD.findall(title) if clues.content_words(word)]
