import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.events.classifier import BUNDLED_EVENTS, event_classifier
from pairsift.events.extract import extract
from pairsift.events.options import EventOptions

TEXTS = [
    "When I rename a playlist, the screen turns grey and nothing responds.",
    "I loved this app before they changed the logo.",
    "Lovely colours. The weather widget never loads.",
    "After the company was sold, the maps stopped loading.",
    "The export fails whenever I pick a large folder.",
    "",
]


def reviews(texts):
    return pd.DataFrame({"review_id": [f"r{n}" for n in range(len(texts))], "text": texts}).assign(
        app="Notes", version="1.0", date=pd.Timestamp("2025-03-01")
    )


def test_pairs_problems_and_funnel():
    found = extract(reviews(TEXTS), EventOptions())
    assert found.pairs[["row", "problem_start", "problem_end", "main"]].to_numpy().tolist() == [
        [0, 26, 47, True],
        [4, 0, 16, True],
    ]
    assert found.pairs[["review_id", "action", "problem"]].to_numpy().tolist() == [
        ["r0", "I rename a playlist", "the screen turns grey"],
        ["r4", "I pick a large folder", "The export fails"],
    ]
    assert found.problems.set_index("review_id")["problem"]["r3"] == "the maps stopped loading"
    assert "r2" not in set(found.problems["review_id"])
    assert (found.funnel["reviews"], found.funnel["with_key_phrase"], found.funnel["with_pair"]) == (6, 4, 2)


def test_all_problems_looks_further_and_changes_no_pair():
    some, every = (extract(reviews(TEXTS), EventOptions(), flag) for flag in (False, True))
    pd.testing.assert_frame_equal(some.pairs, every.pairs)
    assert set(every.problems["problem"]) - set(some.problems["problem"]) == {"The weather widget never loads"}


def test_a_review_does_not_depend_on_the_others():
    together = extract(reviews(TEXTS).iloc[::-1], EventOptions()).pairs
    alone = extract(reviews(TEXTS).iloc[[4]], EventOptions()).pairs
    pd.testing.assert_frame_equal(together.head(1).drop(columns="row"), alone.drop(columns="row"))


@pytest.mark.parametrize("texts", [[], ["", "👍", "?!", "when"]])
def test_nothing_to_find(texts):
    found = extract(reviews(texts), EventOptions(), all_problems=True)
    assert found.pairs.empty and found.problems.empty
    assert found.funnel["reviews"] == len(texts)


def test_confidence_filters_pairs():
    assert extract(reviews(TEXTS), EventOptions(action_confidence=1)).pairs.empty


def test_a_users_labels_move_the_boundary(tmp_path):
    places = ["bank", "office", "gym", "station", "market", "airport", "school", "clinic"]
    own = pd.DataFrame({"text": [f"I arrive at the {place}" for place in places] * 12, "label": "action"})
    pd.concat([own, pd.read_csv(BUNDLED_EVENTS).sample(96, random_state=0)]).to_csv(
        tmp_path / "labels.csv", index=False
    )
    phrases = ["I arrived at the airport", "the app crashes"]
    before = event_classifier(EventOptions()).probabilities(phrases)
    after = event_classifier(EventOptions(labels_file=str(tmp_path / "labels.csv"))).probabilities(phrases)
    assert before.idxmax(axis=1).tolist() == ["neither", "problem"]
    assert after.idxmax(axis=1).tolist() == ["action", "problem"]


def test_labels_need_every_class(tmp_path):
    (tmp_path / "labels.csv").write_text("text,label\nI tap it,action\nit dies,problem\n")
    with pytest.raises(PairsiftError, match=r"labels\.csv.*'neither'"):
        extract(reviews(TEXTS), EventOptions(labels_file=str(tmp_path / "labels.csv")))
