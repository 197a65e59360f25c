"""Measure what marks teach, with a simulated reviewer: python -m benchmarks.learning STEP --data DATA

development           three PURE documents, and thirty model-written lists, on which the settings were chosen
development_trackers  the five trackers on which they were chosen
specifications        Fazelnia et al.'s three specifications, and five of PURE with model-written conflicts
lists                 Malik et al.'s four lists
trackers              HDFS and Rust
speed                 the time that a mark takes among 200,000 candidates
"""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import conflict_scan
from benchmarks.simulated_review import Review
from benchmarks.steps import run_step
from pairsift.core.pairs import text_key
from pairsift.models.storage import bundled_ranker
from pairsift.pipelines.conflicts.nodes import adapt_conflicts_to_marks
from pairsift.pipelines.duplicates.nodes import adapt_duplicates_to_marks
from pairsift.readers.corpus import read_corpus
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports
from pairsift.review.learning.learner import Learner
from pairsift.review.learning.pool import Pool
from pairsift.review.marks import marks_table
from pairsift.scans.duplicates.history import in_filing_order, is_linked, links
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.scoring import score_candidates

MARKS = 15
WRONG_SHARE = 0.1
CARELESS_REVIEWS = 20
MARKS_FOR_DOUBTS = 40
MALIK_LISTS = ("uav", "pure", "open_coss", "world_vista")
REVISION_LISTS, REVISIONS_PER_LIST = 30, 4
DEVELOPMENT_TRACKERS = ("bugzilla_cyrus", "jira_zookeeper", "jira_yarn", "jira_mapreduce", "jira_hadoop")
TEST_TRACKERS = ("jira_hdfs", "github_rust")
CARELESS_LONG_REVIEWS = 2  # in a tracker, or in each of many lists


def malik_lists(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `conflict_scan.fazelnia_lists`. A text is its own id, since the published ids give the labels away."""
    files = {name: pd.read_csv(data / f"requirements/{name}_clean_pairs.csv", dtype=str) for name in MALIK_LISTS}
    pairs = pd.concat(files, names=["document"]).reset_index("document").map(lambda cell: " ".join(cell.split()))
    requirements = pairs.melt("document", ["Text1", "Text2"], value_name="text")[["document", "text"]]
    requirements = requirements.drop_duplicates().sort_values("text")
    conflicts = pairs[pairs["Class"].str.lower() == "conflict"].rename(columns={"Text1": "id_a", "Text2": "id_b"})
    return requirements.assign(id=requirements["text"]), conflicts


def revision_lists(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `malik_lists`. These specifications are short, so a few are joined to leave conflicts after 15 marks."""
    requirements, pairs = read_corpus([conflict_scan.OWN_DATA / "revisions"], conflict_scan.pure(data))
    names = sorted(requirements["document"].unique())[: REVISION_LISTS * REVISIONS_PER_LIST]
    list_of = {name: f"revisions {number // REVISIONS_PER_LIST:02}" for number, name in enumerate(names)}

    def joined(table: pd.DataFrame, *id_columns: str) -> pd.DataFrame:
        ids = {column: table["document"] + "/" + table[column] for column in id_columns}
        return table.assign(**ids, document=table["document"].map(list_of)).dropna(subset="document")

    return joined(requirements, "id"), joined(pairs[pairs["label"] == "conflict"], "id_a", "id_b")


def is_gold(scored: pd.DataFrame, conflicts: pd.DataFrame) -> np.ndarray:
    gold = {frozenset(ends) for ends in zip(conflicts["id_a"], conflicts["id_b"], strict=True)}
    return np.array([frozenset(ends) in gold for ends in zip(scored["id_a"], scored["id_b"], strict=True)])


def scanned(requirements: pd.DataFrame, conflicts: pd.DataFrame) -> Iterator[tuple[str, Pool, np.ndarray]]:
    """Each list's name, its pool, and which of its candidates are conflicts."""
    for name, rows in requirements.groupby("document"):
        scored = conflict_scan.scored_candidates(rows)
        *_, pool = adapt_conflicts_to_marks(rows, scored, conflict_scan.model(), marks_table([]), conflict_scan.OPTIONS)
        yield name, pool, is_gold(scored, conflicts[conflicts["document"] == name])


def careless_reviews(learner: Learner, gold: np.ndarray, count: int) -> list[Review]:
    return [Review.of(learner, gold, WRONG_SHARE, seed) for seed in range(count)]


def figures_after_marks(learner: Learner, gold: np.ndarray, careless_count: int) -> dict[str, float]:
    review = Review.of(learner, gold)
    _, adapted = review.after(MARKS)
    before, after = review.precisions(adapted)
    others = careless_reviews(learner, gold, careless_count)
    careless = [np.diff(other.precisions(other.after(MARKS)[1])) for other in others]
    return {
        "before": before,
        "after": after,
        "gain": after - before,
        "gain with slips": pd.Series(np.ravel(careless)).mean(),
        "left": gold[adapted.pairs.index].sum(),
        "estimate": adapted.left,
    }


def figures_of_doubts(learner: Learner, gold: np.ndarray, careless_count: int) -> dict[str, float]:
    """Summed over the careless reviews of the best candidates."""
    read = learner.pool.pairs["score"].nlargest(MARKS_FOR_DOUBTS).index.tolist()
    figures = []
    for review in careless_reviews(learner, gold, careless_count):
        is_slip = review.answers != gold
        doubted = learner.adapt(review.marks(read)).doubtful.index
        figures.append({"slips": is_slip[read].sum(), "doubted": len(doubted), "rightly": is_slip[doubted].sum()})
    return pd.DataFrame(figures).sum().to_dict()


def report(requirements: pd.DataFrame, conflicts: pd.DataFrame, careless_count: int = CARELESS_REVIEWS) -> None:
    figures = {}
    for name, pool, gold in scanned(requirements, conflicts):
        learner = Learner(pool)
        figures[name] = figures_after_marks(learner, gold, careless_count)
        figures[name] |= figures_of_doubts(learner, gold, careless_count)
    table = pd.DataFrame(figures).T
    table.loc["mean, and sum"] = pd.concat([table.loc[:, :"gain with slips"].mean(), table.loc[:, "left":].sum()])
    print(table.round(3).to_string())


def development(data: Path) -> None:
    report(*conflict_scan.development_lists(data))
    report(*revision_lists(data), CARELESS_LONG_REVIEWS)


def specifications(data: Path) -> None:
    report(*conflict_scan.fazelnia_lists(data))
    report(*conflict_scan.with_planted(data))


def report_reads(pools: Iterable[tuple[str, Pool, np.ndarray]], careless_count: int) -> None:
    """The pairs that are read to find most of the positives. Nobody can read fewer than are sought."""
    figures = {}
    for name, pool, gold in pools:
        learner = Learner(pool)
        review = Review.of(learner, gold)
        fixed, adapted = review.reads_in_fixed_order(), review.reads_in_adapted_order()
        careless = np.array([one.reads_in_adapted_order() for one in careless_reviews(learner, gold, careless_count)])
        figures[name] = {
            "sought": review.sought,
            "fixed": fixed[-1],
            "adapted": adapted[-1],
            "with slips": careless[:, -1].mean(),
            # The last find is one pair's luck. The mean over all the finds is steadier.
            "mean: fixed": fixed.mean(),
            "mean: adapted": adapted.mean(),
            "mean: with slips": careless.mean(),
        }
    table = pd.DataFrame(figures).T
    table.loc["sum"] = table.sum()
    print(table.round(1).to_string())


def lists(data: Path) -> None:
    report_reads(scanned(*malik_lists(data)), CARELESS_REVIEWS)


def tracker_pool(file: Path) -> tuple[Pool, np.ndarray]:
    """A tracker scanned without its links, and which of the candidates they join."""
    reports = read_reports([file], ReadOptions()).table
    options = DuplicateOptions(learn_from_links=False)
    scored = score_candidates(reports, options)
    history = in_filing_order(reports)
    # A report that was filed several times makes several pairs of the same two texts, which one mark settles.
    text_numbers, _ = history["text"].map(text_key).factorize()
    ends = np.sort(text_numbers[scored[["newer", "older"]].to_numpy()], axis=1)
    scored["gold"] = is_linked(scored, links(history))
    scored["gold"] = scored.groupby([ends[:, 0], ends[:, 1]])["gold"].transform("any")
    distinct = scored[~pd.DataFrame(ends).duplicated()]
    *_, pool = adapt_duplicates_to_marks(reports, distinct, bundled_ranker(), marks_table([]), options)
    return pool, distinct["gold"].to_numpy()


def report_trackers(data: Path, names: Iterable[str]) -> None:
    pools = ((name, *tracker_pool(data / f"duplicates/{name}.parquet")) for name in names)
    report_reads(pools, CARELESS_LONG_REVIEWS)


def development_trackers(data: Path) -> None:
    report_trackers(data, DEVELOPMENT_TRACKERS)


def trackers(data: Path) -> None:
    report_trackers(data, TEST_TRACKERS)


def speed(data: Path) -> None:
    """Random pairs and scores of PURE's requirements, which take as long as real ones."""
    items, rng, count = conflict_scan.pure(data), np.random.default_rng(0), 200_000
    a, b = rng.integers(len(items), size=(2, count))
    pairs = pd.DataFrame({"a": a, "b": b, "label": "neutral", "score": rng.random(count) ** 50, "p_duplicate": 0.001})
    learner = Learner(Pool.of("conflicts", items, pairs, {"conflict": 0.5, "duplicate": 0.5}))
    review = Review.of(learner, rng.random(count) < pairs["score"].to_numpy())
    for name, number in [("to open", 100), ("15 marks", 15), ("300 marks", 300), ("2,000 marks", 2000)]:
        marks, start = review.marks(list(range(number))), time.process_time()
        _ = learner.adapt(marks).pairs
        print(f"{name}: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    run_step(__doc__, development, development_trackers, specifications, lists, trackers, speed)
