"""Measure event extraction: python -m benchmarks.events STEP --data DATA

stories  agreement with the labels of 300 reviews of apps that no model has seen, and the pairs found, to be read
praise   how many five-star reviews yield a problem or a pair, and a sample of those
classes  accuracy on Caspar's labelled events: the bundled classifier, and trained further in ten folds
"""

import json
from pathlib import Path

import pandas as pd
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.steps import data_parser
from pairsift.events.agreement import agreement
from pairsift.events.caspar import caspar_problems
from pairsift.events.models import BUNDLED_EVENTS, chosen_classifier, chosen_tagger, read_all_classes
from pairsift.events.options import EventOptions
from pairsift.events.tagging import tagged_problems
from pairsift.models.event_classifier import EventClassifier
from pairsift.models.event_training import adapt_event_classifier
from pairsift.readers.events import read_event_labels
from pairsift.readers.review_corpus import read_cited_reviews

TAGGER, CASPAR = EventOptions(), EventOptions(rules="caspar")
REVIEWS = "reviews/low_star_reviews.parquet"
STORIES = Path(__file__).parent / "data" / "review_stories.csv"
FOLDS = 10
SAMPLED_PRAISE = 40
DEVELOPMENT_STEP = 4  # every fourth of Caspar's events was read, to learn what its classes mean


def stories(data: Path, seed: int) -> dict[str, object]:
    labels = read_cited_reviews(STORIES, pd.read_parquet(data / REVIEWS))
    reviews = labels.drop_duplicates("review_id", ignore_index=True)
    texts = reviews["text"].tolist()
    tagged = tagged_problems(texts, chosen_tagger(TAGGER), TAGGER).join(reviews["review_id"], on="row")
    parsed, _ = caspar_problems(texts, chosen_classifier(CASPAR), CASPAR, all_problems=True)
    return {
        "tagger": agreement(tagged, labels),
        "caspar": agreement(parsed.join(reviews["review_id"], on="row"), labels),
        "pairs": [f"{pair.review_id}: {pair.action} -> {pair.problem}" for pair in tagged.itertuples() if pair.action],
    }


def praise(data: Path, seed: int) -> dict[str, object]:
    reviews = pd.read_parquet(data / "reviews/grubhub_versions.parquet")
    texts = reviews.loc[reviews["rating"].astype(int) == 5, "text"].tolist()[1::2]  # the others set the odds
    found = tagged_problems(texts, chosen_tagger(TAGGER), TAGGER)
    with_pair = found.loc[found["action"] != "", "row"]
    sample = found[found["main"]].sample(frac=1, random_state=seed).head(SAMPLED_PRAISE)
    return {
        "reviews": len(texts),
        "with_problem": found["row"].nunique(),
        "with_pair": with_pair.nunique(),
        "sample": [f"{problem.problem}: {texts[problem.row]}" for problem in sample.itertuples()],
    }


def classes(data: Path, seed: int) -> dict[str, object]:
    labelled = read_event_labels(data / "reviews/ManualLabels.csv").reset_index(drop=True)
    bundled = chosen_classifier(CASPAR)
    bundled_events = read_all_classes(BUNDLED_EVENTS)
    accuracies = []
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(labelled, labelled["label"]):
        adapted = adapt_event_classifier(bundled, labelled.iloc[train], bundled_events, seed)
        accuracies.append(_accuracy(adapted, labelled.iloc[test]))
    by_fold = pd.Series(accuracies)
    return {
        "bundled": _accuracy(bundled, labelled),
        "bundled_on_unread": _accuracy(bundled, labelled[labelled.index % DEVELOPMENT_STEP > 0]),
        "retrained": by_fold.mean(),
        "spread": by_fold.std(),
    }


def main() -> None:
    steps = {"stories": stories, "praise": praise, "classes": classes}
    parser = data_parser(__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    figures = steps[arguments.step](arguments.data, arguments.seed)
    print(json.dumps(figures, indent=1))


def _accuracy(classifier: EventClassifier, events: pd.DataFrame) -> float:
    return accuracy_score(events["label"], classifier.classes(events["text"].tolist()))


if __name__ == "__main__":
    main()
