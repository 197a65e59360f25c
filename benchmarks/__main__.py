"""Time pairsift against its alternatives, with the quality of both, in processor-seconds on one core.

With a GPU, it times the rows for GPUs in wall time instead. PAIRSIFT_DEVICE=cpu gives the others.
"""

import importlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
import torch

from benchmarks.speed.common import Row
from benchmarks.steps import data_parser
from pairsift.encoders.hardware import device

# Each work is a function in a module of `benchmarks.speed`.
PROCESSOR_WORK = {
    "fine_tune": "fine_tuning",
    "bilstm": "recurrent",
    "denoise": "denoising",
    "score_pairs": "scoring",
    "score_in_runtime": "scoring",
    "embed_reports": "embedding",
    "scan_specification": "scanning",
    "back_translate": "translating",
    "extract_events": "extraction",
}
GPU_WORK = {"fine_tune_on_gpu": "fine_tuning", "bilstm_on_gpu": "recurrent"}
WORK = PROCESSOR_WORK | GPU_WORK


def find_work(name: str) -> Callable[[Path], Iterator[Row]]:
    """Imported on demand, so that one work runs without the peers of the others."""
    module = importlib.import_module(f"benchmarks.speed.{WORK[name]}")
    return getattr(module, name)


def measure(names: list[str], data: Path) -> list[Row]:
    rows = []
    with redirect_stdout(sys.stderr):  # the peers print, and finished rows show progress
        for name in names:
            for row in find_work(name)(data):
                print(json.dumps(row.record()), flush=True)
                rows.append(row)
    return rows


def print_table(rows: list[Row]) -> None:
    table = pd.DataFrame(row.record() for row in rows).drop(columns="same_quality")
    table.insert(3, "met", [row.met for row in rows])
    print(table.to_string(index=False))


def use_one_core() -> None:
    """Threads that wait for work would count as processor time."""
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    torch.set_num_threads(1)


def main() -> None:
    has_gpu = device().type == "cuda"
    available = list(GPU_WORK if has_gpu else PROCESSOR_WORK)
    parser = data_parser(__doc__)
    parser.prog = "python -m benchmarks"
    parser.add_argument("--json", action="store_true", help="print a list of name, ratio, target and the details")
    parser.add_argument("--only", nargs="+", choices=available, default=available)
    arguments = parser.parse_args()

    if not has_gpu:
        use_one_core()
    rows = measure(arguments.only, arguments.data)
    if arguments.json:
        print(json.dumps([row.record() for row in rows], indent=1))
    else:
        print_table(rows)


if __name__ == "__main__":
    main()
