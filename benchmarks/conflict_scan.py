"""Measure the scan for conflicts: python -m benchmarks.conflict_scan STEP --data DATA

development  Fazelnia et al.'s three specifications, and three of PURE with model-written conflicts added
planted      100 model-written conflicts in five documents of PURE that nothing else has used
untouched    the findings in ASVS and in two untouched documents of PURE, to be read
reasons      forty of the planted conflicts that are found, with their reasons, to be read
behaviour    minimal pairs, by kind
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

from benchmarks.steps import run_step
from pairsift.encoders.pretrained import embed
from pairsift.models.classifier import Classifier
from pairsift.models.storage import BUNDLED, load_classifier
from pairsift.readers.corpus import read_corpus
from pairsift.scans.conflicts.candidates import find_candidates, retriever_of
from pairsift.scans.conflicts.options import ConflictOptions
from pairsift.scans.conflicts.scan import list_findings, score_candidates

OPTIONS = ConflictOptions()
OWN_DATA = Path(__file__).parent / "data"
UNTOUCHED = ["cctns.pdf", "elsfork.pdf"]


def model() -> Classifier:
    """The bundled model, or the one in the folder that MODEL names."""
    return load_classifier(Path(os.environ.get("MODEL", BUNDLED / "conflicts")), "conflicts")


def as_read(requirements: pd.DataFrame) -> pd.DataFrame:
    return requirements.assign(section="", place="", file="").reset_index(drop=True)


def scored_candidates(requirements: pd.DataFrame, options: ConflictOptions = OPTIONS) -> pd.DataFrame:
    rows, judge = as_read(requirements), model()
    return score_candidates(rows, find_candidates(rows, options, retriever_of(judge)), judge, options)


def scan(requirements: pd.DataFrame, top: int | None = None, options: ConflictOptions = OPTIONS) -> pd.DataFrame:
    scored = scored_candidates(requirements, options)
    return list_findings(as_read(requirements), scored, model(), options, top).pairs


def figures_of_list(requirements: pd.DataFrame, conflicts: pd.DataFrame) -> dict[str, float]:
    """Average precision over all the pairs of one list, beside the baselines'. Unscored pairs come last."""
    first, second = np.triu_indices(len(requirements), 1)
    ids, texts = requirements["id"].to_numpy(), requirements["text"].tolist()
    every_pair = [frozenset(ends) for ends in zip(ids[first], ids[second], strict=True)]
    gold = {frozenset(ends) for ends in zip(conflicts["id_a"], conflicts["id_b"], strict=True)}
    truth = np.array([pair in gold for pair in every_pair])

    scanned = scored_candidates(requirements)
    scanned.index = [frozenset(ends) for ends in zip(scanned["id_a"], scanned["id_b"], strict=True)]
    scanned = scanned.reindex(every_pair)
    found = (scanned["label"] == "conflict").to_numpy()
    terms, vectors = TfidfVectorizer().fit_transform(texts), embed(texts)
    return {
        "tfidf": average_precision_score(truth, (terms @ terms.T).toarray()[first, second]),
        "cosine": average_precision_score(truth, (vectors @ vectors.T)[first, second]),
        "scan": average_precision_score(truth, scanned["score"].fillna(-1)),
        "conflicts": truth.sum(),
        "among candidates": scanned["score"][truth].notna().sum(),
        "findings": found.sum(),
        "right": (found & truth).sum(),
    }


def report(requirements: pd.DataFrame, conflicts: pd.DataFrame) -> None:
    by_list = {
        document: figures_of_list(rows, conflicts[conflicts["document"] == document])
        for document, rows in requirements.groupby("document")
    }
    table = pd.DataFrame(by_list).T
    overall = pd.concat([table.loc[:, :"scan"].mean(), table.loc[:, "conflicts":].sum()])
    print(pd.concat([table, overall.to_frame("mean, and sum").T]).round(3).to_string())


def pure(data: Path) -> pd.DataFrame:
    requirements = pd.read_csv(data / "requirements/pure_requirements.csv")
    return requirements.assign(id=requirements.groupby("document").cumcount().astype(str))


def fazelnia_lists(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The requirements (`document`, `id`, `text`) and the conflicts (`document`, `id_a`, `id_b`)."""
    requirements = pd.read_csv(data / "requirements/fazelnia_requirements.csv", dtype=str)
    conflicts = pd.read_csv(data / "requirements/fazelnia_conflicts.csv", dtype=str)
    conflicts.columns = ["id_a", "id_b", "document"]
    return requirements.rename(columns={"dataset": "document"}), conflicts


def development_lists(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    requirements, pairs = read_corpus([OWN_DATA / "development"], pure(data))
    return requirements, pairs[pairs["label"] == "conflict"]


def development(data: Path) -> None:
    report(*fazelnia_lists(data))
    report(*development_lists(data))


def with_planted(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The requirements of five documents with the planted ones, and the conflicts."""
    added = pd.read_csv(OWN_DATA / "planted_conflicts.csv", dtype=str)
    added["id"] = "planted-" + added.index.astype(str)
    real = pure(data)
    requirements = pd.concat([real[real["document"].isin(added["document"])], added[["document", "id", "text"]]])
    return requirements, added.rename(columns={"id": "id_a", "row": "id_b"})


def planted(data: Path) -> None:
    report(*with_planted(data))


def reasons(data: Path) -> None:
    requirements, conflicts = with_planted(data)
    findings = pd.concat(scan(rows) for _, rows in requirements.groupby("document"))
    right = findings.merge(conflicts[["id_a", "id_b"]], left_on=["id_b", "id_a"], right_on=["id_a", "id_b"])
    for row in right[right["label"] == "conflict"].sample(frac=1, random_state=0).tail(40).itertuples():
        print(f"{row.reason or '(none)'}\n  {row.text_a}\n  {row.text_b}")


def untouched(data: Path) -> None:
    real = pure(data)
    asvs = pd.read_csv(data / "requirements/asvs_requirements.csv", dtype=str)
    asvs = asvs[asvs["language"] == "en"].assign(document="ASVS")
    lists = pd.concat([asvs[["document", "id", "text"]], real[real["document"].isin(UNTOUCHED)]])
    for document, rows in lists.groupby("document"):
        findings = scan(rows)
        print(f"## {document}: {len(rows)} requirements, {findings['label'].value_counts().to_dict()}")
        for row in findings.itertuples():
            print(f"{row.label} {row.score:.2f} {row.reason}\n  {row.id_a}: {row.text_a}\n  {row.id_b}: {row.text_b}")


def behaviour(data: Path) -> None:
    pairs = pd.read_csv(OWN_DATA / "minimal_pairs.csv")
    right = model().predict(pairs)["label"] == pairs["label"]
    print(right.groupby([pairs["label"], pairs["kind"]]).agg(["sum", "size"]).to_string())
    print(f"{right.sum()} of {len(right)}")


if __name__ == "__main__":
    run_step(__doc__, development, planted, untouched, reasons, behaviour)
