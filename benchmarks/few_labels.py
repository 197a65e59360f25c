"""Train on a few labels of one list, and scan that list again: python -m benchmarks.few_labels STEP --data DATA

marks   a reviewer's marks on the best pairs: true ones, all confirming, and all rejecting
labels  ten labelled conflicts, alone and with 200 neutral pairs
"""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import pairsift
from benchmarks import conflict_scan
from benchmarks.learning import is_gold, malik_lists
from benchmarks.steps import run_step
from pairsift.scans.conflicts.scan import score_candidates

MARKS = 31
CONFLICTS = 10
NEUTRAL_PAIRS = 200
SEEDS = range(3)
MALIK_LISTS = ["pure", "uav"]


@dataclass(frozen=True)
class LabelledList:
    name: str
    requirements: pd.DataFrame
    scored: pd.DataFrame  # by the bundled model, with `gold`

    def figures(self, scored: pd.DataFrame, labelled: pd.Index) -> dict[str, float]:
        """Of the candidates that were not labelled."""
        rest, gold = scored.drop(labelled), self.scored["gold"].drop(labelled)
        is_found = rest["label"] == "conflict"
        precision = average_precision_score(gold, rest["score"]) if gold.any() else np.nan
        return {"average precision": precision, "findings": is_found.sum(), "right": (is_found & gold).sum()}

    def trained(self, table: pd.DataFrame, **settings: Any) -> dict[str, Any]:
        """The figures of the model that `pairsift train` makes of some labelled candidates."""
        with tempfile.TemporaryDirectory() as folder:
            file, out = Path(folder) / "pairs.csv", Path(folder) / "out"
            table.to_csv(file, index=False)
            best = pairsift.train(file, "conflicts", out, **settings, **{"tracking.enabled": False})["best"]
            scored = score_candidates(self.requirements, self.scored, pairsift.load(out), conflict_scan.OPTIONS)
        return {"chosen": best, **self.figures(scored, table.index)}


def labelled_lists(data: Path) -> Iterator[LabelledList]:
    malik, malik_conflicts = malik_lists(data)
    sets = [conflict_scan.development_lists(data), (malik[malik["document"].isin(MALIK_LISTS)], malik_conflicts)]
    for requirements, conflicts in sets:
        for name, rows in requirements.groupby("document"):
            scored = conflict_scan.scored_candidates(rows)
            gold = is_gold(scored, conflicts[conflicts["document"] == name])
            yield LabelledList(name, conflict_scan.as_read(rows), scored.assign(gold=gold))


def marks(data: Path) -> None:
    figures = {}
    for one in labelled_lists(data):
        best = one.scored.nlargest(MARKS, "score")
        figures[one.name, "bundled"] = one.figures(one.scored, best.index)
        for name, answers in {"true": best["gold"], "confirming": True, "rejecting": False}.items():
            sheet = best[["text_a", "text_b"]].assign(reviewed_label=np.where(answers, "conflict", "neutral").tolist())
            figures[one.name, name] = one.trained(sheet)
    print(pd.DataFrame(figures).T.to_string())


def labels(data: Path) -> None:
    rows = []
    for one in labelled_lists(data):
        pairs = one.scored[["text_a", "text_b"]].assign(label=np.where(one.scored["gold"], "conflict", "neutral"))
        for seed in SEEDS:
            conflicts = pairs[one.scored["gold"]].sample(CONFLICTS, random_state=seed)
            neutral = pairs[~one.scored["gold"]].sample(NEUTRAL_PAIRS, random_state=seed)
            for form, table in {"alone": conflicts, "with neutral": pd.concat([conflicts, neutral])}.items():
                case = {"labels": form, "list": one.name}
                rows.append(case | {"models": "bundled"} | one.figures(one.scored, table.index))
                for models in ("sift", "sift+adapted+bundled"):
                    rows.append(case | {"models": models} | one.trained(table, models=models))
    figures = pd.DataFrame(rows)
    print(figures.groupby(["labels", "list", "models"]).mean(numeric_only=True).round(2).to_string())
    print(figures.groupby(["labels", "models"]).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    run_step(__doc__, marks, labels)
