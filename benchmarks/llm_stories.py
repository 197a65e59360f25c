"""Measure a language model on the groups of problems: python -m benchmarks.llm_stories STEP --data DATA

The first run of a step writes requests.jsonl into a folder of its own under the one that BATCHES names. Run it again
once responses.jsonl is beside that file.

sample   agreement with the model-labelled problems of the bundled sample
minibar  agreement with people's groups of one app's problem reports, in English and French together
"""

import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import pairsift
from benchmarks.llm_batches import batch_options
from benchmarks.problems import SAMPLE_LABELS
from benchmarks.processes import SAMPLES
from benchmarks.steps import run_step


def compare(reviews: pd.DataFrame, truth: pd.Series, step: str) -> None:
    """Print each app's agreement without and with the language model. `truth` has a label for each review's id."""
    with tempfile.TemporaryDirectory() as scratch:
        export, out = Path(scratch, "reviews.parquet"), Path(scratch, "out")
        reviews.to_parquet(export)
        for system, llm in [("local", {}), ("language model", batch_options(step).model_dump())]:
            pairsift.find_stories(export, out, tracking={"enabled": False}, llm=llm)
            problems = pd.read_parquet(out / "stages" / "problems.parquet")
            main_groups = problems[problems["main"]].set_index("review_id")["group"]
            read = pd.read_parquet(out / "stages" / "reviews.parquet")
            for app, ids in read["review_id"][read["review_id"].isin(truth.index)].groupby(read["app"].fillna("")):
                groups = ids.map(main_groups).fillna(-ids.index.to_series())  # one in no row is a group of its own
                score = adjusted_mutual_info_score(truth[ids], groups.astype(int))
                print(f"{system}, {app}: {score:.3f}, with {groups.nunique()} groups against {truth[ids].nunique()}")


def sample(data: Path) -> None:
    names = pd.read_csv(SAMPLE_LABELS).set_index("review_id")["name"]
    compare(pd.read_csv(SAMPLES / "reviews.csv", dtype=str), names[~names.isin(["vague", "none"])], "sample")


def minibar(data: Path) -> None:
    reports = pd.read_csv(data / "reviews/minibar_groups.csv", dtype={"id": str}).query("kind == 'problem_report'")
    compare(reports[["id", "text"]], reports.set_index("id")["cluster"], "minibar")


if __name__ == "__main__":
    run_step(__doc__, sample, minibar)
