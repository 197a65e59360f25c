"""Files to labelled pairs, split into folds."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.ingest import nodes
from pairsift.pipelines.wiring import stage_pipeline, step


def create_pipeline() -> Pipeline:
    return stage_pipeline(
        "ingest",
        step(nodes.read_labelled_pairs, ["ingest_plan"], ["labelled_pairs", "reading"]),
        step(
            nodes.split_into_folds,
            ["ingest_plan", "labelled_pairs", "reading"],
            ["split_pairs", "contradictory_labels", "ingest_summary"],
        ),
    )
