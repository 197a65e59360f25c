"""Measure event extraction and the scan for stories: python -m benchmarks.events STEP --data DATA

classes  accuracy on Caspar's labelled events: the bundled classifier, and trained further in ten folds
scan     the funnel, time and memory for all the reviews, and a seeded sample of stories to judge
"""

import json
import resource
import time
from pathlib import Path

import pandas as pd
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.steps import data_parser
from pairsift.events.classifier import BUNDLED_EVENTS, event_classifier, read_all_classes
from pairsift.events.extract import extract
from pairsift.events.options import EventOptions
from pairsift.models.event_classifier import EventClassifier
from pairsift.models.event_training import adapt_event_classifier
from pairsift.readers.events import read_event_labels
from pairsift.readers.options import ReadOptions
from pairsift.readers.reviews import read_reviews

OPTIONS = EventOptions()
REVIEWS = "reviews/low_star_reviews.parquet"
FOLDS = 10
SAMPLED_STORIES = 100


def classes(data: Path, seed: int) -> dict[str, object]:
    labelled = read_event_labels(data / "reviews/ManualLabels.csv")
    bundled = event_classifier(OPTIONS)
    bundled_events = read_all_classes(BUNDLED_EVENTS)
    accuracies = []
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(labelled, labelled["label"]):
        adapted = adapt_event_classifier(bundled, labelled.iloc[train], bundled_events, seed)
        accuracies.append(_accuracy(adapted, labelled.iloc[test]))
    by_fold = pd.Series(accuracies)
    return {"bundled": _accuracy(bundled, labelled), "retrained": by_fold.mean(), "spread": by_fold.std()}


def scan(data: Path, seed: int) -> dict[str, object]:
    """The time is with whatever the results cache already holds. `benchmarks.whole_runs` starts from an empty one."""
    started = time.monotonic()
    reading = read_reviews([data / REVIEWS], ReadOptions(english_only=True))
    extraction = extract(reading.table, OPTIONS, all_problems=True)
    seconds = time.monotonic() - started

    peak_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    sample = extraction.pairs.sort_values(["review_id", "problem"]).sample(SAMPLED_STORIES, random_state=seed)
    return {
        **extraction.funnel,
        "seconds": seconds,
        "peak_gb_of_main_process": peak_kilobytes / 2**20,
        "sample": sample[["review_id", "action", "problem"]].to_numpy().tolist(),
    }


def main() -> None:
    steps = {"classes": classes, "scan": scan}
    parser = data_parser(__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    figures = steps[arguments.step](arguments.data, arguments.seed)
    print(json.dumps(figures, indent=1))


def _accuracy(classifier: EventClassifier, events: pd.DataFrame) -> float:
    predicted = classifier.probabilities(events["text"].tolist()).idxmax(axis=1)
    return accuracy_score(events["label"], predicted)


if __name__ == "__main__":
    main()
