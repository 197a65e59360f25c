import json

import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.models.calibration import Calibration
from pairsift.models.storage import BUNDLED, load_classifier
from pairsift.scans.conflicts.candidates import find_candidates, retriever_of
from pairsift.scans.conflicts.options import ConflictOptions
from pairsift.scans.conflicts.scan import ConflictScan, list_findings, score_candidates
from pairsift.web.conflicts import MOST_ROWS, conflicts_page, grouped, word_diff

TEXTS = {
    "charge-3": "The scooter shall charge fully within 3 hours.",
    "charge-5": "The scooter shall charge fully within 5 hours.",
    "hold-2": "A booking shall be held for 2 hours.",
    "hold-120": "A booking must be held for 120 minutes.",
    "anyone": "Riders shall be able to unlock a scooter without an account.",
    "members": "Nobody may start a ride until they have registered and signed in.",
    "front": "The front lamp shall be white.",
    "rear": "The rear lamp shall be red.",
    "map": "The app shall show a map of parking zones.",
    "receipt": "The app shall send a receipt after each payment.",
}
READING = {"kind": "requirements", "rows_read": 11, "rows_kept": 10, "skipped": {"without text": 1}}
READING |= {"columns": {"spec.csv": {"text": "Requirement"}}}
OPTIONS = ConflictOptions()
JUDGE = load_classifier(BUNDLED / "conflicts")


def table(texts=TEXTS, **columns):
    rows = pd.DataFrame({"id": list(texts), "text": list(texts.values())})
    return rows.assign(**{"section": "", "document": "spec", "file": "spec.csv"} | columns)


def scan(rows, options=OPTIONS, model=JUDGE, **arguments):
    scored = score_candidates(rows, find_candidates(rows, options, retriever_of(model)), model, options)
    return list_findings(rows, scored, model, options, **arguments)


def labelled(result):
    return {frozenset((pair.id_a, pair.id_b)): pair.label for pair in result.pairs.itertuples()}


@pytest.fixture(scope="module")
def full():
    return scan(table(), ConflictOptions())


def test_finds_conflicts_however_worded_and_leaves_parallels(full):
    assert labelled(full) == {
        frozenset(("charge-3", "charge-5")): "conflict",
        frozenset(("anyone", "members")): "conflict",
        frozenset(("hold-2", "hold-120")): "duplicate",
    }
    reasons = full.pairs.set_index("id_a")["reason"]
    assert reasons["charge-3"] == 'quantity: "within 3 hours" against "within 5 hours"'
    assert '"2 hours" equals "120 minutes"' in reasons["hold-2"]
    assert full.pairs["score"].is_monotonic_decreasing
    assert json.loads(json.dumps(full.summary))["conflicts"] == 2


def test_a_score_does_not_depend_on_the_rest_of_the_list(full):
    alone = scan(table({name: TEXTS[name] for name in ("anyone", "members")})).pairs
    assert alone["score"].tolist() == full.pairs.loc[full.pairs["id_a"] == "anyone", "score"].tolist()


def test_the_threshold_replaces_the_models_own():
    def conflicts(threshold):
        return scan(table(), ConflictOptions(threshold=threshold)).summary["conflicts"]

    assert conflicts(1.0) == 0
    assert conflicts(1e-9) > 20


def test_findings_that_share_a_requirement_stand_together():
    rows = grouped(pd.DataFrame({"id_a": list("acbe"), "id_b": list("bdfg")}))
    assert rows["id_a"].tolist() == list("abce")
    assert rows["group_size"].tolist() == [2, 2, 1, 1]


def test_row_order_changes_no_score():
    def scores(rows):
        pairs = scan(rows, ConflictOptions(), top=100).pairs
        return {frozenset((pair.id_a, pair.id_b)): pair.score for pair in pairs.itertuples()}

    assert scores(table().sample(frac=1, random_state=0)) == pytest.approx(scores(table()), abs=1e-3)


def test_settled_pairs_leave_before_top_is_applied():
    marks = pd.DataFrame({"text_a": [TEXTS["charge-3"]], "text_b": [TEXTS["charge-5"]], "reviewed_label": "neutral"})
    result = scan(table(), top=4, marks=marks)
    assert len(result.pairs) == 4
    assert frozenset(("charge-3", "charge-5")) not in labelled(result)
    assert result.summary["settled"] == 1


def test_documents_in_one_file_are_separate_but_files_are_one_list():
    halves = ["one", "two"] * 5
    assert scan(table(document=halves)).pairs.empty
    assert len(scan(table(document=halves, file=halves)).pairs) == 3


def test_across_files_leaves_out_pairs_within_a_file():
    names = ["a", "b", "a", "a", *"bbbbbb"]
    options = OPTIONS.model_copy(update={"across_files": True})
    assert list(labelled(scan(table(document=names, file=names), options))) == [frozenset(("charge-3", "charge-5"))]
    with pytest.raises(PairsiftError, match="two files"):
        scan(table(), options)


def test_copies_are_listed_once_each_and_hide_no_conflict():
    result = scan(table(TEXTS | {f"copy-{n}": TEXTS["charge-3"] for n in range(20)}))
    assert result.pairs.loc[result.pairs["reason"] == "the same text", "label"].tolist() == ["duplicate"] * 20
    assert labelled(result)[frozenset(("charge-3", "charge-5"))] == "conflict"


def test_one_requirement_has_no_pairs():
    result = scan(table({"only": TEXTS["map"]}), ConflictOptions())
    assert result.pairs.empty
    assert "No pair needs review" in conflicts_page(result, READING)


def test_a_trained_model_gives_scores_and_labels():
    class Lamps:
        labels = ("conflict", "neutral")
        calibration = Calibration.identity(2)
        scorer = None

        def predict(self, pairs, context=None):
            assert len(context) == len(TEXTS)
            both = pairs["text_a"].str.contains("lamp") & pairs["text_b"].str.contains("lamp")
            return pd.DataFrame({"label": both.map({True: "conflict", False: "neutral"}), "p_conflict": both * 0.8})

    result = scan(table(), model=Lamps())
    assert result.pairs[["id_a", "id_b", "label", "score"]].to_numpy().tolist() == [["front", "rear", "conflict", 0.8]]
    assert "trained model" in conflicts_page(result, READING)


def test_word_diff_marks_the_change_and_keeps_the_text():
    first, second = word_diff("It shall wait 3.5 hours, then stop.", "It shall not wait 5 hours, then stop.")
    assert [piece for piece, differs in first if differs] == ["3.5"]
    assert [piece for piece, differs in second if differs] == ["not", "5"]
    assert "".join(piece for piece, _ in second) == "It shall not wait 5 hours, then stop."


def test_page_searches_sorts_and_shows_text_as_text(full, open_page, tmp_path):
    markup = "Show <b>bold</b> & <script>document.title = 'x'</script>"
    pairs = full.pairs.assign(text_a=full.pairs["text_a"].replace(TEXTS["anyone"], markup))
    (tmp_path / "report.html").write_text(conflicts_page(ConflictScan(pairs, full.summary), READING), "utf-8")
    page = open_page(tmp_path / "report.html")
    rows = page.locator("#pairs tbody tr:visible")
    assert markup in page.locator(".text").all_inner_texts()
    assert page.locator("#scores rect").count() == 20
    page.click("th:has-text('score')")
    page.click("th:has-text('score')")
    assert "hold-2" in rows.first.inner_text()
    page.fill("input[type=search]", "charge hours")
    assert rows.count() == 1
    assert rows.locator("mark").all_inner_texts() == ["3", "5"]


def test_page_is_bounded(full):
    many = ConflictScan(full.pairs.sample(MOST_ROWS + 50, replace=True, random_state=0), full.summary)
    assert conflicts_page(many, READING).count('<td class="reason">') == MOST_ROWS
