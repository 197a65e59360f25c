"""Time pairsift against its alternatives, with the quality of both. Run it on an idle machine."""

import argparse
import importlib
import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import torch

WORK = {  # each function of `benchmarks.speed`, and its module
    "fine_tune_cdn": "fine_tuning",
    "fine_tune_uav": "fine_tuning",
    "bilstm": "recurrent",
    "denoise": "denoising",
    "score_pairs": "scoring",
    "embed_reports": "scoring",
    "scan_specification": "scanning",
    "back_translate": "translating",
    "extract_events": "extraction",
} | ({"fine_tune_on_gpu": "fine_tuning", "bilstm_on_gpu": "recurrent"} if torch.cuda.is_available() else {})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of the public data sets")
    parser.add_argument("--json", action="store_true", help="print a list of name, ratio, target and the details")
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK))
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder; docs/studies.md says how to get the data")
    os.environ["CI"] = "true"  # OpenVINO's switch for sending no usage statistics
    records = []
    with redirect_stdout(sys.stderr):  # the peers print, and finished rows show progress
        for name in arguments.only:
            for row in getattr(importlib.import_module(f"benchmarks.speed.{WORK[name]}"), name)(arguments.data):
                records.append(row.record())
                print(json.dumps(records[-1]), flush=True)
    if arguments.json:
        print(json.dumps(records, indent=1))
        return
    table = pd.DataFrame(records)
    table.insert(3, "met", table.pop("same_quality") & (table["ratio"] >= table["target"]))
    print(table.to_string(index=False))
    print("" if torch.cuda.is_available() else "There is no GPU, so its rows were not measured.")


if __name__ == "__main__":
    main()
