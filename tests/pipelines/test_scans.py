import pandas as pd
import pytest
from click.testing import CliRunner

import pairsift
from pairsift.cli import cli
from pairsift.core.errors import PairsiftError

COLUMNS = ["id_a", "id_b", "text_a", "text_b", "label", "score", "reason", "reviewed_label"]
SPECIFICATION = {
    "007": "The kiln shall cool down within 3 hours.",
    "1.10": "The kiln shall cool down within 5 hours.",
    "R3": "The operator’s door shall lock during firing.",
    "R4": "The operator’s door shall not lock during firing.",
    "R5": "Invoices shall be sent monthly.",
}


def sheet(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def invoke(*arguments):
    return CliRunner().invoke(cli, [*map(str, arguments), "--set", "tracking.enabled=false"])


def test_marks_survive_reruns_and_settle_the_exit_status(tmp_path):
    def scan(requirements):
        pd.DataFrame(requirements.items(), columns=["id", "text"]).to_csv(tmp_path / "spec.csv", index=False)
        return invoke("conflicts", tmp_path / "spec.csv", "--out", tmp_path, "--fail-on-new").exit_code

    assert scan(SPECIFICATION) == 3
    found = sheet(tmp_path / "pairs.csv")
    assert list(found) == COLUMNS
    assert {*found.id_a, *found.id_b} == {"007", "1.10", "R3", "R4"}
    marked = found.assign(reviewed_label=["Conflict", "neutral"], comment=["ask the supplier", ""])
    marked.to_csv(tmp_path / "pairs.csv", index=False, sep=";", encoding="cp1252")

    assert scan(dict(enumerate(reversed(SPECIFICATION.values())))) == 0
    pd.testing.assert_frame_equal(sheet(tmp_path / "pairs.csv"), marked)
    assert scan(SPECIFICATION | {"R6": "Invoices shall not be sent monthly."}) == 3
    assert sheet(tmp_path / "pairs.csv").reviewed_label.tolist() == ["", "Conflict", "neutral"]


def test_a_users_own_pairs_file_is_not_replaced(tmp_path, samples):
    (tmp_path / "pairs.csv").write_text("my,own\n1,2\n")
    with pytest.raises(PairsiftError, match=r"pairs\.csv"):
        pairsift.find_duplicates(samples / "tracker.csv", tmp_path)
    assert (tmp_path / "pairs.csv").read_text() == "my,own\n1,2\n"


def test_the_loop_closes_for_a_tracker(tmp_path, samples):
    tracker = sheet(samples / "tracker.csv")
    linked = {(row.key, other) for row in tracker.itertuples() for other in row.duplicates.split()}
    tracker.drop(columns="duplicates").to_csv(tmp_path / "tracker.csv", index=False)
    assert invoke("duplicates", tmp_path / "tracker.csv", "--out", tmp_path, "--top", 1).exit_code == 0
    pairs = sheet(tmp_path / "pairs.csv")
    truth = pd.Series(["yes" if pair in linked else "no" for pair in zip(pairs.id_a, pairs.id_b, strict=True)])
    pairs.assign(reviewed_label=truth.where(truth.index % 3 > 0, "")).to_csv(tmp_path / "pairs.csv", index=False)

    metrics = pairsift.train(
        tmp_path / "pairs.csv", "duplicates", tmp_path / "learnt", models=["sift"], tracking={"enabled": False}
    )
    assert metrics["test_set"]["rows"] == (truth.index % 3 > 0).sum()
    found = pairsift.find_duplicates(
        tmp_path / "tracker.csv", tmp_path, model=tmp_path / "learnt", tracking={"enabled": False}
    )
    right = [pair in linked for pair in zip(found.id_a, found.id_b, strict=True)]
    assert sum(right) >= 8
    assert sum(right) / len(right) > 0.6
    assert found.merge(pairs[truth.index % 3 > 0], on=["id_a", "id_b"]).empty
    with pytest.raises(PairsiftError, match="trained for duplicates, not for conflicts"):
        pairsift.find_conflicts(samples / "requirements.csv", tmp_path / "other", model=tmp_path / "learnt")


def test_reviewers_names_and_contacts_reach_no_output(tmp_path, samples):
    reviews = sheet(samples / "reviews.csv")
    reviews.assign(userName="zq-reviewer", text=reviews.text + " Write to zq@example.org or +1 415 555 0134.").to_csv(
        tmp_path / "reviews.csv", index=False
    )
    rows = pairsift.find_stories(tmp_path / "reviews.csv", tmp_path / "out")
    assert list(rows) == ["review_id", "app", "version", "date", "action", "problem", "score", "group"]
    assert "[email]" in (tmp_path / "out" / "report.html").read_text()
    written = b"".join(file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert not [secret for secret in (b"zq-reviewer", b"zq@example", b"555 0134") if secret in written]


def test_a_name_that_looks_like_a_variable_is_refused(tmp_path, samples):
    with pytest.raises(PairsiftError, match="cannot hold"):
        pairsift.find_duplicates(samples / "tracker.csv", tmp_path / "a${x}")
