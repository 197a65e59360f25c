"""Measure what marks teach, with a simulated reviewer: python -m benchmarks.learning STEP --data DATA

development     the three PURE documents on which the settings were chosen
specifications  Fazelnia et al.'s three specifications, and five of PURE with model-written conflicts
lists           Malik et al.'s four lists, each with the settings that suit the other three best
tracker         HDFS, which the ranker was not trained on, with its links hidden from the scan
speed           the time that a mark takes among 200,000 candidates
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import conflict_scan
from benchmarks.simulated_review import Review
from benchmarks.steps import run_step
from pairsift.core.pairs import text_key
from pairsift.models.correction import PRIORS
from pairsift.models.storage import bundled_ranker
from pairsift.pipelines.conflicts.nodes import adapt_conflicts_to_marks
from pairsift.pipelines.duplicates.nodes import adapt_duplicates_to_marks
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
SEEDS = range(20)
MARKS_FOR_DOUBTS = 40
MALIK_LISTS = ("uav", "pure", "open_coss", "world_vista")
PRIOR_CHOICES = [
    replace(PRIORS["conflicts"], similarity=similarity, changed_words=changed_words)
    for similarity in (2, 8, 24)
    for changed_words in (1, 3)
]


def malik_lists(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `conflict_scan.fazelnia_lists`. A text is its own id, since the published ids give the labels away."""
    files = {name: pd.read_csv(data / f"requirements/{name}_clean_pairs.csv", dtype=str) for name in MALIK_LISTS}
    pairs = pd.concat(files, names=["document"]).reset_index("document").map(lambda cell: " ".join(cell.split()))
    requirements = pairs.melt("document", ["Text1", "Text2"], value_name="text")[["document", "text"]]
    requirements = requirements.drop_duplicates().sort_values("text")
    conflicts = pairs[pairs["Class"].str.lower() == "conflict"].rename(columns={"Text1": "id_a", "Text2": "id_b"})
    return requirements.assign(id=requirements["text"]), conflicts


def is_gold(scored: pd.DataFrame, conflicts: pd.DataFrame) -> np.ndarray:
    gold = {frozenset(ends) for ends in zip(conflicts["id_a"], conflicts["id_b"], strict=True)}
    return np.array([frozenset(ends) in gold for ends in zip(scored["id_a"], scored["id_b"], strict=True)])


def scanned(requirements: pd.DataFrame, conflicts: pd.DataFrame) -> Iterator[tuple[str, Pool, np.ndarray]]:
    """Each list's name, its pool, and which of its candidates are conflicts."""
    for name, rows in requirements.groupby("document"):
        scored = conflict_scan.scored_candidates(rows)
        *_, pool = adapt_conflicts_to_marks(rows, scored, conflict_scan.model(), marks_table([]), conflict_scan.OPTIONS)
        yield name, pool, is_gold(scored, conflicts[conflicts["document"] == name])


def careless_reviews(learner: Learner, gold: np.ndarray) -> list[Review]:
    return [Review.of(learner, gold, WRONG_SHARE, seed) for seed in SEEDS]


def figures_after_marks(learner: Learner, gold: np.ndarray) -> dict[str, float]:
    review = Review.of(learner, gold)
    _, adapted = review.after(MARKS)
    before, after = review.precisions(adapted)
    careless = [np.diff(other.precisions(other.after(MARKS)[1])) for other in careless_reviews(learner, gold)]
    return {
        "before": before,
        "after": after,
        "gain": after - before,
        "gain with slips": np.nanmean(careless),
        "left": gold[adapted.pairs.index].sum(),
        "estimate": adapted.left,
    }


def figures_of_doubts(learner: Learner, gold: np.ndarray) -> dict[str, float]:
    """Summed over the careless reviews of the best candidates."""
    read = learner.pool.pairs["score"].nlargest(MARKS_FOR_DOUBTS).index.tolist()
    figures = []
    for review in careless_reviews(learner, gold):
        is_slip = review.answers != gold
        doubted = learner.adapt(review.marks(read)).doubtful.index
        figures.append({"slips": is_slip[read].sum(), "doubted": len(doubted), "rightly": is_slip[doubted].sum()})
    return pd.DataFrame(figures).sum().to_dict()


def report(requirements: pd.DataFrame, conflicts: pd.DataFrame) -> None:
    figures = {}
    for name, pool, gold in scanned(requirements, conflicts):
        learner = Learner(pool)
        figures[name] = figures_after_marks(learner, gold) | figures_of_doubts(learner, gold)
    table = pd.DataFrame(figures).T
    table.loc["mean, and sum"] = pd.concat([table.loc[:, :"gain with slips"].mean(), table.loc[:, "left":].sum()])
    print(table.round(3).to_string())


def development(data: Path) -> None:
    report(*conflict_scan.development_lists(data))


def specifications(data: Path) -> None:
    report(*conflict_scan.fazelnia_lists(data))
    report(*conflict_scan.with_planted(data))


def lists(data: Path) -> None:
    pools = {name: (pool, gold) for name, pool, gold in scanned(*malik_lists(data))}
    reads = pd.DataFrame(
        {
            name: [Review.of(Learner(pool, prior), gold).reads_in_adapted_order() for prior in PRIOR_CHOICES]
            for name, (pool, gold) in pools.items()
        }
    )
    figures = {}
    for name, (pool, gold) in pools.items():
        chosen = reads.drop(columns=name).sum(axis=1).idxmin()
        learner = Learner(pool, PRIOR_CHOICES[chosen])
        review = Review.of(learner, gold)
        figures[name] = {
            "sought": review.sought,
            "fixed": review.reads_in_fixed_order(),
            "adapted": reads.loc[chosen, name],
            "with slips": np.mean([other.reads_in_adapted_order() for other in careless_reviews(learner, gold)]),
            "default settings": reads.loc[PRIOR_CHOICES.index(PRIORS["conflicts"]), name],
        }
    table = pd.DataFrame(figures).T
    table.loc["sum"] = table.sum()
    print(table.to_string())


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


def tracker(data: Path) -> None:
    pool, gold = tracker_pool(data / "duplicates/jira_hdfs.parquet")
    learner = Learner(pool)
    review = Review.of(learner, gold)
    print(f"{review.sought} of the {gold.sum()} links among {len(gold):,} candidates")
    print(f"fixed {review.reads_in_fixed_order()}, adapted {review.reads_in_adapted_order()}")
    print("with slips", [other.reads_in_adapted_order() for other in careless_reviews(learner, gold)[:2]])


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
    run_step(__doc__, development, specifications, lists, tracker, speed)
