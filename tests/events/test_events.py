import pandas as pd
import pytest

from pairsift.events import parsing
from pairsift.events.clauses import find_events
from pairsift.events.ordering import ordered_pairs
from pairsift.events.passages import LONGEST_SENTENCE, is_informative, key_passages, other_clauses, sentences


def order(text, rules):
    return [
        pair
        for tokens in parsing.parse(key_passages(text, rules))
        for pair in ordered_pairs(find_events(tokens, rules), rules)
    ]


@pytest.mark.parametrize("rules", ["caspar", "extended"])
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
def test_key_phrases_give_the_order(text, rules):
    assert [(a.lower(), b.lower()) for a, b in order(text, rules)] == [("i open the map", "the app freezes")]


@pytest.mark.parametrize(
    "text",
    [
        "Once I open the map, the app freezes.",
        "If I open the map, the app freezes.",
        "everytime I open the map, the app freezes",
        "I open the map and the app freezes.",
    ],
)
def test_only_the_extended_rules_read_other_links(text):
    assert order(text, "extended") == [("I open the map", "the app freezes")]
    assert order(text, "caspar") == []


def test_caspar_puts_a_gerund_before_its_when_clause():
    assert order("I was reading a page when the app closed.", "caspar") == [("I was reading a page", "the app closed")]


def test_a_story_that_was_interrupted_keeps_its_order():
    assert ("I was reading a page", "the app closed") in order("I was reading a page when the app closed.", "extended")


@pytest.mark.parametrize(
    "text",
    [
        "Why does the app freeze when I open the map?",
        "I reinstalled the app and it still freezes.",
        "I tried restarting the phone but the map is blank.",
        "It freezes even after I restart my phone.",
        "After the update the app freezes.",
        "When I try again, the app freezes.",
    ],
)
def test_questions_remedies_nouns_and_empty_actions_give_no_pair(text):
    assert order(text, "extended") == []


def test_a_request_is_not_part_of_the_problem():
    assert order("When I open the map it freezes please fix", "extended")[0] == ("I open the map", "it freezes")


def test_only_sentences_with_a_cue_are_parsed():
    text = "Bad app. It dies when I zoom.Sound is gone, and I hate the icon\nWhy?"
    assert key_passages(text, "extended") == ["It dies when I zoom."]
    assert other_clauses(text, "extended") == ["Bad app", "Sound is gone", "I hate the icon"]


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
