"""How well extracted problems and actions agree with labelled ones. Two spans agree if they overlap."""

from typing import TypedDict

import pandas as pd


class Agreement(TypedDict):
    reviews: int
    reviews_with_story: int
    pairs: int
    story_recall: float  # of the reviews that tell a story, the share in which a labelled pair is found
    story_yield: float  # and the share that yield any pair
    pair_precision: float  # of the pairs found, the share whose action and problem both agree with one labelled pair
    problem_recall: float
    problem_precision: float
    main_accuracy: float  # of the reviews with a problem, the share whose chief one is found and marked as such


def agreement(found: pd.DataFrame, labels: pd.DataFrame) -> Agreement:
    """Both tables have `review_id`, `main` and the four offsets. An absent span has missing or equal offsets."""
    found, labels = _numbered(found), _numbered(labels)
    both = found.merge(labels, on="review_id", suffixes=("", "_label"))
    same_problem = both[_overlaps(both, "problem")]
    same_pair = same_problem[_overlaps(same_problem, "action")]
    same_main = same_problem[same_problem["main"] & same_problem["main_label"]]

    pairs = found[found["action_start"] < found["action_end"]]
    problems = labels[labels["problem_start"] < labels["problem_end"]]
    with_story = set(labels.loc[labels["action_start"] < labels["action_end"], "review_id"])
    return Agreement(
        reviews=labels["review_id"].nunique(),
        reviews_with_story=len(with_story),
        pairs=len(pairs),
        story_recall=_share(same_pair["review_id"].nunique(), len(with_story)),
        story_yield=_share(len(with_story & set(pairs["review_id"])), len(with_story)),
        pair_precision=_share(same_pair["number"].nunique(), len(pairs)),
        problem_recall=_share(same_problem["number_label"].nunique(), len(problems)),
        problem_precision=_share(same_problem["number"].nunique(), len(found)),
        main_accuracy=_share(same_main["review_id"].nunique(), problems["review_id"].nunique()),
    )


def _numbered(spans: pd.DataFrame) -> pd.DataFrame:
    offsets = spans[["action_start", "action_end", "problem_start", "problem_end"]].fillna(0).astype(int)
    return offsets.assign(review_id=spans["review_id"], main=spans["main"], number=range(len(spans)))


def _overlaps(both: pd.DataFrame, span: str) -> pd.Series:
    later_start = both[[f"{span}_start", f"{span}_start_label"]].max(axis=1)
    earlier_end = both[[f"{span}_end", f"{span}_end_label"]].min(axis=1)
    return later_start < earlier_end


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
