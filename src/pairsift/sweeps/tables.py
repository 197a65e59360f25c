"""The papers' tables from finished trials, as tidy rows with the paper's figure beside ours."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pairsift.evaluation.statistics import PAIRED_METRICS, compare_repeats, paired_interval
from pairsift.sweeps.blind_sample import blind_sample
from pairsift.sweeps.study import Study, Table
from pairsift.sweeps.trials import Trial

Cells = dict[tuple[str, str, str], list[Trial]]  # by panel, row and column; several trials are repeats


def build_table(table: Table, study: Study, trials: list[Trial], out: Path) -> pd.DataFrame:
    if table.kind == "blind_sample":
        return blind_sample(trials, out)
    cells: Cells = defaultdict(list)
    for trial in trials:
        cells[trial.labels.get(table.panels or "", ""), trial.labels[table.rows], trial.labels[table.columns]].append(
            trial
        )
    if table.kind == "repeats":
        return _repeats(table, cells)
    grid = _grid(table, list(study.grid[table.columns]), dict(cells))
    return _gains(table, grid) if table.kind == "gains" else grid


def _grid(table: Table, columns: list[str], cells: Cells) -> pd.DataFrame:
    rows = []
    for metric in table.metrics:
        for (panel, row, column), repeats in cells.items():
            folds = np.concatenate([trial.figures()["by_fold"][metric] for trial in repeats])
            entry = {
                "metric": metric,
                "panel": panel,
                "row": row,
                "column": column,
                "value": folds.mean(),
                "std": folds.std(),
            }
            published = table.paper.get(metric, {})
            published = (published.get(panel, {}) if panel else published).get(row) if table.kind == "grid" else None
            entry["paper"] = published[columns.index(column)] if published else None
            if row != table.against and (reference := cells.get((panel, table.against or "", column))):
                entry |= _against(repeats, reference, metric)
            rows.append(entry)
    names = ["metric", "panel", "row", "column", "value", "std", "paper", "change", "low", "high"]
    grid = pd.DataFrame(rows, columns=names).astype(dict.fromkeys(names[4:], float))
    # Columns that are data sets differ in difficulty, so each has its own best.
    rivals = ["metric", "panel", *([] if table.panels else ["column"])]
    merit = grid["value"].where(~grid["metric"].str.contains("false_|loss|error"), -grid["value"])
    return grid.assign(best_after_the_fact=merit == merit.groupby([grid[name] for name in rivals]).transform("max"))


def _against(repeats: list[Trial], reference: list[Trial], metric: str) -> dict[str, float]:
    """The change, paired and with its interval over the repeats that were tested on the same rows, if any were."""
    by_test_set = {trial.figures()["test_set"]["digest"]: trial for trial in reference}
    pairs = [
        (trial, partner) for trial in repeats if (partner := by_test_set.get(trial.figures()["test_set"]["digest"]))
    ]
    sides = zip(*pairs, strict=True) if pairs else (repeats, reference)
    ours, theirs = (np.mean([trial.figures()[metric] for trial in side]) for side in sides)
    entry = {"change": float(ours - theirs)}
    if pairs and metric in PAIRED_METRICS:
        labels = repeats[0].figures()["labels"]
        intervals = [
            paired_interval(one.test_predictions(), other.test_predictions(), labels, metric) for one, other in pairs
        ]
        # Repeats reuse the same pairs, so their intervals are averaged and not narrowed.
        entry["low"], entry["high"] = np.mean(intervals, axis=0)[1:]
    return entry


def _gains(table: Table, grid: pd.DataFrame) -> pd.DataFrame:
    """Each row's mean and largest change over the panels, taking its best column in each, after the fact."""
    changed = grid.dropna(subset="change")
    best = changed.loc[changed.groupby(["metric", "row", "panel"], sort=False)["change"].idxmax()]
    best = best.assign(relative=best["change"] / (best["value"] - best["change"]))
    gains = best.groupby(["metric", "row"], sort=False, as_index=False).agg(
        mean_gain=("change", "mean"),
        largest_gain=("change", "max"),
        mean_relative_gain=("relative", "mean"),
        largest_relative_gain=("relative", "max"),
    )
    published = [
        table.paper.get(metric, {}).get(row, [None, None]) for metric, row in gains[["metric", "row"]].to_numpy()
    ]
    return gains.join(pd.DataFrame(published, columns=["paper_mean_gain", "paper_largest_gain"]))


def _repeats(table: Table, cells: Cells) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for metric in table.metrics:
        values = {key: [trial.figures()[metric] for trial in repeats] for key, repeats in cells.items()}
        for (panel, row, column), runs in values.items():
            reference = values.get((panel, table.against or "", column), [])
            entry = {
                "metric": metric,
                "row": row,
                "runs": len(runs),
                "mean": np.mean(runs),
                "variance": pd.Series(runs).var(),
            }
            if row != table.against and min(len(runs), len(reference)) > 1:
                entry |= compare_repeats(runs, reference)
            published = zip(
                ("mean", "variance", "p_value", "effect_size"), table.paper.get(metric, {}).get(row, []), strict=False
            )
            rows.append(entry | {f"paper_{name}": value for name, value in published})
    return pd.DataFrame(rows)
