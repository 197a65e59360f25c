"""Which rows EDA-AREI's denoiser removed in the study `eda-ablation`: python -m benchmarks.removed_rows OUT"""

import argparse
import json
from pathlib import Path

import pandas as pd

from pairsift.sampling.splits import assign_folds

INNER_FOLDS = 3  # as in the preset eda-arei-fast


def training_rows(stages: Path, seed: int) -> pd.DataFrame:
    """One trial's rows: whether each was `removed`, and with which labels its judge had `seen` its problem."""
    rows = pd.read_parquet(stages / "pairs_with_negatives.parquet").query("fold == 0 and split == 'train'")
    kept = pd.read_parquet(stages / "denoised_pairs.parquet").query("fold == 0")
    classes = (rows["label"] == "unrelated").to_numpy(int)
    rows["inner_fold"] = assign_folds(rows["group"].to_numpy(), classes, INNER_FOLDS, seed)
    rows["removed"] = ~rows["pair_id"].isin(kept["pair_id"])

    twins = rows.merge(rows, on="text_b", suffixes=("", "_twin")).query("inner_fold != inner_fold_twin")
    agrees = (twins["label"] == twins["label_twin"]).groupby(twins["pair_id"]).any()
    seen = agrees.map({True: "with the same label", False: "only with the opposite label"})
    return rows.assign(seen=rows["pair_id"].map(seen).fillna("never"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="The study's output folder")
    rows_of_seed = {}
    for stages in sorted(parser.parse_args().out.glob("trials/*/stages")):
        if "findings" in json.loads((stages / "denoise_summary.json").read_bytes()):
            seed = json.loads((stages / "ingest_summary.json").read_bytes())["seed"]
            rows_of_seed[seed] = training_rows(stages, seed)
    rows = pd.concat(rows_of_seed.values())
    print(f"{rows['removed'].mean():.1%} removed")
    for column in ("label", "seen"):
        print(rows.groupby(column)["removed"].agg(rows="size", removed="mean").round(3))


if __name__ == "__main__":
    main()
