"""An app's problems and the actions that lead to them, from its reviews."""

from kedro.pipeline import Node, Pipeline

from pairsift.pipelines.stories.nodes import (
    ask_about_groups,
    encode_problems,
    extract_events,
    group_and_name_problems,
    rank_and_compare_problems,
    read_review_files,
    report_stories,
    tabulate_problems,
)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            Node(
                read_review_files,
                inputs=["review_files", "params:read"],
                outputs=["reviews", "reviews_reading"],
                name="read_review_files",
            ),
            Node(
                extract_events,
                inputs=["reviews", "event_model", "params:events"],
                outputs="events",
                name="extract_events",
            ),
            Node(
                encode_problems,
                inputs=["events", "reviews", "problem_model"],
                outputs="problem_mentions",
                name="encode_problems",
            ),
            Node(
                group_and_name_problems,
                inputs=["problem_mentions", "known_groups", "problem_model", "params:stories.similarity"],
                outputs="problem_groups",
                name="group_and_name_problems",
            ),
            Node(
                ask_about_groups,
                inputs=["problem_mentions", "problem_groups", "reviews", "params:stories.listed", "params:llm"],
                outputs=["revised_groups", "stories_llm_usage"],
                name="ask_about_groups",
            ),
            Node(
                rank_and_compare_problems,
                inputs=[
                    "problem_mentions",
                    "revised_groups",
                    "reviews",
                    "problem_model",
                    "stories_model",
                    "params:stories",
                ],
                outputs=["story_scan", "kept_groups"],
                name="rank_and_compare_problems",
            ),
            Node(
                tabulate_problems,
                inputs="story_scan",
                outputs=["story_rows", "stories_sheet", "problem_rows", "problems_sheet"],
                name="tabulate_problems",
            ),
            Node(
                report_stories,
                inputs=["story_scan", "reviews_reading", "stories_llm_usage"],
                outputs=["report", "stories_summary"],
                name="report_stories",
            ),
        ],
        namespace="stories",
        prefix_datasets_with_namespace=False,
    )
