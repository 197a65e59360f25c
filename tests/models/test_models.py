import json
import shutil
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import pairsift
from pairsift.core.errors import PairsiftError
from pairsift.core.pairs import distinct_texts
from pairsift.core.tasks import TASKS
from pairsift.encoders.checkpoints import ENCODER, INFERENCE, copy_checkpoint
from pairsift.features.links import labelled_links, link_features
from pairsift.models.baselines import TfidfCosine
from pairsift.models.classifier import fit_classifier, training_data
from pairsift.models.options import ModelName, ModelOptions
from pairsift.models.storage import save_model
from pairsift.sampling.groups import group_pairs
from pairsift.sampling.options import SplitOptions
from pairsift.sampling.splits import split_pairs

TASK = TASKS["conflicts"]
# From so few pairs, these cannot learn whether two texts are alike. The test of a planted rule is theirs.
CANNOT_COMPARE_TEXTS = ("bilstm", "tfidf_svm", "text_a_only", "text_b_only")
SHORT = {"epochs": 1, "negatives_per_positive": 1}
ADAPTED = {"checkpoint": ENCODER, "batch_size": 8, "learning_rate": 1e-3, "epochs": 2, "negatives_per_positive": None}
OPTIONS = ModelOptions(
    sift={"use_meaning": True, "use_links": True},
    towers={"checkpoint": ENCODER},
    bi_encoder={"epochs": 1},
    cross_encoder={**SHORT, "epochs": 2, "batch_size": 8, "both_orders": True},
    cascade={"screen": ADAPTED, "judge": ADAPTED},
    bilstm={"epochs": 2, "hidden": 16},
)


@pytest.fixture(scope="module")
def fold(requirement_pairs):
    pairs = group_pairs(requirement_pairs.assign(group="", source=""), TASK, SplitOptions())
    return split_pairs(pairs.assign(origin="original"), TASK, 3, SplitOptions(), 0)[0]


def fitted(name, fold):
    return fit_classifier(name, TASK, OPTIONS, training_data(fold, TASK, 0))[0]


@pytest.mark.parametrize("name", get_args(ModelName))
def test_each_model_survives_saving_and_scores_a_pair_alone_as_in_a_batch(name, fold, tmp_path):
    model, test = fitted(name, fold), fold[fold.split == "test"]
    scores = model.predict(test)
    assert list(scores) == ["label", "p_conflict", "p_duplicate", "p_neutral"]
    assert scores.iloc[:, 1:].sum(axis=1).to_numpy() == pytest.approx(1)
    if name not in CANNOT_COMPARE_TEXTS:
        assert roc_auc_score(test.label == "neutral", scores.p_neutral) > 0.8

    save_model(model, tmp_path / "model")
    assert {file.suffix for file in tmp_path.rglob("*.*")} - {".txt"} == {".json", ".safetensors"}
    loaded = pairsift.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.predict(test), scores, atol=2e-3)
    mirrored = pd.concat(loaded.predict([(row.text_b, row.text_a)]) for row in test[:5].itertuples())
    pd.testing.assert_frame_equal(mirrored.set_axis(test.index[:5]), loaded.predict(test)[:5], atol=1e-4)


def planted_rule(name, sides):
    """Test accuracy where a pair is related if the given sides name an animal."""
    animals, things = ["dog", "cat", "horse", "cow", "sheep"], ["table", "lamp", "car", "bridge", "spoon"]
    rng = np.random.default_rng(0)
    nouns = pd.DataFrame(rng.choice(animals + things, (600, 2)), columns=["text_a", "text_b"])
    related = nouns[sides].isin(animals).all(axis=1)
    texts = nouns.map(lambda noun: f"I saw the {noun} on day {rng.integers(30)}")
    rows = texts.assign(label=np.where(related, "related", "unrelated"), group=range(600), origin="original")
    rows["split"] = np.repeat(["train", "validation", "test"], [400, 100, 100])
    options = ModelOptions(bilstm={"epochs": 6, "hidden": 16, "learning_rate": 0.01})
    model, _ = fit_classifier(name, TASKS["stories"], options, training_data(rows, TASKS["stories"], 0))
    test = rows[rows.split == "test"]
    return (model.predict(test).label == test.label).mean()


@pytest.mark.parametrize("name", ["bilstm", "tfidf_svm"])
def test_a_rule_over_both_texts_is_learnt(name):
    assert planted_rule(name, ["text_a", "text_b"]) > 0.9


def test_a_one_sided_model_learns_its_own_side_only():
    assert min(planted_rule("text_a_only", ["text_a"]), planted_rule("text_b_only", ["text_b"])) > 0.9
    assert planted_rule("text_a_only", ["text_b"]) < 0.7


def test_the_same_seed_gives_the_same_network(fold):
    pd.testing.assert_frame_equal(fitted("bilstm", fold).predict(fold), fitted("bilstm", fold).predict(fold))


def test_sift_knows_its_training_list_and_takes_another_as_context(fold):
    model, test = fitted("sift", fold), fold[fold.split == "test"]
    pd.testing.assert_frame_equal(model.predict(test, distinct_texts(fold)), model.predict(test), atol=1e-4)
    pair = [("The pump shall stop after 3 minutes.", "The pump shall stop after 5 minutes.")]
    crowd = [f"The pump shall stop after {count} minutes." for count in range(30)]
    alone, lonely, crowded = (
        model.predict(pair, context) for context in (None, [*pair[0], "Tickets cost money."], crowd)
    )
    assert alone.label[0] == "conflict"
    assert lonely.p_neutral[0] < crowded.p_neutral[0]


def test_sift_trained_on_look_alikes_finds_unrelated_texts_neutral(fold):
    sameness = fitted("embedding_cosine", fold).scorer.similarity.cosines(fold, ["embedding"])[:, 0]
    # Here the closest pairs are the neutral ones, so the head learns that less alike means conflict.
    marked = fold.assign(label=np.where(sameness > 0.8, "neutral", "conflict"))[sameness > 0.6]
    assert set(fitted("sift", marked).predict(fold[sameness < 0.2]).label) == {"neutral"}


def test_sift_is_calibrated_on_faded_scores(fold):
    sameness = fitted("embedding_cosine", fold).scorer.similarity.cosines(fold, ["embedding"])[:, 0]
    marked = fold.assign(label=np.where(sameness > 0.8, "neutral", "conflict"))[sameness > 0.6]
    stranger = fold.iloc[[sameness.argmin()]].assign(label="neutral", split="validation")
    _, held_out = fit_classifier("sift", TASK, OPTIONS, training_data(pd.concat([marked, stranger]), TASK, 0))
    assert held_out.logits[held_out.rows.pair_id == stranger.pair_id.item()].argmax() == 1


def test_validation_rows_of_new_texts_are_scored_without_each_others_labels(fold):
    train = fold[fold.split == "train"]
    validation = fold[fold.split != "train"].assign(split="validation")
    validation[["text_a", "text_b"]] = "Note: " + validation[["text_a", "text_b"]]

    def validation_logits(labels):
        rows = pd.concat([train, validation.assign(label=labels)])
        _, held_out = fit_classifier("sift", TASK, ModelOptions(sift={"use_links": True}), training_data(rows, TASK, 0))
        return held_out.logits[len(train) :]

    assert validation_logits(validation.label.to_numpy()[::-1]) == pytest.approx(validation_logits(validation.label))


def test_a_head_equals_scikit_learns(fold):
    rows = fold[fold.label != "duplicate"]
    scorer = TfidfCosine(TASK, ["conflict", "neutral"], OPTIONS)
    scorer.fit(training_data(rows, TASK, 0))
    seen = rows[rows.split != "test"]
    cosine, neutral = scorer.similarity.cosines(seen, ["words"]), (seen.label == "neutral").to_numpy()
    centre = (cosine[neutral].mean() + cosine[~neutral].mean()) / 2
    spread = np.sqrt((((cosine[neutral] - centre) ** 2).mean() + ((cosine[~neutral] - centre) ** 2).mean()) / 2) + 1e-3
    theirs = (
        LogisticRegression(tol=1e-6)
        .fit((cosine - centre) / spread, neutral)
        .decision_function((cosine - centre) / spread)
    )
    assert np.diff(scorer.logits(seen, None))[:, 0] == pytest.approx(theirs, abs=0.01)


def test_links_follow_paths_and_never_a_pairs_own_label():
    def features(own_class):
        rows = pd.DataFrame({"text_a": list("acae"), "text_b": list("cbbf"), "origin": "original"})
        return link_features(rows[2:], labelled_links(rows, np.array([1, 0, own_class, 0])), 3)

    implied, linked = features(0)
    assert linked.tolist() == [True, False]
    assert np.expm1(implied[0, :6]) == pytest.approx([0, 1, 0, 0, 0, 0])  # one path: a duplicate, then a conflict
    assert features(1)[0] == pytest.approx(implied)


@pytest.mark.parametrize("pairs", [["ab"], [("a", "b", "c")], pd.DataFrame({"x": ["a"]}), [("a", None)]])
def test_predict_refuses_what_is_not_pairs(fold, pairs):
    with pytest.raises(PairsiftError, match="pair"):
        fitted("tfidf_cosine", fold).predict(pairs)


def test_predict_takes_nothing_and_empty_texts(fold):
    model = fitted("sift", fold)
    assert model.predict([]).empty
    assert model.predict([("", "The pump shall stop.")]).label[0] == "neutral"


def test_a_stored_model_of_format_1_still_gives_its_scores(tmp_path):
    """The fixture is `sift` trained on the bundled pairs, less the pretrained networks that it had copied."""
    stored = Path(__file__).parent / "format_1"
    shutil.unpack_archive(stored / "model.zip", tmp_path)
    copy_checkpoint(ENCODER, tmp_path / "encoder")
    copy_checkpoint(INFERENCE, tmp_path / "inference")
    expected = pd.DataFrame(json.loads((stored / "expected.json").read_text()))
    found = pairsift.load(tmp_path).predict(expected)
    pd.testing.assert_frame_equal(found, expected[found.columns], atol=0.02)


def test_rarer_duplicates_have_lower_odds(fold):
    rarer = OPTIONS.model_copy(update={"duplicate_rarity": 10})
    tables = [
        fit_classifier("tfidf_cosine", TASK, options, training_data(fold, TASK, 0))[0].predict(fold[:9])
        for options in (OPTIONS, rarer)
    ]
    usual, rare = ((table.p_duplicate / table.p_neutral).to_numpy() for table in tables)
    assert rare == pytest.approx(usual / 10)
