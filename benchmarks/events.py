"""Measure event extraction and the scan for stories: python -m benchmarks.events STEP --data DATA

classes  accuracy on Caspar's labelled events: the bundled classifier, and retrained in ten folds
scan     the funnel, time and memory for all the reviews, and a seeded sample of stories to judge
speed    extraction against spaCy's full pipeline on every review
"""

import argparse
import json
import os
import resource
import tempfile
import time
from pathlib import Path
from unittest import mock

import pandas as pd
from sklearn.model_selection import StratifiedKFold

from pairsift.events import extract as extraction
from pairsift.events.classifier import EventClassifier
from pairsift.events.clauses import find_events
from pairsift.events.extract import extract
from pairsift.events.options import EventOptions
from pairsift.events.ordering import ordered_pairs
from pairsift.events.parsing import Token
from pairsift.events.passages import key_passages, sentences
from pairsift.readers.events import read_event_labels
from pairsift.readers.options import ReadOptions
from pairsift.readers.reviews import read_reviews
from pairsift.reports.stories import stories_page
from pairsift.resources import spacy_pipeline
from pairsift.stories.options import StoryOptions
from pairsift.stories.scan import find_stories

OPTIONS = EventOptions()
REVIEWS = "reviews/low_star_reviews.parquet"


def classes(data: Path, seed: int) -> dict:
    labelled = read_event_labels(data / "reviews/ManualLabels.csv")

    def accuracy(classifier: EventClassifier, rows: pd.DataFrame) -> float:
        return (classifier.probabilities(rows["text"]).idxmax(axis=1).to_numpy() == rows["label"].to_numpy()).mean()

    options = EventOptions(seed=seed)
    folds = pd.Series(
        accuracy(EventClassifier(options, labelled.iloc[train]), labelled.iloc[test])
        for train, test in StratifiedKFold(10, shuffle=True, random_state=seed).split(labelled, labelled["label"])
    )
    return {"bundled": accuracy(EventClassifier(options), labelled), "retrained": folds.mean(), "spread": folds.std()}


def scan(data: Path, seed: int) -> dict:
    started = time.monotonic()
    reading = read_reviews([data / REVIEWS], ReadOptions())
    found = find_stories(extract(reading.table, OPTIONS, all_problems=True), reading.table, StoryOptions())
    page = stories_page(found, reading.summary())
    sample = found.rows.sort_values(["review_id", "problem"]).sample(100, random_state=seed)
    return found.funnel | {
        "seconds": time.monotonic() - started,
        "peak_gb_of_main_process": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
        "page_mb": len(page) / 1e6,
        "sample": sample[["review_id", "action", "problem"]].to_numpy().tolist(),
    }


def full_pipeline(reviews: pd.DataFrame, classifier: EventClassifier) -> set[tuple[str, str, str]]:
    """The plain way: parse everything, classify every event of the sentences that have a key phrase, then pair."""
    units = [
        (review.review_id, unit, unit in keyed)
        for review in reviews.itertuples()
        for keyed in [key_passages(review.text, OPTIONS.rules)]
        for unit in [*keyed, *(one for one in sentences(review.text) if not any(one in part for part in keyed))]
    ]
    events, ordered = set(), []
    docs = spacy_pipeline(exclude=()).pipe(unit for _, unit, _ in units)
    for (review_id, _, keyed), doc in zip(units, docs, strict=True):
        if keyed:
            found = find_events([Token(t.text_with_ws, t.tag_, t.dep_, t.head.i) for t in doc], OPTIONS.rules)
            events |= {event.text for event in found if event.text}
            ordered += [(review_id, *pair) for pair in ordered_pairs(found, OPTIONS.rules)]
    chances = classifier.probabilities(sorted(events)).set_axis(sorted(events))
    pairs = pd.DataFrame(ordered, columns=["review_id", "action", "problem"])
    action, problem = (pairs[label].map(chances[label]) for label in ("action", "problem"))
    pairs = pairs.assign(p=action)[(action >= OPTIONS.action_confidence) & (problem >= OPTIONS.problem_confidence)]
    best = pairs.sort_values("p", kind="stable").drop_duplicates(["review_id", "problem"], keep="last")
    return set(best.drop(columns="p").itertuples(index=False, name=None))


def speed(data: Path, seed: int, count: int = 3000) -> dict:
    """Processor seconds with every model loaded and an empty cache; set OMP_NUM_THREADS=1, or workers go uncounted."""
    reviews = read_reviews([data / REVIEWS], ReadOptions()).table.sample(count, random_state=seed)
    classifier = EventClassifier(OPTIONS)

    def ours(rows: pd.DataFrame, _: EventClassifier) -> set[tuple[str, str, str]]:
        with mock.patch.object(extraction.EventClassifier, "from_options", lambda _: classifier):
            return set(extract(rows, OPTIONS).pairs[["review_id", "action", "problem"]].itertuples(False, None))

    classifier.probabilities([f"a phrase that is not in the cache, at {time.time()}"])
    seconds, pairs = {}, {}
    for name, method in (("ours", ours), ("peer", full_pipeline)):
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, PAIRSIFT_CACHE=empty):
            method(reviews.head(20), classifier)
            started = time.process_time()
            pairs[name] = method(reviews, classifier)
            seconds[name] = time.process_time() - started
    kept = len(pairs["ours"] & pairs["peer"]) / len(pairs["peer"])
    return {"name": "extract events", "ratio": seconds["peer"] / seconds["ours"], "target": 3, "kept": kept, **seconds}


def main() -> None:
    steps = {step.__name__: step for step in (classes, scan, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(json.dumps(steps[arguments.step](arguments.data, arguments.seed), indent=1))


if __name__ == "__main__":
    main()
