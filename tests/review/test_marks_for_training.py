"""Sheets as people save them, read as labels and as corrections for training."""

import shutil

import pandas as pd
import pytest

from pairsift.readers.options import ReadOptions
from pairsift.readers.pairs import read_pairs
from pairsift.review.marks import read_corrections, write_for_review


def test_masked_corrections_find_their_training_rows(tmp_path, read):
    pairs = pd.DataFrame({"text_a": ["Mail ann@example.com.", "Mail bob@example.com."], "text_b": "Send no mail."})
    write_for_review(
        pairs.assign(label="neutral", suggested_label="conflict", outcome="kept"), tmp_path / "flagged.csv"
    )
    read(tmp_path / "flagged.csv").assign(reviewed_label=["?", "conflict"]).to_csv(
        tmp_path / "flagged.csv", index=False
    )
    (tmp_path / "loose").mkdir()
    shutil.copy(tmp_path / "flagged.csv", tmp_path / "loose")
    for folder in (tmp_path, tmp_path / "loose"):
        corrections = read_corrections([folder / "flagged.csv"], pairs, "conflicts")
        assert corrections.to_numpy().tolist() == [["Mail bob@example.com.", "Send no mail.", "conflict"]]


@pytest.mark.parametrize("case", ["pairs_header_sorted.csv", "pairs_two_blank_columns.csv", "pairs_cp1252.csv"])
def test_training_reads_every_mark(cases, case):
    assert read_pairs([cases / case], ReadOptions(), "duplicates").table["label"].tolist() == ["duplicate"] * 3


def test_training_reads_a_long_sheet_whose_header_was_sorted_to_the_end(tmp_path):
    rows = [f"Text {number}.,Other.,{'?' if number == 0 else 'yes'}\n" for number in range(100)]
    (tmp_path / "pairs.csv").write_text("".join(rows) + "text_a,text_b,reviewed_label\n")
    assert len(read_pairs([tmp_path / "pairs.csv"], ReadOptions(), "duplicates").table) == 99


@pytest.mark.parametrize("marked", [0, 1])
def test_rows_without_ids_that_look_alike_are_told_apart_by_their_order(tmp_path, read, marked):
    texts = ["Use password=old1234 here.", "Use password=new1234 here."]
    pairs = pd.DataFrame({"text_a": texts, "text_b": "Sign in.", "label": "duplicate", "suggested_label": "neutral"})
    write_for_review(pairs, tmp_path / "flagged.csv")
    sheet = read(tmp_path / "flagged.csv")
    sheet.loc[marked, "reviewed_label"] = "neutral"
    sheet.to_csv(tmp_path / "flagged.csv", index=False)
    assert read_corrections([tmp_path / "flagged.csv"], pairs, "duplicates")["text_a"].tolist() == [texts[marked]]
