"""`stories`, `conflicts` and `duplicates`: answers from a file without labels."""

from kedro.pipeline import Pipeline

from pairsift.pipelines.scan import nodes
from pairsift.pipelines.wiring import stage_pipeline, step


def create_stories() -> Pipeline:
    return stage_pipeline(
        "stories",
        step(nodes.read_reviews, ["stories_plan"], ["reviews", "reviews_reading"]),
        step(nodes.extract_events, ["stories_plan", "reviews"], "events"),
        step(
            nodes.group_and_report,
            ["stories_plan", "reviews", "reviews_reading", "events"],
            ["story_rows", "stories_sheet", "report", "stories_summary"],
        ),
    )


def create_conflicts() -> Pipeline:
    return stage_pipeline(
        "conflicts",
        step(nodes.read_requirements, ["conflicts_plan"], ["requirements", "requirements_reading"]),
        step(nodes.find_requirement_candidates, ["conflicts_plan", "requirements"], "requirement_candidates"),
        step(
            nodes.score_and_report_conflicts,
            ["conflicts_plan", "requirements", "requirements_reading", "requirement_candidates", "reviewed_pairs"],
            ["conflict_findings", "pairs_sheet", "report", "conflicts_summary"],
        ),
    )


def create_duplicates() -> Pipeline:
    return stage_pipeline(
        "duplicates",
        step(nodes.read_reports, ["duplicates_plan"], ["reports", "reports_reading"]),
        step(nodes.find_report_candidates, ["duplicates_plan", "reports"], "report_candidates"),
        step(
            nodes.score_and_report_duplicates,
            ["duplicates_plan", "reports", "reports_reading", "report_candidates", "reviewed_pairs"],
            ["duplicate_findings", "pairs_sheet", "clusters_sheet", "report", "duplicates_summary"],
        ),
    )
