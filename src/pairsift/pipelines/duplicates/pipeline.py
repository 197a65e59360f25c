"""Each report's likely earlier originals, from a tracker's export."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.duplicates.nodes import (
    adapt_duplicates_to_marks,
    ask_about_reports,
    list_duplicate_findings,
    read_report_files,
    report_duplicates,
    score_report_candidates,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_report_files,
                inputs=["report_files", "params:read", "params:since"],
                outputs=["reports", "reports_reading"],
                name="read_report_files",
            ),
            Node(
                score_report_candidates,
                inputs=["reports", "duplicates_model", "params:duplicates", "params:top", "params:since"],
                outputs="scored_reports",
                name="score_report_candidates",
            ),
            Node(
                ask_about_reports,
                inputs=["reports", "scored_reports", "params:duplicates", "params:llm"],
                outputs=["combined_reports", "llm_labels_sheet", "duplicates_llm_usage"],
                name="ask_about_reports",
            ),
            Node(
                adapt_duplicates_to_marks,
                inputs=["reports", "combined_reports", "duplicates_model", "reviewed_pairs", "params:duplicates"],
                outputs=["adapted_reports", "learning_summary", "review_pool"],
                name="adapt_duplicates_to_marks",
            ),
            Node(
                list_duplicate_findings,
                inputs=[
                    "reports",
                    "adapted_reports",
                    "duplicates_model",
                    "reviewed_pairs",
                    "params:duplicates",
                    "params:top",
                    "params:since",
                ],
                outputs="duplicate_scan",
                name="list_duplicate_findings",
            ),
            Node(
                report_duplicates,
                inputs=["duplicate_scan", "reports", "reports_reading", "duplicates_llm_usage", "learning_summary"],
                outputs=["duplicate_findings", "pairs_sheet", "clusters_sheet", "report", "duplicates_summary"],
                name="report_duplicates",
            ),
        ],
        namespace="duplicates",
        prefix_datasets_with_namespace=False,
    )
