import numpy as np
import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.review.learning.learner import Learner
from pairsift.review.learning.pool import Pool
from pairsift.review.learning.summary import learn_from_marks
from pairsift.review.marks import reviewed_rows
from pairsift.review.sheet import Review

THINGS = [
    "orders",
    "fees",
    "users",
    "roles",
    "cars",
    "taxes",
    "rooms",
    "shifts",
    "rates",
    "depots",
    "routes",
    "keys",
]
THRESHOLDS = {"conflict": 0.4, "duplicate": 0.4}
LOOK_ALIKES = [
    (f"The portal shall export the {thing} as a file.", f"The portal shall import the {thing} as a file.", 0.9)
    for thing in THINGS
]
OTHERS = [
    ("Backups run every night.", "Nothing may run outside office hours.", 0.8),
    ("Passwords never expire.", "Credentials must be renewed yearly.", 0.6),
    ("Drones land at dusk.", "Flights continue until midnight.", 0.05),
]
FAMILY, REST = list(range(len(LOOK_ALIKES))), list(range(len(LOOK_ALIKES), len(LOOK_ALIKES) + len(OTHERS)))


def scored(rows):
    pairs = pd.DataFrame(rows, columns=["text_a", "text_b", "score"])
    positions, texts = pd.factorize(pd.concat([pairs["text_a"], pairs["text_b"]]))
    items = pd.DataFrame({"id": [f"R{number}" for number in range(len(texts))], "text": texts})
    pairs = pairs.assign(a=positions[: len(pairs)], b=positions[len(pairs) :], p_duplicate=0.001)
    return items, pairs.assign(label=np.where(pairs["score"] >= 0.4, "conflict", "neutral"))


def learner_of(rows):
    return Learner(Pool.of("conflicts", *scored(rows), THRESHOLDS))


def marks_on(learner, labels):
    rows = learner.with_texts(learner.pool.pairs.loc[list(labels)])
    return rows.assign(reviewed_label=list(labels.values()))


@pytest.fixture(scope="module")
def learner():
    return learner_of(LOOK_ALIKES + OTHERS)


def test_without_known_marks_nothing_changes(learner):
    for marks in (marks_on(learner, {}), marks_on(learner, {0: "ask QA"})):
        adapted = learner.adapt(marks)
        pd.testing.assert_frame_equal(adapted.every_pair.drop(columns="model_score"), learner.pool.pairs)
        assert adapted.marks_used == 0
        assert adapted.left == pytest.approx(12 * 0.9 + 1.45)


def test_a_rejected_look_alike_sinks_its_siblings_and_no_others(learner):
    one = learner.adapt(marks_on(learner, {0: "no"})).pairs
    assert one.index[0] == REST[0]
    three = learner.adapt(marks_on(learner, dict.fromkeys([0, 1, 2], "neutral"))).pairs
    assert set(three.loc[FAMILY[3:], "label"]) == {"neutral"}
    assert three.loc[REST, "label"].tolist() == ["conflict", "conflict", "neutral"]
    assert three.loc[REST, "score"].to_numpy() == pytest.approx([0.8, 0.6, 0.05], abs=0.06)


def test_a_confirmed_near_miss_lifts_its_siblings():
    learner = learner_of([(a, b, 0.15) for a, b, _ in LOOK_ALIKES] + OTHERS)
    adapted = learner.adapt(marks_on(learner, {0: "conflict", 1: "conflict"})).pairs
    assert set(adapted.loc[FAMILY[2:], "label"]) == {"conflict"}
    assert adapted.loc[REST[2], "label"] == "neutral"


def test_a_confirmed_original_draws_further_reports_and_its_duplicate_may_have_a_second():
    rows = [("Crash", "Freeze", 0.9), ("Hang", "Freeze", 0.25), ("Crash", "Abort", 0.3), ("Typo", "Misprint", 0.28)]
    learner = Learner(Pool.of("duplicates", *scored(rows), {"duplicate": 0.5}))
    assert learner.adapt(marks_on(learner, {0: "yes"})).pairs.index.tolist() == [1, 2, 3]


def test_in_a_tracker_rejections_sink_likely_siblings_and_leave_the_long_shots_in_order():
    rows = [(f"Nightly build {n} failed", f"Nightly build {n + 50} failed", 0.7) for n in range(4)]
    rows += [("Nightly build 8 failed", "Nightly build 9 failed", 0.01), ("Typo", "Misprint", 0.007), OTHERS[1]]
    learner = Learner(Pool.of("duplicates", *scored(rows), {"duplicate": 0.5}))
    assert learner.adapt(marks_on(learner, dict.fromkeys(range(3), "no"))).pairs.index.tolist() == [6, 3, 4, 5]


def test_a_confirmed_conflict_explains_its_texts_other_candidates_away():
    rows = [
        ("Ash", "Birch", 0.9),
        ("Cedar", "Elm", 0.9),
        ("Ash", "Cedar", 0.4),
        ("Ash", "Fir", 0.4),
        ("Oak", "Yew", 0.4),
    ]
    learner = learner_of(rows)
    scores = learner.adapt(marks_on(learner, {0: "conflict", 1: "conflict"})).every_pair["score"]
    assert scores[2] < 0.15 < scores[3] < 0.35 < scores[4]


def test_a_confirmed_conflict_passes_to_the_duplicates_of_its_texts():
    items, pairs = scored([("Ash", "Birch", 0.9), ("Birch", "Cedar", 0.0), ("Cedar", "Ash", 0.2)])
    learner = Learner(Pool.of("conflicts", items, pairs.assign(p_duplicate=[0, 0.9, 0]), THRESHOLDS))
    labels = [
        learner.adapt(marks_on(learner, marks)).pairs.loc[2, "label"]
        for marks in ({0: "conflict"}, {0: "conflict", 1: "duplicate"}, {0: "conflict", 1: "neutral"})
    ]
    assert labels == ["conflict", "conflict", "neutral"]


def test_a_confirmation_that_is_probably_a_slip_moves_little():
    rows = [("Crash", "Freeze", 0.9), ("Hang", "Freeze", 0.1), ("Typo", "Misprint", 0.001), ("Error", "Misprint", 0.1)]
    learner = Learner(Pool.of("duplicates", *scored(rows), {"duplicate": 0.5}))
    scores = learner.adapt(marks_on(learner, {0: "yes", 2: "yes"})).every_pair["score"]
    assert scores[1] > 0.2
    assert scores[3] == pytest.approx(0.1, abs=0.02)


def test_order_sides_and_ids_play_no_part_and_the_last_mark_wins(learner):
    marks = marks_on(learner, {0: "neutral", 1: "neutral", 12: "conflict", 13: "duplicate"})
    mirrored = marks[::-1].rename(columns={"text_a": "text_b", "text_b": "text_a"}).assign(id_a="x", id_b="y")
    overruled = pd.concat([marks_on(learner, {0: "conflict"}), mirrored])
    pd.testing.assert_frame_equal(learner.adapt(overruled).pairs, learner.adapt(marks).pairs)


@pytest.mark.parametrize("change", ["edited", "removed"])
def test_marks_go_on_teaching_once_their_texts_are_gone(learner, tmp_path, change):
    review = Review(tmp_path / "pairs.csv")
    review.write(learner.with_texts(learner.pool.pairs)[["id_a", "id_b", "text_a", "text_b", "label", "score"]])
    for row in review.findings()[:2]:
        review.mark(row, {"reviewed_label": "neutral"}, "test")
    marks = reviewed_rows(review.sheet)
    before = learner.adapt(marks).pairs["score"]

    edited = [(a.replace("a file", "one file"), b, score) for a, b, score in LOOK_ALIKES[:2]]
    later = learner_of(LOOK_ALIKES[2:] + OTHERS + (edited if change == "edited" else [])).adapt(marks)
    assert later.marks_used == 2
    assert not later.is_marked.any()
    assert later.every_pair["score"][:13].to_numpy() == pytest.approx(before.sort_index().to_numpy(), abs=0.03)
    assert (later.every_pair["score"][13:] < 0.5).all()


def test_a_slip_is_pointed_out_and_does_not_undo_the_rest(learner):
    labels = dict.fromkeys(FAMILY[:8], "neutral") | {12: "conflict", 13: "conflict"}
    assert learner.adapt(marks_on(learner, labels | {14: "conflict"})).doubtful.empty
    adapted = learner.adapt(marks_on(learner, labels | {8: "conflict"}))
    assert adapted.doubtful.index.tolist() == [8]
    assert adapted.doubtful["suggested_label"].tolist() == ["neutral"]
    assert set(adapted.pairs.loc[FAMILY[9:], "label"]) == {"neutral"}


def test_copies_stay_duplicates_and_rejected_duplicates_sink_theirs():
    items, pairs = scored([(a, b, 0.01) for a, b, _ in LOOK_ALIKES] + [("Log in twice.", "log in  twice.", 0.0)])
    pairs = pairs.assign(label="duplicate", p_duplicate=[0.7] * 12 + [1.0])
    pool = Pool.of("conflicts", items, pairs, THRESHOLDS)
    marks = marks_on(Learner(pool), dict.fromkeys([0, 1, 2], "neutral"))
    adapted, summary = learn_from_marks(pool, pairs, marks)
    assert adapted["label"].tolist()[3:] == ["neutral"] * 9 + ["duplicate"]
    assert summary == {"marks_used": 3, "findings_dropped": 9, "findings_added": 0, "doubtful_marks": []}


def test_a_related_pair_that_sinks_is_not_counted_as_a_dropped_finding():
    items, pairs = scored(
        [(a, b, score) for (a, b, _), score in zip(LOOK_ALIKES, [0.7, 0.7, 0.55, 0.021], strict=False)]
    )
    pairs = pairs.assign(label=["duplicate"] * 3 + ["related"])
    pool = Pool.of("duplicates", items, pairs, {"duplicate": 0.5, "related": 0.02})
    adapted, summary = learn_from_marks(pool, pairs, marks_on(Learner(pool), {0: "no", 1: "no"}))
    assert adapted["label"].tolist()[2:] == ["related", "neutral"]
    assert summary["findings_dropped"] == 1


def test_the_latest_of_very_many_marks_still_teaches():
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("bcdfgklmnprt"), (1800, 7))]
    filler = [(a, b, 0.5) for a, b in zip(words[::2], words[1::2], strict=True)]
    learner = learner_of([(a, b, 0.3) for a, b, _ in LOOK_ALIKES] + filler)
    labels = {12 + number: ("neutral", "conflict")[number % 2] for number in range(len(filler))}
    assert learner.adapt(marks_on(learner, labels | {0: "conflict"})).pairs["score"].min() > 0.5


def test_a_scan_without_candidates_and_a_folder_without_a_scan(learner, tmp_path):
    items, pairs = scored(OTHERS)
    empty = Learner(Pool.of("conflicts", items, pairs.head(0), THRESHOLDS))
    assert empty.adapt(marks_on(learner, {0: "neutral"})).pairs.empty
    with pytest.raises(PairsiftError, match="holds no scan"):
        Learner.open(tmp_path)


def test_in_a_tracker_a_sunk_duplicate_becomes_related_and_bodies_play_no_part():
    rows = [(f"Nightly build {n} failed\n{n * 'log '}", f"Nightly build {n + 50} failed\nok", 0.7) for n in range(6)]
    items, pairs = scored(rows + OTHERS[:1])
    thresholds = {"duplicate": 0.5, "related": 0.02}
    learner = Learner(Pool.of("duplicates", items, pairs.assign(label="duplicate"), thresholds))
    adapted = learner.adapt(marks_on(learner, {0: "no", 1: "no"})).pairs
    assert adapted["label"].tolist() == ["duplicate"] + ["related"] * 4
    assert adapted["score"][1:].to_numpy() == pytest.approx(adapted["score"].iloc[1])
