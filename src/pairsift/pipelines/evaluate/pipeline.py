"""Compare the trained models, save the best, and report."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.evaluate import nodes
from pairsift.pipelines.stages import TABLES, TRAINERS
from pairsift.pipelines.wiring import stage_pipeline, step


def create_pipeline() -> Pipeline:
    trained = [*(TABLES[name] for name in TRAINERS), *(f"{name}_manifest" for name in TRAINERS)]
    return stage_pipeline(
        "evaluate",
        step(nodes.gather_current_models, ["evaluate_plan", "parameters", *trained], ["predictions", "trainers"]),
        step(nodes.compare_models, ["evaluate_plan", "predictions", "trainers"], "comparison"),
        step(nodes.draw_plots, ["evaluate_plan", "predictions", "comparison"], "plots"),
        step(
            nodes.fit_best_and_report,
            ["evaluate_plan", "augmented_pairs", "predictions", "trainers", "comparison", "plots"],
            ["model", "metrics", "report", "evaluate_summary"],
        ),
    )
