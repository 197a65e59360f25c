from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.encoders.pretrained import FrozenNetwork
from pairsift.features.prose import prose
from pairsift.models import report_encoder
from pairsift.models.report_encoder import ReportEncoder
from pairsift.readers.options import ReadOptions
from pairsift.readers.reports import read_reports
from pairsift.scans.duplicates import clues
from pairsift.scans.duplicates.live import LiveIndex
from pairsift.scans.duplicates.options import DuplicateOptions
from pairsift.scans.duplicates.profiles import title_word_counts
from pairsift.scans.duplicates.scan import list_findings
from pairsift.scans.duplicates.scoring import score_candidates
from pairsift.scans.duplicates.templates import line_counts, template_lines, without_template
from pairsift.web.duplicates import duplicates_page

OPTIONS = DuplicateOptions()


def scan(reports):
    return list_findings(reports, score_candidates(reports, OPTIONS), OPTIONS)


@pytest.mark.parametrize(
    ("case", "look_alikes"),
    [
        ("batches-from-one-pattern", {"10", "11", "12", "13"}),
        ("non-english-reports", {"5", "7", "13", "15"}),
        ("template-boilerplate", {"5", "9", "13", "17"}),
    ],
)
def test_the_true_duplicate_is_found_and_no_look_alike(case, look_alikes):
    pairs = scan(read_reports([Path(__file__).parent / f"cases/{case}.csv"], ReadOptions()).table).pairs
    assert pairs.loc[0, ["id_a", "id_b", "label"]].tolist() == ["21", "1", "duplicate"]
    assert not (pairs["id_a"].isin(look_alikes) & pairs["id_b"].isin(look_alikes)).any()


@pytest.mark.parametrize("varies", [False, True])
def test_each_report_of_a_storm_gets_one_original_and_the_page_one_row(reading, reports, varies):
    count = 120
    runs = [f" in run {7000 + 13 * number}" if varies else "" for number in range(count)]
    storm = reports.iloc[[0] * count].assign(
        id=[f"S-{number}" for number in range(count)],
        title="Nightly export job ran out of memory",
        body=[f"OutOfMemoryError in ExportWorker{run}. The job was stopped." for run in runs],
        created=reports["created"].max() + pd.to_timedelta(range(count), unit="min"),
        duplicates="",
    )
    both = pd.concat([reports[:60], storm])
    result = scan(both)
    found = result.pairs[result.pairs["id_a"].str.startswith("S-") & (result.pairs["label"] == "duplicate")]
    assert sorted(found["id_a"]) == sorted(storm["id"][1:])
    assert result.clusters["size"].max() == count
    assert varies or set(found["id_b"]) == {"S-0"}
    page = duplicates_page(result, both, reading.summary())
    duplicates = page.partition("<h2>Related")[0]
    assert sum("Nightly export" in row for row in duplicates.split("<tr>")) == 1


def test_a_reworded_line_is_labelled_and_an_unrelated_one_is_not(reports):
    index = LiveIndex(reports, OPTIONS)
    [match] = index.query("Removing attachments does not give me my storage quota back", "", 1)
    assert (match.title, match.label) == ("Deleting an attachment does not free quota", "duplicate")
    assert {match.label for match in index.query("The coffee machine is out of beans", "", 5)} == {"neutral"}


def test_a_forms_lines_are_a_template_and_a_shared_error_is_not():
    subjects = ["Login loops", "Printing is blank", "Tabs reorder", "Fonts blur", "Upload fails", "Upload stops"]
    titles = [f"[Bug] {subject}" for subject in [*subjects, "Upload of a photo", "Slow start"]]
    bodies = [f"Version: 1.{number}\nTell us what happened. Case {'abcdefgh'[number]}" for number in range(8)]
    bodies[4:7] = [f"{body}\nError: bucket not found" for body in bodies[4:7]]
    template = template_lines(line_counts(bodies), title_word_counts(titles))
    assert without_template(bodies[4], set(template)) == "Case e\nError: bucket not found"


def test_words_of_other_languages():
    assert clues.content_words("Größe des Menüs") == clues.content_words("Große des Menus")
    assert set(clues.content_words("无法登录")) < set(clues.content_words("更新后无法登录账号"))
    assert clues.content_words("Приложение") == clues.content_words("приложения")


def test_prose_keeps_the_words():
    text = "2024-01-05 org.app.io.BlockScanner.run can't read /var/lib/app/max_size 0x7f3a\n  at a.B.c(B.java:4)"
    assert prose(text) == "Block Scanner run can't read max size"


def test_only_foreign_text_goes_to_the_multilingual_encoder(monkeypatch):
    asked = {}

    def run(network, texts):
        asked[network.checkpoint == report_encoder.MULTILINGUAL_ENCODER] = set(texts) - {""}
        return np.tile(np.float32([1, 0, 0]), (len(texts), 1))

    monkeypatch.setattr(FrozenNetwork, "run", run)
    monkeypatch.setattr(report_encoder, "checkpoint_folder", Path)
    english, foreign = ["NPE in du command", "Café menu is cut off"], ["Die App startet nicht mehr", "无法登录"]
    titles = [*english, *foreign, "ថ្មឆាប់អស់"]
    vectors, _ = ReportEncoder(bridge=np.eye(3)[::-1]).embed(titles, [""] * len(titles))
    assert asked == {False: set(english), True: set(foreign)}
    assert vectors[:4].argmax(axis=1).tolist() == [0, 0, 2, 2]


def test_without_a_network_foreign_text_is_compared_by_its_spelling(monkeypatch, caplog):
    def refuse(checkpoint):
        raise PairsiftError("Cannot fetch it.")

    monkeypatch.setattr(report_encoder, "checkpoint_folder", refuse)
    titles = ["Не работает вход в аккаунт", "Вход в аккаунт не работает", "Слишком мелкий шрифт"]
    vectors, _ = ReportEncoder(bridge=np.eye(384)).embed(titles, [""] * 3)
    assert vectors[0] @ vectors[1] > 0.7 > 0.2 > vectors[0] @ vectors[2]
    assert "spelling" in caplog.text
