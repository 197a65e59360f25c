"""Sheets as people save them, read back into the store. A stand-in scan proposes fixed pairs, so no model is loaded."""

import random
import shutil

import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.review.marks import find_decisions, reviewed_rows, write_for_review
from pairsift.review.sheet import Review
from pairsift.storage.spreadsheet import write_csv

FINDINGS = [(3, 0), (4, 1), (5, 2)]
PLAIN = [f"The gate {name} shall close." for name in "ABCDEF"]


def scan(folder, items, task="duplicates", findings=FINDINGS):
    """Write the open findings as a scan does, and return the `id_a` of each."""
    if isinstance(items, list):
        items = pd.DataFrame({"id": [f"R{number}" for number in range(len(items))], "text": items})
    a, b = (pd.Series(side) for side in zip(*findings, strict=True))
    columns = {
        f"{name}_{side}": items[name][at].tolist() for name in ("id", "text") for side, at in (("a", a), ("b", b))
    }
    pairs = pd.DataFrame(columns).assign(label="duplicate", score=0.5, reason="alike")
    decisions = find_decisions(reviewed_rows(folder / "pairs.csv"), items, task)
    still_open = pairs[decisions.labels_at(a, b) == ""]
    write_for_review(still_open, folder / "pairs.csv")
    return still_open["id_a"].tolist()


@pytest.fixture
def tracker(cases, read):
    def load(name="tracker.csv"):
        reports = read(cases / name)
        return pd.DataFrame({"id": reports["key"], "text": reports["summary"] + "\n" + reports["description"]})

    return load


@pytest.fixture
def type_in(tmp_path, read):
    """Type in the rows with the given `id_a`, and save."""

    def save(column="reviewed_label", start=None, **cells):
        sheet = read(tmp_path / "pairs.csv") if start is None else start.copy()
        for id_a, text in cells.items():
            sheet.loc[sheet["id_a"] == id_a, column] = text
        sheet.to_csv(tmp_path / "pairs.csv", index=False)

    return save


def kept(folder):
    return [file.read_bytes() for file in folder.glob(".pairsift-kept/*")]


@pytest.mark.parametrize("scanned_here_before", [True, False])
@pytest.mark.parametrize(
    ("case", "reports"),
    [
        ("pairs_header_sorted.csv", "tracker.csv"),
        ("pairs_two_blank_columns.csv", "tracker.csv"),
        ("pairs_cp1252.csv", "tracker_arrow.csv"),
        ("pairs_marked.xlsx", "tracker.csv"),
    ],
)
def test_three_marks_are_kept(tmp_path, cases, tracker, read, case, reports, scanned_here_before):
    if scanned_here_before:
        assert len(scan(tmp_path, tracker(reports))) == 3
    shutil.copy(cases / case, (tmp_path / "pairs").with_suffix((cases / case).suffix))
    for _ in range(2):
        assert scan(tmp_path, tracker(reports)) == []
        sheet = read(tmp_path / "pairs.csv")
        assert list(sheet) == ["id_a", "id_b", "text_a", "text_b", "label", "score", "reason", "reviewed_label"]
        assert sheet["id_a"].tolist() == ["WEB-4", "WEB-5", "WEB-6"]
        assert sheet["reviewed_label"].tolist() == ["duplicate"] * 3


def test_typing_over_label_is_kept_and_settles_nothing(tmp_path, cases, tracker, warnings):
    scan(tmp_path, tracker())
    shutil.copy(cases / "pairs_label_edited.csv", tmp_path / "pairs.csv")
    assert len(scan(tmp_path, tracker())) == 3
    assert kept(tmp_path) == [(cases / "pairs_label_edited.csv").read_bytes()]
    assert "`label` was changed in 3 rows" in warnings[0]
    assert str(next(tmp_path.glob(".pairsift-kept/*"))) in warnings[1]


@pytest.mark.parametrize(("column", "is_quiet"), [("reviewed_label", True), ("note", True), ("reason", False)])
def test_a_rerun_warns_only_of_what_it_has_not_taken_in(tmp_path, read, type_in, warnings, column, is_quiet):
    scan(tmp_path, PLAIN)
    type_in(column, start=read(tmp_path / "pairs.csv").assign(score="0,50"), R3="duplicate")
    saved = (tmp_path / "pairs.csv").read_bytes()
    scan(tmp_path, PLAIN)
    assert kept(tmp_path) == [saved]
    assert (warnings == []) == is_quiet


def test_a_file_without_a_receipt_is_not_said_to_have_changed(tmp_path, warnings):
    (tmp_path / ".pairsift").mkdir()
    for _ in range(2):
        (tmp_path / "clusters.csv").write_text("from before")
        write_csv(pd.DataFrame({"cluster": [1]}), tmp_path / "clusters.csv")
    assert "no record of writing clusters.csv" in warnings[0]
    assert "clusters.csv has changed since" in warnings[1]


def test_an_outcome_column_is_the_users_own(tmp_path, cases, tracker, read):
    scan(tmp_path, tracker())
    shutil.copy(cases / "pairs_outcome_column.csv", tmp_path / "pairs.csv")
    for _ in range(2):
        assert len(scan(tmp_path, tracker())) == 3
        assert read(tmp_path / "pairs.csv")["Outcome"].tolist() == ["ask QA"] * 3


def test_notes_in_clusters_are_kept(tmp_path, cases, read):
    clusters = read(cases / "clusters_with_notes.csv").drop(columns="owner")
    write_csv(clusters, tmp_path / "clusters.csv")
    shutil.copy(cases / "clusters_with_notes.csv", tmp_path / "clusters.csv")
    write_csv(clusters, tmp_path / "clusters.csv")
    assert kept(tmp_path) == [(cases / "clusters_with_notes.csv").read_bytes()]


def test_unknown_marks_are_kept_and_named_and_settle_nothing(tmp_path, cases, tracker, read, warnings):
    scan(tmp_path, tracker())
    shutil.copy(cases / "pairs_typo.csv", tmp_path / "pairs.csv")
    assert len(scan(tmp_path, tracker())) == 3
    assert read(tmp_path / "pairs.csv")["reviewed_label"].tolist() == ["?", "dupliacte", "ask QA"]
    assert '"?", "dupliacte", "ask QA"' in warnings[0]


@pytest.mark.parametrize(
    ("typed", "settles"),
    [("YES", True), (" Not a duplicate ", True), ("0", True), ("dup?", False), ("conflict", False)],
)
def test_only_a_sure_label_of_the_task_settles(tmp_path, type_in, typed, settles):
    scan(tmp_path, PLAIN)
    type_in(R3=typed)
    assert ("R3" not in scan(tmp_path, PLAIN)) == settles


def test_marks_outlive_deleted_rows_columns_and_sheets(tmp_path, type_in, read):
    scan(tmp_path, PLAIN)
    type_in(R3="yes", R4="no")
    type_in("note", R3="ask pat@example.com")
    scan(tmp_path, PLAIN)
    whole = (tmp_path / "pairs.csv").read_bytes()
    read(tmp_path / "pairs.csv").drop(columns="note")[:2].to_csv(tmp_path / "pairs.csv", index=False)
    assert scan(tmp_path, PLAIN) == ["R5"]
    (tmp_path / "pairs.csv").unlink()
    assert scan(tmp_path, PLAIN) == ["R5"]
    (tmp_path / ".pairsift" / "pairs.marks.jsonl").unlink()
    assert scan(tmp_path, PLAIN) == ["R5"]
    assert (tmp_path / "pairs.csv").read_bytes() == whole
    assert b"ask pat@example.com" in whole


@pytest.mark.parametrize("row", ["R3", "R5"])
@pytest.mark.parametrize("cleared", ["", "unmark"])
def test_a_mark_can_be_changed_and_cleared(tmp_path, type_in, row, cleared):
    scan(tmp_path, PLAIN)
    for typed in ("yes", "no", "yes", cleared):
        type_in(**{row: typed})
        still_open = scan(tmp_path, PLAIN)
    assert still_open == ["R3", "R4", "R5"]
    assert [entry.label for entry in Review(tmp_path / "pairs.csv").store.history()] == ["yes", "no", "yes", ""]


@pytest.mark.parametrize(("first", "second"), [("R3", "R4"), ("R5", "R3")])
def test_an_old_copy_adds_its_marks_and_removes_none(tmp_path, type_in, read, warnings, first, second):
    scan(tmp_path, PLAIN)
    old = read(tmp_path / "pairs.csv")
    type_in(**{first: "yes"})
    scan(tmp_path, PLAIN)
    type_in(start=old, **{second: "no"})
    assert len(scan(tmp_path, PLAIN)) == 1
    assert any("old copy" in message for message in warnings)
    type_in(start=old)
    assert len(scan(tmp_path, PLAIN)) == 1


def test_an_old_copy_does_not_bring_back_a_replaced_mark(tmp_path, type_in):
    scan(tmp_path, PLAIN)
    type_in(R3="yes")
    scan(tmp_path, PLAIN)
    old = (tmp_path / "pairs.csv").read_bytes()
    type_in(R3="no")
    scan(tmp_path, PLAIN)
    (tmp_path / "pairs.csv").write_bytes(old)
    assert reviewed_rows(tmp_path / "pairs.csv")["reviewed_label"].tolist() == ["no"]


def test_a_workbook_that_stays_in_the_folder_does_not_undo_later_marks(tmp_path, cases, tracker):
    scan(tmp_path, tracker())
    shutil.copy(cases / "pairs_marked.xlsx", tmp_path / "pairs.xlsx")
    scan(tmp_path, tracker())
    review = Review(tmp_path / "pairs.csv")
    review.mark(review.entries()[0].row, {"reviewed_label": ""}, "page")
    assert scan(tmp_path, tracker()) == scan(tmp_path, tracker()) == ["WEB-4"]


def test_a_mark_made_elsewhere_survives_saving_the_open_sheet(tmp_path, type_in, read):
    scan(tmp_path, PLAIN)
    open_in_excel = read(tmp_path / "pairs.csv")
    review = Review(tmp_path / "pairs.csv")
    review.mark(review.findings()[0], {"reviewed_label": "yes", "note": "seen"}, "page")
    review.write()
    type_in(start=open_in_excel, R4="no")
    assert scan(tmp_path, PLAIN) == ["R5"]
    assert read(tmp_path / "pairs.csv")["note"].tolist() == ["", "seen", ""]


@pytest.mark.parametrize("seed", range(12))
def test_no_way_of_saving_loses_a_mark(tmp_path, read, seed):
    chance = random.Random(seed)
    starts = ["=SUM(A1) is", "- “Größe” ≤ 5 µs", "Mail a@example.com 🙂", "Łódź → 東京", "Long" + " tale" * 60, "@x;y"]
    items = pd.DataFrame({"id": ["007", "1.10", "3", "004", "5.50", "6"], "text": [f"{s}\nline" for s in starts]})
    scan(tmp_path, items)
    sheet = read(tmp_path / "pairs.csv").assign(reviewed_label=["yes", "no", "dup"]).sample(frac=1, random_state=seed)
    sheet[["id_a", "id_b"]] = sheet[["id_a", "id_b"]].map(lambda cell: f"{float(cell):g}")
    sheet[["text_a", "text_b"]] = sheet[["text_a", "text_b"]].map(lambda cell: cell[:255])
    lines = sheet.to_numpy().tolist()
    lines.insert(chance.randrange(4), [name.upper() for name in sheet])
    text = pd.DataFrame(lines).to_csv(index=False, header=False, sep=chance.choice(",;\t"))
    saved = text.encode(["cp1252", "utf-16", "utf-8-sig", "ascii"][seed % 4], "replace")
    for folder in (tmp_path, tmp_path / "elsewhere"):
        folder.mkdir(exist_ok=True)
        (folder / "pairs.csv").write_bytes(saved)
        assert scan(folder, items) == scan(folder, items) == []
        assert sorted(read(folder / "pairs.csv")["reviewed_label"]) == ["dup", "no", "yes"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("≤ 5 s", "≥ 5 s"),
        ("5 s", "5 µs"),
        ("应关闭", "不应关闭"),
        ("to a@example.com", "to b@example.com"),
        ("5", "50"),
    ],
)
def test_editing_a_text_reopens_its_pair_here_and_in_a_copy(tmp_path, type_in, before, after):
    scan(tmp_path, [f"Close {before}", *PLAIN[1:]])
    type_in(R3="no")
    for name in ("same", "edited"):
        (tmp_path / name).mkdir()
        shutil.copy(tmp_path / "pairs.csv", tmp_path / name)
    assert "R3" not in scan(tmp_path / "same", [f"Close {before}", *PLAIN[1:]])
    for folder in (tmp_path, tmp_path / "edited"):
        assert "R3" in scan(folder, [f"Close {after}", *PLAIN[1:]])


@pytest.mark.parametrize("secret", ["Alert {}@example.com.", "Use password={}1234 here."])
def test_pairs_that_differ_only_in_a_secret_are_marked_apart(tmp_path, type_in, secret):
    texts = [secret.format(name) for name in ("ann", "bob", "cyd")]
    findings = [(1, 0), (2, 0)]
    scan(tmp_path, texts, findings=findings)
    type_in(R2="no")
    (tmp_path / "copy").mkdir()
    shutil.copy(tmp_path / "pairs.csv", tmp_path / "copy")
    assert scan(tmp_path, texts, findings=findings) == scan(tmp_path / "copy", texts, findings=findings) == ["R1"]
    assert not any(b"cyd" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_an_unmasked_sheet_of_the_first_release_is_taken_in(tmp_path, read):
    texts = ["Alert ann@example.com.", "Alert bob@example.com."]
    (tmp_path / ".pairsift").mkdir()
    (tmp_path / "pairs.csv").write_bytes(
        b"id_a,id_b,text_a,text_b,label,score,reason,reviewed_label,who\r\n"
        b'R1,R0,Alert bob@example.com.,Alert ann@example.com.,conflict,0.9,"wording: bob against ann",no,Pat\r\n'
        b"R8,R9,'- Gone since.,Also gone.,conflict,0.8,,Conflict,\r\n"
    )
    assert scan(tmp_path, texts, "conflicts", [(1, 0)]) == scan(tmp_path, texts, "conflicts", [(1, 0)]) == []
    sheet = read(tmp_path / "pairs.csv")
    assert sheet[["reviewed_label", "who"]].to_numpy().tolist() == [["no", "Pat"], ["Conflict", ""]]
    assert sheet["text_a"][1] == "'- Gone since."
    assert "bob" not in sheet.to_csv()


def test_an_open_row_with_a_note_shows_its_present_ids(tmp_path, type_in, read):
    scan(tmp_path, PLAIN)
    type_in(R3="?")
    renumbered = pd.DataFrame({"id": list("abcdef"), "text": PLAIN})
    scan(tmp_path, renumbered)
    assert read(tmp_path / "pairs.csv")[["id_a", "reviewed_label"]].to_numpy().tolist() == [
        ["e", ""],
        ["f", ""],
        ["d", "?"],
    ]
    type_in(d="yes")
    assert scan(tmp_path, renumbered) == ["e", "f"]
    assert read(tmp_path / "pairs.csv")["reviewed_label"].tolist() == ["", "", "yes"]


def test_reading_a_loose_copy_writes_nothing(tmp_path, cases):
    shutil.copy(cases / "pairs_typo.csv", tmp_path / "mine.csv")
    assert len(reviewed_rows(tmp_path / "mine.csv")) == 3
    assert [file.name for file in tmp_path.iterdir()] == ["mine.csv"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("pairs.csv", "my,own\n1,2\n", "needs the columns"),
        ("pairs.csv", 'text_a,text_b,reviewed_label\na,"b', "cut short"),
        ("pairs.xlsx", "no workbook", "cannot be read"),
    ],
)
def test_an_unreadable_sheet_is_named_and_left_alone(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(PairsiftError, match=message):
        scan(tmp_path, PLAIN)
    assert (tmp_path / name).read_text() == content


def test_two_reviewers_rows_in_one_sheet_settle_only_what_they_agree_on(tmp_path, read):
    scan(tmp_path, PLAIN)
    sheet = read(tmp_path / "pairs.csv")
    first = sheet.assign(reviewed_label=["no", "no", ""], who=["Ann", "Ann", ""])
    second = sheet.assign(reviewed_label=["duplicate", "No", "yes"], who="Bob")
    pd.concat([first, second]).to_csv(tmp_path / "pairs.csv", index=False)
    assert scan(tmp_path, PLAIN) == scan(tmp_path, PLAIN) == ["R3"]
    assert read(tmp_path / "pairs.csv")[["reviewed_label", "who"]].to_numpy().tolist() == [
        ["no or duplicate?", "Ann; Bob"],
        ["No", "Ann; Bob"],
        ["yes", "Bob"],
    ]


def test_a_pair_whose_text_was_typed_in_has_a_row_left_to_mark(tmp_path, type_in, read):
    texts = [text.replace("gate", "café gate") for text in PLAIN]
    scan(tmp_path, texts)
    type_in(R3="yes")
    type_in("text_a", R3=texts[3] + " <- see this")
    assert "R3" in scan(tmp_path, texts)
    sheet = read(tmp_path / "pairs.csv")
    assert sheet.loc[sheet["id_a"] == "R3", "reviewed_label"].tolist() == ["", "yes"]


@pytest.mark.parametrize("name", ["pairs (1).csv", "Copy of pairs.csv", "pairs_reviewed.xlsx"])
def test_marks_in_a_copy_under_another_name_are_pointed_out(tmp_path, read, type_in, warnings, name):
    scan(tmp_path, PLAIN)
    marked = read(tmp_path / "pairs.csv").assign(reviewed_label=["yes", "", ""])
    save = marked.to_csv if name.endswith(".csv") else marked.to_excel
    save(tmp_path / name, index=False)
    (tmp_path / "pairs of mine.xlsx").write_text("no workbook")
    scan(tmp_path, PLAIN)
    assert [message.partition(" has marks")[0] for message in warnings] == [name]
    type_in(R3="no")
    scan(tmp_path, PLAIN)
    assert len(warnings) == 1


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("new_mark", ["", "no", "yes"])
def test_a_mark_does_not_pass_to_a_row_that_differs_only_in_a_password(tmp_path, type_in, read, new_mark, step):
    before, after = ([f"Use password={password} here.", *PLAIN[1:]] for password in ("old1234", "new1234"))
    scan(tmp_path, before)
    type_in(R3="yes")
    assert "R3" in scan(tmp_path, after)
    sheet = read(tmp_path / "pairs.csv")
    sheet.loc[0, "reviewed_label"] = new_mark
    type_in(start=sheet[::step], R4="no")
    assert scan(tmp_path, after) == (["R5"] if new_mark else ["R3", "R5"])
    marks = reviewed_rows(tmp_path / "pairs.csv")
    old_items = pd.DataFrame({"text": before})
    assert find_decisions(marks, old_items, "duplicates").confirmed("duplicate").to_numpy().tolist() == [[3, 0]]
