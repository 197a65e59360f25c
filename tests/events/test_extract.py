import subprocess
import sys

import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.events.extract import extract
from pairsift.events.models import BUNDLED_EVENTS, chosen_classifier
from pairsift.events.options import EventOptions
from pairsift.models.storage import BUNDLED

TEXTS = [
    "When I rename a playlist, the screen turns grey.",
    "I love the new logo, and the colours are lovely.",
    "Lovely colours. The weather widget never loads.",
    "After the company was sold, the maps stopped loading.",
    "The export fails whenever I pick a large folder.",
    "",
]
TAGGER, CASPAR = EventOptions(), EventOptions(rules="caspar")
both_methods = pytest.mark.parametrize("options", [TAGGER, CASPAR], ids=["tagger", "caspar"])


def reviews(texts):
    return pd.DataFrame({"review_id": [f"r{n}" for n in range(len(texts))], "text": texts}).assign(
        app="Notes", version="1.0", date=pd.Timestamp("2025-03-01")
    )


def pairs_of(text, options=TAGGER):
    return extract(reviews([text]), options).pairs[["action", "problem"]].to_numpy().tolist()


@both_methods
def test_pairs_problems_and_funnel(options):
    found = extract(reviews([TEXTS[0], *TEXTS[2:]]), options, all_problems=True)
    assert found.pairs["action"].str.removeprefix("I ").tolist() == ["rename a playlist", "pick a large folder"]
    assert found.pairs.drop(columns=["app", "version", "date", "action", "score"]).to_numpy().tolist() == [
        ["r0", "the screen turns grey", 0, 26, 47, True],
        ["r3", "The export fails", 3, 0, 16, True],
    ]
    assert found.problems["review_id"].tolist() == ["r1", "r2"]
    assert found.problems["problem"].str.contains("widget never loads|maps stopped loading").all()
    assert (found.funnel["reviews"], found.funnel["with_pair"], found.funnel["with_problem_only"]) == (5, 2, 2)


@pytest.mark.parametrize(
    ("text", "action", "problem"),
    [
        ("Crashes whenever you try to watch a trailer", "watch a trailer", "Crashes"),
        ("when you attempt to log on it refuses to complete", "log on", "refuses to complete"),
        ("I tapped the share button. The whole screen went black.", "share button", "screen went black"),
        ("It freezes during checkout", "checkout", "freezes"),
    ],
)
def test_the_tagger_needs_no_clause_or_key_phrase(text, action, problem):
    [(found_action, found_problem)] = pairs_of(text)
    assert action in found_action and problem in found_problem


def test_each_action_gets_its_own_problem():
    text = "It logs me out when I open the settings. Also, if I rotate my phone the video restarts."
    pairs = extract(reviews([text]), EventOptions(action_confidence=0.1)).pairs[["action", "problem"]]
    assert pairs.to_numpy().tolist() == [
        ["I open the settings", "It logs me out"],
        ["I rotate my phone", "the video restarts"],
    ]


def test_a_story_at_the_end_of_a_long_review_is_found():
    text = "I have used this app for years, and I like the colours very much. " * 40 + TEXTS[0]
    [(action, problem)] = pairs_of(text)
    assert "rename a playlist" in action and "screen turns grey" in problem


def test_praise_has_no_problem():
    praise = [
        TEXTS[1],
        "Superb, thank you",
        "When I add a recipe, the shopping list is ready at once. So handy, I love it!",
    ]
    found = extract(reviews(praise), TAGGER)
    assert found.pairs.empty and found.problems.empty


def test_tagging_imports_neither_torch_nor_spacy(tmp_path, monkeypatch):
    pairs_of(TEXTS[0])  # the network is converted on its first use
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path))
    script = (
        "import sys, pandas; from pairsift.events.extract import *;"
        f"reviews = pandas.DataFrame({{'text': [{TEXTS[0]!r}]}} | dict.fromkeys(REVIEW_COLUMNS, ''));"
        "print(len(extract(reviews, EventOptions()).pairs), *{'torch', 'spacy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1"]


def test_all_problems_makes_caspar_look_further_and_changes_no_pair():
    some, every = (extract(reviews(TEXTS), CASPAR, flag) for flag in (False, True))
    pd.testing.assert_frame_equal(some.pairs, every.pairs)
    assert set(every.problems["problem"]) - set(some.problems["problem"]) == {"The weather widget never loads"}


@both_methods
def test_a_review_does_not_depend_on_the_others(options, tmp_path, monkeypatch):
    together = extract(reviews(TEXTS).iloc[::-1], options).pairs
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path))
    alone = extract(reviews(TEXTS).iloc[[4]], options).pairs
    pd.testing.assert_frame_equal(together.head(1).drop(columns="row"), alone.drop(columns="row"))


@both_methods
@pytest.mark.parametrize("texts", [[], ["", "👍", "?!", "\u200b"]])
def test_nothing_to_find(texts, options):
    found = extract(reviews(texts), options, all_problems=True)
    assert found.pairs.empty and found.problems.empty
    assert found.funnel["reviews"] == len(texts)


@pytest.mark.parametrize("rules", ["extended", "caspar"])
def test_an_unsure_action_leaves_its_problem_alone(rules):
    found = extract(reviews(TEXTS), EventOptions(rules=rules, action_confidence=1))
    assert found.pairs.empty
    assert "the screen turns grey" in set(found.problems["problem"])


def test_a_users_labels_move_the_boundary(tmp_path):
    lists = ["playlist", "folder", "list", "file", "album", "note", "group", "photo"]
    own = pd.DataFrame({"text": [f"I rename a {name}" for name in lists] * 12, "label": "neither"})
    pd.concat([own, pd.read_csv(BUNDLED_EVENTS).sample(96, random_state=0)]).to_csv(tmp_path / "own.csv", index=False)
    options = EventOptions(labels_file=str(tmp_path / "own.csv"))
    phrases = ["I rename a song", "the app crashes"]
    assert chosen_classifier(TAGGER).classes(phrases) == ["action", "problem"]
    assert chosen_classifier(options).classes(phrases) == ["neither", "problem"]
    assert extract(reviews(TEXTS), TAGGER).pairs["review_id"].tolist() == ["r0", "r4"]
    assert extract(reviews(TEXTS), options).pairs["review_id"].tolist() == ["r4"]


def test_labels_need_every_class(tmp_path):
    (tmp_path / "labels.csv").write_text("text,label\nI tap it,action\nit dies,problem\n")
    with pytest.raises(PairsiftError, match=r"labels\.csv.*'neither'"):
        extract(reviews(TEXTS), EventOptions(labels_file=str(tmp_path / "labels.csv")))


def test_caspar_refuses_a_tagger():
    with pytest.raises(PairsiftError, match="is a tagger"):
        extract(reviews(TEXTS), EventOptions(rules="caspar", model=str(BUNDLED / "tagger")))
