"""`pairsift duplicates --query` and `likely_originals`."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

import pairsift
from pairsift.cli import cli
from pairsift.triage.exports import KEPT_TRACKERS
from pairsift.triage.queries import Query


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(cli, ["duplicates", *map(str, arguments)], catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def test_a_reworded_line_finds_its_original_with_the_real_index(samples):
    text = "Removing attachments does not give me my storage quota back"
    matches = json.loads(run(samples / "tracker.csv", "--query", text, "--json").stdout)["matches"]
    assert len(matches) == 5
    assert "QM-106" in [match["id"] for match in matches[:2]]


def test_the_nearest_are_shown_even_when_none_is_likely(word_index, export, tmp_path):
    printed = run(export, "--query", "A slash", "--out", tmp_path / "out").stdout
    assert printed.startswith("No likely duplicate.")
    assert "neutral 0.20, Closed, Fixed, possible regression\n    https://bugs.example/WEB-1" in printed
    assert pd.read_csv(tmp_path / "out" / "query.csv").empty


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_standard_input_gives_the_same_answer_as_the_flag(word_index, export, encoding):
    typed = run(export, "--query", "Search ignores accents\ncafé", "--json").stdout
    piped = run(
        export, "--query", "-", "--json", input="\r\nSearch ignores accents\r\ncafé\r\n".encode(encoding)
    ).stdout
    assert piped == typed
    assert "café" in json.loads(piped)["matches"][0]["reason"]


def test_wrong_uses_are_named(word_index, export):
    assert "needs the text" in run(export, "--query", "-", "--json", input="", status=1).stderr
    assert "--json goes with --query" in run(export, "--json", status=2).stderr
    assert "--out" in run(export, status=2).stderr


def test_a_report_pasted_as_one_line_is_not_cut_to_a_titles_length():
    assert Query.from_text("word " * 400 + "ending").body.endswith("ending")


def test_the_function_and_the_sheet_keep_their_columns(word_index, export, tmp_path):
    text = "Login page is blank\nin the dark"
    pairs = pairsift.likely_originals(text, export)
    assert list(pairs) == ["id_a", "id_b", "text_a", "text_b", "label", "score", "reason"]
    expected = [["query", "WEB-2", text, "Login page is blank\nOnly in the dark theme", "duplicate"]]
    assert pairs.iloc[:, :5].to_numpy().tolist() == expected
    assert len(pairsift.likely_originals(text, export, top=3)) == 3
    run(export, "--query", text, "--out", tmp_path / "out")
    assert pd.read_csv(tmp_path / "out" / "query.csv")[list(pairs)[:5]].to_numpy().tolist() == expected


def test_the_snapshot_follows_the_content_and_the_settings(word_index, export, tmp_path):
    def best(**settings):
        return pairsift.likely_originals("Login page is blank", export, top=1, **settings)["id_b"][0]

    assert [best(), best()] == ["WEB-2", "WEB-2"]
    assert word_index.built == [3]
    assert best(**{"read.id_column": "url"}) == "https://bugs.example/WEB-2"
    next(tmp_path.glob("cache/trackers/*/")).joinpath("snapshot", "rows.json").write_text("{")
    for store in tmp_path.glob("cache/trackers/*/reports.sqlite"):
        store.write_text("This is no database, and it is long enough to have a header. " * 3)
    assert best() == "WEB-2"
    for number in range(2, 8):
        export.write_bytes(export.read_bytes().replace(b"WEB-%d,Login" % number, b"WEB-%d,Login" % (number + 1)))
        assert best().startswith(f"WEB-{number + 1}")
    assert len(list(tmp_path.glob("cache/trackers/*/"))) == KEPT_TRACKERS
