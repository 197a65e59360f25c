"""Conflicting and duplicate requirements, from a specification."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.conflicts.nodes import (
    adapt_conflicts_to_marks,
    ask_about_requirements,
    find_requirement_candidates,
    list_conflicts,
    read_requirement_files,
    report_conflicts,
    score_requirement_candidates,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_requirement_files,
                inputs=["requirement_files", "params:read"],
                outputs=["requirements", "requirements_reading"],
                name="read_requirement_files",
            ),
            Node(
                find_requirement_candidates,
                inputs=["requirements", "conflicts_model", "params:conflicts"],
                outputs="requirement_candidates",
                name="find_requirement_candidates",
            ),
            Node(
                score_requirement_candidates,
                inputs=[
                    "requirements",
                    "requirement_candidates",
                    "conflicts_model",
                    "params:conflicts",
                    "params:model",
                ],
                outputs="scored_requirement_pairs",
                name="score_requirement_candidates",
            ),
            Node(
                ask_about_requirements,
                inputs=["requirements", "scored_requirement_pairs", "params:conflicts", "params:llm", "params:model"],
                outputs=["combined_requirement_pairs", "llm_labels_sheet", "conflicts_llm_usage"],
                name="ask_about_requirements",
            ),
            Node(
                adapt_conflicts_to_marks,
                inputs=[
                    "requirements",
                    "combined_requirement_pairs",
                    "conflicts_model",
                    "reviewed_pairs",
                    "params:conflicts",
                ],
                outputs=["adapted_requirement_pairs", "learning_summary", "review_pool"],
                name="adapt_conflicts_to_marks",
            ),
            Node(
                list_conflicts,
                inputs=[
                    "requirements",
                    "adapted_requirement_pairs",
                    "conflicts_model",
                    "reviewed_pairs",
                    "params:conflicts",
                    "params:top",
                ],
                outputs="conflict_scan",
                name="list_conflicts",
            ),
            Node(
                report_conflicts,
                inputs=["conflict_scan", "requirements_reading", "conflicts_llm_usage", "learning_summary"],
                outputs=["conflict_findings", "pairs_sheet", "report", "conflicts_summary"],
                name="report_conflicts",
            ),
        ],
        namespace="conflicts",
        prefix_datasets_with_namespace=False,
    )
