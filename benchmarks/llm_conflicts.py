"""Measure a language model on conflicts: python -m benchmarks.llm_conflicts STEP --data DATA

The first run of a step writes requests.jsonl into a folder of its own under the one that BATCHES names. Run it again
once responses.jsonl is beside that file.

development  three documents of PURE with model-written conflicts added
fazelnia     Fazelnia et al.'s three specifications
hidden       those three in one list, among 1,000 requirements of PURE; run `fazelnia` first
teacher      a model trained on the verdicts on one half of the longest development document, on the other half
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import pairsift
from benchmarks.conflict_scan import (
    OPTIONS,
    OWN_DATA,
    as_read,
    development_lists,
    fazelnia_lists,
    pure,
    scored_candidates,
)
from benchmarks.llm_batches import batch_options, is_answered
from benchmarks.steps import run_step
from pairsift.llm.prompts import count_tokens
from pairsift.llm.teaching import labelled_pairs
from pairsift.models.classifier import Classifier
from pairsift.models.storage import load_classifier
from pairsift.readers.corpus import read_corpus
from pairsift.sampling.groups import components
from pairsift.scans.conflicts.scan import score_candidates
from pairsift.scans.conflicts.second_opinion import combine, read_lists
from pairsift.storage.spreadsheet import write_csv

OTHERS = 1000
LONGEST = "inventory-2.0.pdf"


def positions(conflicts: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The conflicts as `a` < `b`, with their `document`."""
    index = pd.MultiIndex.from_frame(rows[["document", "id"]])
    ends = [index.get_indexer(pd.MultiIndex.from_frame(conflicts[["document", side]])) for side in ("id_a", "id_b")]
    return pd.DataFrame({"a": np.minimum(*ends), "b": np.maximum(*ends), "document": conflicts["document"].array})


def verdicts_on(rows: pd.DataFrame, scored: pd.DataFrame, step: str) -> pd.DataFrame | None:
    """None until answers have come."""
    verdicts, usage = read_lists(rows, scored, OPTIONS, batch_options(step))
    return verdicts if is_answered(usage) else None


def figures(pairs: pd.DataFrame, gold: pd.DataFrame, members: pd.Index) -> dict[str, float]:
    """Average precision is over all the pairs of one list, with unscored pairs last."""
    first, second = np.triu_indices(len(members), 1)
    every_pair = pd.MultiIndex.from_arrays([members[first], members[second]])
    truth = every_pair.isin(pd.MultiIndex.from_frame(gold[["a", "b"]]))
    pairs = pairs.set_index(["a", "b"]).reindex(every_pair)
    found = (pairs["label"] == "conflict").to_numpy()
    precision = average_precision_score(truth, pairs["score"].fillna(0))
    return {
        "average precision": precision,
        "conflicts": truth.sum(),
        "findings": found.sum(),
        "right": found[truth].sum(),
    }


def scan_lists(requirements: pd.DataFrame, conflicts: pd.DataFrame, step: str) -> pd.DataFrame | None:
    """Print the figures of each list, and give the combined pairs."""
    rows = as_read(requirements)
    scored = scored_candidates(rows)
    verdicts = verdicts_on(rows, scored, step)
    if verdicts is None:
        return None
    combined = combine(rows, scored, verdicts, None, batch_options(step).weight)
    systems = {"local": scored, "language model": combine(rows, scored, verdicts, None, 1), "combined": combined}
    gold = positions(conflicts, rows)
    table = pd.DataFrame(
        {
            (system, document): figures(pairs, gold, members)
            for system, pairs in systems.items()
            for document, members in rows.groupby("document").groups.items()
        }
    ).T
    overall = table.groupby(level=0).agg(
        {"average precision": "mean", "conflicts": "sum", "findings": "sum", "right": "sum"}
    )
    print(table.round(3).to_string(), overall.round(3).to_string(), sep="\n")
    return combined


def development(data: Path) -> None:
    scan_lists(*development_lists(data), "development")


def fazelnia(data: Path) -> None:
    scan_lists(*fazelnia_lists(data), "fazelnia")


def hidden(data: Path) -> None:
    requirements, conflicts = fazelnia_lists(data)
    others = pure(data).drop_duplicates("text").sample(OTHERS, random_state=0)
    rows = as_read(pd.concat([requirements, others]))
    gold = positions(conflicts, rows)
    rows = rows.assign(document="")
    scored = scored_candidates(rows)
    print(f"The list has about {rows['text'].map(count_tokens).sum():,} tokens.")
    verdicts = verdicts_on(rows, scored, "hidden")
    alone = None if verdicts is None else scan_lists(requirements, conflicts, "fazelnia")
    if alone is None:
        return
    among_others = combine(rows, scored, verdicts, None, batch_options("hidden").weight)
    found_alone, found_hidden = (gold.merge(pairs.query("label == 'conflict'")) for pairs in (alone, among_others))
    in_both = found_alone.merge(found_hidden, on=["a", "b"])
    print(f"Of {len(gold)} conflicts, {len(gold.merge(verdicts))} were named or passed over in some group.")
    print(f"Found alone: {len(found_alone)}. Among the others: {len(found_hidden)}. Both times: {len(in_both)}.")


def pupil(labels: pd.DataFrame) -> Classifier:
    folder = Path(tempfile.mkdtemp(dir=batch_options("teacher").batch))
    write_csv(labels, folder / "llm_labels.csv")
    pairsift.train(folder / "llm_labels.csv", "conflicts", folder, tracking={"enabled": False})
    return load_classifier(folder / "model", "conflicts")


def teacher(data: Path) -> None:
    requirements, pairs = read_corpus([OWN_DATA / "development"], pure(data))
    requirements = requirements.query("document == @LONGEST")
    pairs = pairs.query("document == @LONGEST")
    # No listed pair is cut in two.
    component = requirements["id"].map(components(pairs["id_a"].tolist(), pairs["id_b"].tolist()))
    units, distinct = pd.factorize(component.astype(object).fillna("alone " + requirements["id"]))
    is_first = np.random.default_rng(0).permutation(len(distinct))[units] % 2 == 0
    rows = as_read(requirements.assign(document=np.where(is_first, "first", "second")))
    conflicts = pairs.query("label == 'conflict'")
    gold = positions(conflicts.assign(document=conflicts["id_a"].map(rows.set_index("id")["document"])), rows)

    scored = scored_candidates(rows)
    verdicts = verdicts_on(rows, scored, "teacher")
    if verdicts is None:
        return
    for half, members in rows.groupby("document").groups.items():
        labels = labelled_pairs(verdicts[~verdicts["a"].isin(members)], ["conflict", "duplicate"], "model")
        of_half = scored[scored["a"].isin(members)]
        taught = score_candidates(rows, of_half, pupil(labels), OPTIONS)
        results = {"bundled": figures(scored, gold, members), "taught": figures(taught, gold, members)}
        print(f"The {half} half, after {labels['label'].value_counts().to_dict()} of the other:")
        print(pd.DataFrame(results).T)


if __name__ == "__main__":
    run_step(__doc__, development, fazelnia, hidden, teacher)
