import pandas as pd
import pytest

from pairsift.events import parsing
from pairsift.events.caspar import event_offsets
from pairsift.events.clauses import find_events
from pairsift.events.ordering import ordered_pairs
from pairsift.events.passages import LONGEST_SENTENCE, is_informative, key_passages, other_clauses, sentences


def order(text):
    return [pair for tokens in parsing.parse(key_passages(text)) for pair in ordered_pairs(find_events(tokens))]


@pytest.mark.parametrize(
    "text",
    [
        "When I open the map, the app freezes.",
        "The app freezes when I open the map.",
        "The app freezes after I open the map.",
        "The app freezes whenever I open the map!",
        "The app freezes every time I open the map.",
        "As soon as I open the map, the app freezes.",
        "While I open the map, the app freezes.",
        "I open the map before the app freezes.",
        "I open the map until the app freezes.",
        "I open the map, then the app freezes.",
        "Hello. I open the map. Then the app freezes.",
    ],
)
def test_key_phrases_give_the_order(text):
    assert [(a.lower(), b.lower()) for a, b in order(text)] == [("i open the map", "the app freezes")]


@pytest.mark.parametrize(
    "text",
    [
        "Once I open the map, the app freezes.",
        "I open the map and the app freezes.",
        "Why does the app freeze when I open the map?",
        "After the update the app freezes.",
    ],
)
def test_other_links_questions_and_nouns_give_no_pair(text):
    assert order(text) == []


def test_a_gerund_comes_before_its_when_clause():
    assert order("I was reading a page when the app closed.") == [("I was reading a page", "the app closed")]


def test_an_interrupted_event_is_located_with_its_interruption():
    text = "Sadly the app, when I zoom, freezes (again)."
    assert event_offsets("I zoom", text) == (20, 26)
    assert event_offsets("the app, , freezes", text) == (6, 35)


def test_only_sentences_with_a_cue_are_parsed():
    text = "Bad app. It dies when I zoom.Sound is gone, and I hate the icon\nWhy?"
    assert key_passages(text) == ["It dies when I zoom."]
    assert other_clauses(text) == ["Bad app", "Sound is gone", "I hate the icon"]


def test_an_endless_sentence_is_cut_between_words():
    words = [f"w{number}" for number in range(2000)]
    pieces = sentences(" ".join(words))
    assert " ".join(pieces).split() == words
    assert max(map(len, pieces)) <= LONGEST_SENTENCE + 1


def test_an_event_must_say_something():
    events = pd.Series(["it crashes", "crashes", "it doesn't", "I tried many times", "word " * 40])
    assert events.map(is_informative).tolist() == [True, False, False, False, False]


def test_each_distinct_sentence_is_parsed_once(tmp_path, monkeypatch):
    monkeypatch.setenv("PAIRSIFT_CACHE", str(tmp_path))
    seen, real = [], parsing._parse
    monkeypatch.setattr(parsing, "_parse", lambda batch: seen.extend(batch) or real(batch))
    first = list(parsing.parse(["It dies.", "I zoom.", "It dies."]))
    again = list(parsing.parse(["I zoom.", "It hangs."]))
    assert seen == ["It dies.", "I zoom.", "It hangs."]
    assert again[0] == first[1]
    assert [token.word for token in first[2]] == ["it", "dies", "."]
