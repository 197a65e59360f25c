"""F1 per entity of the requirement tagger, by rules and trained, on pooled and de-duplicated folds."""

import argparse
from collections import Counter
from pathlib import Path

import pandas as pd
from sklearn.model_selection import KFold

from pairsift.augmentation.parsing import parse
from pairsift.augmentation.tagged import ENTITIES, Tagged, entities_of, read_tagged
from pairsift.augmentation.tagger import Tagger, tag_by_rules, train_tagger, word_numbers


def distinct_sentences(data: Path) -> list[Tagged]:
    """Both files' sentences; of those that repeat, the first."""
    sentences: dict[str, Tagged] = {}
    for name in ("AA_train_1.json", "AA_test_1.json"):
        for sentence in read_tagged(data / "requirements" / name):
            sentences.setdefault(sentence.text.lower(), sentence)
    return list(sentences.values())


def tally(tagger: Tagger, sentences: list[Tagged]) -> Counter:
    """Counts of true, found and right entities. One is right if its label, first word and last word all are."""
    counts: Counter = Counter()
    for sentence, doc in zip(sentences, parse(sentence.text for sentence in sentences), strict=True):
        numbers = word_numbers(sentence, doc)
        true = set(entities_of(sentence.tags))
        found = {(span.label_, numbers[span.start], numbers[span.end - 1] + 1) for span in tagger(doc)}
        for kind, entities in (("true", true), ("found", found), ("right", true & found)):
            counts.update((label, kind) for entity in entities for label in (entity[0], "all"))
    return counts


def f1(counts: Counter) -> dict[str, float]:
    return {
        label: 2 * counts[label, "right"] / max(1, counts[label, "true"] + counts[label, "found"])
        for label in (*ENTITIES, "all")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    sentences = distinct_sentences(parser.parse_args().data)
    rules, trained = tally(tag_by_rules, sentences), Counter()
    for train, test in KFold(5, shuffle=True, random_state=0).split(sentences):
        trained += tally(train_tagger([sentences[row] for row in train]), [sentences[row] for row in test])
    support = {label: rules[label, "true"] for label in (*ENTITIES, "all")}
    print(f"{len(sentences)} distinct sentences, 5 folds")
    print(pd.DataFrame({"entities": support, "rules": f1(rules), "trained": f1(trained)}).round(2))


if __name__ == "__main__":
    main()
