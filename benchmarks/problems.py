"""Measure the list of problems: python -m benchmarks.problems STEP --data DATA

minibar  agreement with people's groups of one app's problem reports, in English, in French and in both
sample   each app's three most told problems in the bundled sample, against its labels
leaders  the top 20 rows of real apps that no model has seen, to be read
reruns   the changes that are told, though there is none, when one app's reviews arrive in five random parts
alerts   what jumped in a year of one app's releases, to be read, and the alarms once its versions are shuffled
"""

import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import pairsift
from benchmarks.processes import SAMPLES
from benchmarks.steps import run_step
from pairsift.encoders.pretrained import embed
from pairsift.features.neighbours import unit
from pairsift.scans.stories.linkage import cluster
from pairsift.scans.stories.mentions import with_blanks
from pairsift.scans.stories.options import StoryOptions
from pairsift.scans.stories.trends import find_jumps, with_periods

SAMPLE_LABELS = Path(__file__).parent / "data" / "sample_problems.csv"
UNSEEN_APPS = ["american airlines", "dropbox", "microsoft_teams"]
MOST_REVIEWS = 2500  # of each
BASELINE_SIMILARITIES = np.arange(0.05, 0.5, 0.05)
SHUFFLES = 20
RERUN_ENDS = [1200, 1400, 1600, 1800, 2000]


def minibar(data: Path) -> None:
    labelled = pd.read_csv(data / "reviews/minibar_groups.csv", dtype={"id": str})
    reports = labelled[~labelled["kind"].str.contains("feature")]
    for language, rows in [*reports.groupby("language"), ("both", reports)]:
        problems = _scan(rows[["id", "text"]])["problems"]
        groups = rows["id"].map(problems[problems["main"]].set_index("review_id")["group"])
        alone = -pd.Series(range(len(rows)), rows.index)  # a review that is in no row makes a group of its own
        score = adjusted_mutual_info_score(rows["cluster"], groups.fillna(alone).astype(int))
        counts = f"{groups.nunique()} groups against {rows['cluster'].nunique()}, {groups.isna().sum()} in none"
        print(f"{language}: {score:.3f} ({counts}); untuned whole reviews at best {_baseline(rows):.3f}")


def sample(data: Path) -> None:
    labels = pd.read_csv(SAMPLE_LABELS)
    problems = _scan(pd.read_csv(SAMPLES / "reviews.csv", dtype=str))["problems"]
    labelled = labels[labels["review_id"].isin(problems["review_id"])].set_index("review_id")["name"]
    for app, rows in problems.drop_duplicates(["group", "review_id"]).groupby("app"):
        truth = labels.loc[labels["app"] == app, "name"].value_counts()
        print(app, "is labelled", truth.drop(["vague", "none"], errors="ignore").head(4).to_dict())
        for group, count in rows["group"].value_counts().head(4).items():
            members = rows[rows["group"] == group]
            mostly = members["review_id"].map(labelled).value_counts().head(1).to_dict()
            print(f"  {count:3} {members['name'].iloc[0]}: {mostly}")


def leaders(data: Path) -> None:
    reviews = pd.read_parquet(data / "reviews/low_star_reviews.parquet").sample(frac=1, random_state=0)
    chosen = reviews[reviews["app"].isin(UNSEEN_APPS)].groupby("app").head(MOST_REVIEWS)
    problems = _scan(chosen.drop(columns="source"))["problems"]
    for app, rows in problems.groupby("app"):
        print(app)
        for _, members in list(rows.groupby("group", sort=False))[:20]:
            wordings = members["problem"].sample(3, random_state=0, replace=len(members) < 3).str[:60].tolist()
            print(f"  {members['review_id'].nunique():4} {members['name'].iloc[0]}: {wordings}")


def reruns(data: Path) -> None:
    reviews = pd.read_parquet(data / "reviews/low_star_reviews.parquet").drop(columns="source")
    reviews = reviews[reviews["app"] == "dropbox"].sample(RERUN_ENDS[-1], random_state=0)
    with tempfile.TemporaryDirectory() as scratch:
        for start, end in pairwise([0, *RERUN_ENDS]):
            tables = _scan_into(Path(scratch), reviews[start:end])
            print(f"{end} reviews:", tables["story_scan/changes"]["change"].value_counts().to_dict())
        in_parts = _scan_into(Path(scratch), reviews)["problems"]
    at_once = _scan(reviews)["problems"]
    both = at_once.merge(in_parts, on=["review_id", "problem"])
    agreement = adjusted_mutual_info_score(both["group_x"], both["group_y"])
    print(
        f"{in_parts['group'].nunique()} groups against {at_once['group'].nunique()} at once; agreement {agreement:.2f}"
    )


def alerts(data: Path) -> None:
    tables = _scan(pd.read_parquet(data / "reviews/grubhub_versions.parquet"))
    reviews, problems = with_blanks(tables["reviews"]), tables["problems"]
    names = problems.groupby("group")["name"].first()
    print(tables["story_scan/jumps"].join(names, on="group").to_string())
    told = problems.assign(row=pd.Index(reviews["review_id"]).get_indexer(problems["review_id"]))
    told = told.drop_duplicates(["group", "row"])
    shuffled = (np.random.default_rng(seed).permutation(reviews["version"]) for seed in range(SHUFFLES))
    alarms = [len(find_jumps(told, with_periods(reviews.assign(version=each)), StoryOptions())) for each in shuffled]
    print(f"{np.count_nonzero(alarms)} of {SHUFFLES} shuffles raise an alarm")


def _scan(reviews: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Some of the tables of a scan with the default settings."""
    with tempfile.TemporaryDirectory() as scratch:
        return _scan_into(Path(scratch), reviews)


def _scan_into(folder: Path, reviews: pd.DataFrame) -> dict[str, pd.DataFrame]:
    reviews.to_parquet(folder / "reviews.parquet")
    pairsift.find_stories(folder / "reviews.parquet", folder / "out", tracking={"enabled": False})
    names = ["reviews", "problems", "story_scan/jumps", "story_scan/changes"]
    return {name: pd.read_parquet(folder / "out" / "stages" / f"{name}.parquet") for name in names}


def _baseline(rows: pd.DataFrame) -> float:
    """Whole reviews' centred vectors, at whichever similarity agrees best."""
    vectors = embed(rows["text"])
    centred = unit(vectors - vectors.mean(axis=0))
    return max(adjusted_mutual_info_score(rows["cluster"], cluster(centred, least)) for least in BASELINE_SIMILARITIES)


if __name__ == "__main__":
    run_step(__doc__, minibar, sample, leaders, reruns, alerts)
