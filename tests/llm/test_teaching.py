import pandas as pd
import pytest

import pairsift
from pairsift.augmentation import rewriting
from pairsift.core.errors import PairsiftError
from pairsift.readers.options import ReadOptions
from pairsift.readers.training import read_training
from pairsift.storage.spreadsheet import write_csv


def test_a_mark_overrules_a_verdict(tmp_path):
    texts = {"text_a": ["Mail jo@example.org.", "=1 is set."], "text_b": ["Mail nobody.", "Nothing is set."]}
    write_csv(pd.DataFrame(texts).assign(label="conflict", labelled_by_model="big"), tmp_path / "llm_labels.csv")
    marks = pd.DataFrame({"text_a": texts["text_b"], "text_b": texts["text_a"], "label": "conflict"})
    write_csv(marks.assign(reviewed_label=["neutral", ""]), tmp_path / "pairs.csv")
    pairs = read_training([tmp_path / "llm_labels.csv", tmp_path / "pairs.csv"], ReadOptions(), "conflicts").table
    assert dict(zip(pairs["text_a"], pairs["label"], strict=True)) == {
        "=1 is set.": "conflict",
        "Mail nobody.": "neutral",
    }


def rewordings(material):
    return [
        {"sentence": int(number), "paraphrases": [text, text.replace("5", "6"), f"Indeed {text.lower()}"]}
        for number, text in material["sentences"].items()
    ]


def test_paraphrases_pass_the_guards_and_secrets_stay_at_home(stand_in, monkeypatch):
    monkeypatch.setattr(rewriting, "same_meaning", lambda pairs, _: pairs)
    stand_in.answer = rewordings
    texts = ["The pump stops after 5 seconds.", "It fails. Write to jo@example.org about it."]
    variants = pairsift.augment(texts, "paraphrase", n=3, llm={"model": "big", "url": stand_in.url})
    assert variants == [["Indeed the pump stops after 5 seconds."], []]
    assert [list(stand_in.material(body)["sentences"].values()) for body in stand_in.bodies] == [texts[:1]]


def test_training_waits_for_a_batch_of_paraphrases(stand_in, quick_train, tmp_path):
    settings = {"llm.model": "big", "llm.batch": tmp_path / "batch", "folds": 1}
    settings |= {"augment.method": "paraphrase", "augment.guarded": False, "augment.copies": 3}
    with pytest.raises(PairsiftError, match=r"responses\.jsonl"):
        quick_train(**settings)
    stand_in.answer = rewordings
    stand_in.answer_batch(tmp_path / "batch")
    quick_train(**settings)
    pairs = pd.read_parquet(tmp_path / "out/stages/augmented_pairs.parquet")
    assert set(pairs["split"][pairs["text_a"].str.startswith("Indeed")]) == {"train"}


def test_two_duplicates_do_not_stop_training_on_conflicts(quick_train, requirement_pairs, tmp_path):
    surplus = requirement_pairs.index[requirement_pairs["label"] == "duplicate"][2:]
    requirement_pairs.drop(surplus).to_csv(tmp_path / "llm_labels.csv", index=False)
    quick_train(tmp_path / "llm_labels.csv")
    assert set(pd.read_parquet(tmp_path / "out/stages/augmented_pairs.parquet")["label"]) == {"conflict", "neutral"}
