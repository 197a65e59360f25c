"""How often each guarded augmenter changes real text, and why its candidates are dropped."""

import argparse
from pathlib import Path
from typing import get_args

import pandas as pd

from pairsift.augmentation.methods import generate
from pairsift.augmentation.options import AugmenterOptions, Method

GENERATED = ("back_translation", "paraphrase", "combined")
FOR_REQUIREMENTS = ("actor_action", "target_lemma")


def real_texts(data: Path) -> dict[str, list[str]]:
    """Distinct texts of each kind, in a seeded random order."""
    sets = [pd.read_csv(file) for file in sorted((data / "requirements").glob("*_clean_pairs.csv"))]
    phrases = pd.read_csv(data / "reviews" / "ManualLabels.csv", header=None)
    trackers = [pd.read_parquet(file, columns=["summary"]) for file in sorted((data / "duplicates").glob("jira_*"))]
    kinds = {
        "requirements": pd.concat(pairs[side] for pairs in sets for side in ("Text1", "Text2")),
        "review phrases": phrases.loc[phrases[4] > 0, 3],
        "bug titles": pd.concat(trackers)["summary"],
    }
    return {
        kind: texts.dropna().drop_duplicates().sample(frac=1, random_state=0).tolist() for kind, texts in kinds.items()
    }


def measure(texts: list[str], method: str, requirements: bool) -> dict[str, float]:
    variants = generate(texts, AugmenterOptions(method=method), seed=0, requirements=requirements)
    candidates = sum(variants.counts.values())
    return {
        "texts": len(texts),
        "changed %": 100 * sum(map(bool, variants.texts)) / len(texts),
        "variants per text": variants.counts["kept"] / len(texts),
        **{f"{reason} %": 100 * count / candidates for reason, count in variants.counts.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=400, help="texts of each kind for the word methods")
    parser.add_argument("--generated", type=int, default=30, help="texts of each kind for the generators")
    arguments = parser.parse_args()
    rows = {
        (kind, method): measure(
            texts[: arguments.generated if method in GENERATED else arguments.texts], method, kind == "requirements"
        )
        for kind, texts in real_texts(arguments.data).items()
        for method in get_args(Method)
        if kind == "requirements" or method not in FOR_REQUIREMENTS
    }
    print(pd.DataFrame.from_dict(rows, orient="index").fillna(0).round(1).to_string())


if __name__ == "__main__":
    main()
