import json

import pandas as pd
import torch
import transformers

import pairsift
from pairsift.encoders.checkpoints import ENCODER, checkpoint_folder
from pairsift.models.problem_encoder import in_context
from pairsift.models.problem_examples import spans
from pairsift.models.problem_options import ProblemEncoderOptions
from pairsift.models.storage import save_model
from pairsift.pipelines.train_problems import nodes
from pairsift.readers.review_corpus import read_review_corpus


def test_a_problem_is_marked_among_its_neighbouring_words():
    review = " ".join(f"w{number}" for number in range(30))
    start = review.index("w12")
    assert (
        in_context(review, start, start + 7) == "w4 w5 w6 w7 w8 w9 w10 w11 [ w12 w13 ] w14 w15 w16 w17 w18 w19 w20 w21"
    )


def test_an_encoder_is_trained_on_whole_apps_saved_and_measured_on_others(root, tmp_path, monkeypatch):
    monkeypatch.setattr("pairsift.encoders.runtime.resources_dir", lambda: tmp_path / "resources")
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint_folder(ENCODER))
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(**shape)).save_pretrained(tmp_path / "tiny")
    tokenizer.save_pretrained(tmp_path / "tiny")
    written = pd.read_csv(root / "corpus/stories/written.csv", dtype=str)
    written[written.app.isin(["vpn", "maps"])].to_csv(tmp_path / "written.csv", index=False)
    tiny = {"checkpoint": str(tmp_path / "tiny"), "adapter_rank": 2, "epochs": 1}
    options = ProblemEncoderOptions(teacher=tiny, english=tiny, multilingual=tiny)

    training, unseen = nodes.set_apps_aside(read_review_corpus([tmp_path], pd.DataFrame()), options, seed=0)
    trained = nodes.fit_encoder_of_problems(training, training.query("language == 'en'").head(9), options, seed=0)
    save_model(trained, tmp_path / "model")
    saved = pairsift.load(tmp_path / "model")
    metrics, _ = nodes.measure_groups_of_unseen_apps(trained, unseen, options, None)

    assert {*training.app} | {*unseen.app} == {"vpn", "maps"} and not {*training.app} & {*unseen.app}
    assert set(saved.names) == set(training.name) - {"vague", "none"}
    is_english = (unseen.language == "en").to_numpy()
    assert (saved.vectors(unseen.text.tolist(), is_english) == trained.vectors(unseen.text.tolist(), is_english)).all()
    assert 0 <= json.loads(json.dumps(metrics))["written_actions"] <= 1


def test_unlabelled_reviews_come_only_from_the_apps_that_are_trained_on():
    labelled = pd.DataFrame({"app": ["Notes", "Maps"], "written": [False, True]})
    texts = ["When I open a note,  the app crashes.", "Lovely, thank you!", "The map freezes.", "No sound at all."]
    public = pd.DataFrame({"review_id": range(4), "app": ["Notes", "Notes", "Maps", "Radio"], "text": texts})

    rows = nodes.tag_unlabelled_reviews(labelled, public, ProblemEncoderOptions(), seed=0)

    assert sorted(rows["review_id"]) == ["0", "1"] and rows["main"].all()
    assert spans(rows, "action").tolist() == ["I open a note"]
    assert spans(rows, "problem").str.endswith("app crashes").tolist() == [True]


def test_changing_one_setting_of_a_network_keeps_its_others():
    default = ProblemEncoderOptions().english
    assert ProblemEncoderOptions(english={"epochs": 1}).english == default.model_copy(update={"epochs": 1})
