import numpy as np
import pandas as pd
import pytest

from pairsift.encoders.checkpoints import ENCODER
from pairsift.encoders.networks import SentenceEncoder
from pairsift.encoders.training import run_network
from pairsift.models import report_distilling
from pairsift.models.report_tuning import as_prose, tune_report_encoder
from pairsift.models.storage import bundled_ranker
from pairsift.scans.duplicates.examples import tracker_examples
from pairsift.scans.duplicates.history import in_filing_order, links
from pairsift.scans.duplicates.planting import OPEN_WHEN_REPEATED, with_drawn_closing_dates


def test_a_student_comes_nearer_to_its_teacher_on_reports_that_it_has_not_seen(reports, monkeypatch):
    monkeypatch.setattr(report_distilling, "EXCERPTS_PER_BATCH", 8)
    texts = as_prose(reports.assign(group=reports["id"]))
    teacher = tune_report_encoder(texts[:16], f"{ENCODER}#layers=2", seed=0)
    student = report_distilling.distil_report_encoder(teacher, texts[:16], layers=1, epochs=4, seed=0)
    unseen = teacher.tokenizer.tokenize(texts["title"][16:40].tolist(), 32)
    taught = run_network(teacher, unseen)
    before = np.vecdot(taught, run_network(SentenceEncoder(f"{ENCODER}#layers=1"), unseen)).mean()
    assert len(student.layers) == 1
    assert np.vecdot(taught, run_network(student, unseen)).mean() > before + 0.01


def test_with_drawn_dates_most_originals_are_open_until_they_are_repeated(reports):
    days = np.arange(4000) * 10
    created = pd.Timestamp("1950-01-01") + pd.to_timedelta(days, unit="D")
    history = reports.iloc[[0] * len(days)].reset_index(drop=True)
    history = history.assign(day=days, created=created, group=history.index % 2000)
    closed = with_drawn_closing_dates(history, np.random.default_rng(0))["closed"]
    assert (closed > created).all()
    assert np.mean(closed[:2000].to_numpy() > created[2000:]) == pytest.approx(OPEN_WHEN_REPEATED, abs=0.03)


def test_a_pair_that_was_only_read_teaches_the_score_and_not_the_ranking(reports):
    history = in_filing_order(reports[:40])
    newer = max(set(history.index) - set(links(history)["newer"]))
    judged = pd.DataFrame({"id_a": [history["id"][newer]], "id_b": [history["id"][0]], "label": ["duplicate"]})
    examples = tracker_examples(reports[:40], judged, pd.Series(), bundled_ranker().encoder, count=40, seed=0)
    read = examples[examples["kind"] == "read"]
    assert read.loc[read["same_bug"], ["newer", "older"]].to_numpy().tolist() == [[newer, 0]]
    assert set(read["ranking_weight"]) == {0}


def test_a_title_from_another_tracker_is_a_typed_line_with_no_original(reports):
    judged = pd.DataFrame(columns=["id_a", "id_b", "label"])
    titles = pd.Series(["Zone transfer stalls", "Nozzle drags across the print"])
    examples = tracker_examples(reports[:60], judged, titles, bundled_ranker().encoder, count=5, seed=0)
    strangers = examples[examples["kind"] == "stranger"]
    assert strangers["query"].nunique() == 2
    assert strangers["typed_line"].all() and strangers["certain"].all() and not strangers["same_bug"].any()
