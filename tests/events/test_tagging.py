"""Decoding, windows and thresholds, with scores made by hand and no network."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from pairsift.encoders.tokens import TextFormat, TextTokenizer
from pairsift.encoders.words import split_into_words
from pairsift.events.agreement import agreement
from pairsift.events.options import EventOptions
from pairsift.events.tagging import OVERLAP, WINDOW, tagged_problems, windows
from pairsift.models.tagger_decoding import OUTPUTS, PLACES, TaggedProblem, WordScores, decode

HALF = EventOptions(action_confidence=0.5, problem_confidence=0.5)


def words_of(text, max_tokens=64):
    """Each letter is a token, so that most words have several."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[UNK]", "[CLS]", "[SEP]", "'", ".", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: id for id, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return split_into_words([text], TextTokenizer(tokenizer, TextFormat("", 512, False)), max_tokens)[0]


def test_words_know_their_first_token_and_sentence():
    words = words_of("I can’t 👍. Go")
    assert words.start.tolist() == [0, 0, 2, 8, 9, 11]
    assert words.first_token.tolist() == [0, 1, 2, 7, 8, 9]
    assert words.sentence.tolist() == [0, 0, 0, 0, 0, 1]
    assert words.covering(3, 9) == range(2, 4)
    assert words_of("I can’t 👍. Go", max_tokens=5).end.tolist() == [0, 1, 7]


def test_each_problem_gets_the_action_that_answers_it():
    text = "I pay . I zoom . it hangs and it charges twice"
    words = words_of(text)
    scores = WordScores.of(np.zeros((len(words.start), OUTPUTS)))
    problems, actions = [range(7, 9), range(10, 13)], [range(4, 6), range(1, 3)]
    scores.in_problem[:] = -9
    scores.main[11] = 9
    scores.in_action[:] = np.log(4)
    for story, (problem, action) in enumerate(zip(problems, actions, strict=True)):
        scores.in_problem[problem] = 3
        scores.query[problem, story] = scores.key[action, story] = 3
        scores.problem_bounds.first[problem[0]] = scores.problem_bounds.last[problem[-1]] = 5 + story
        scores.action_bounds.first[action[0]] = scores.action_bounds.last[action[-1]] = 5
    scores.problem_bounds.inside[9] = scores.action_bounds.inside[3] = -9

    tags = decode(words, scores, np.zeros((2, PLACES)))
    assert [(tag.action_in(text), tag.problem_in(text)) for tag in tags] == [
        ("I pay", "it charges twice"),
        ("I zoom", "it hangs"),
    ]
    p_chosen = 2 * np.exp(9) / (2 * np.exp(9) + 9)
    assert tags[1].p_action == pytest.approx(4 / 5 * p_chosen)
    assert tags[0].p_main > 0.99


def test_two_problems_that_ask_for_one_action_share_its_probability():
    text = "zoom hangs ugly"
    words = words_of(text)
    scores = WordScores.of(np.zeros((len(words.start), OUTPUTS)))
    scores.in_problem[:] = [-9, -9, 3, 2]
    scores.main[2] = scores.action[1] = scores.in_action[1] = 20
    scores.problem_bounds.inside[:] = scores.action_bounds.inside[:] = -9
    scores.outcome[2] = np.log(3)

    tags = decode(words, scores, np.zeros((2, PLACES)))
    assert [(tag.action_in(text), tag.problem_in(text)) for tag in tags] == [("zoom", "hangs"), ("zoom", "ugly")]
    assert [tag.p_action for tag in tags] == pytest.approx([3 / 4, 1 / 4])


@pytest.mark.parametrize("seed", range(30))
def test_any_scores_give_spans_that_do_not_overlap(seed):
    rng = np.random.default_rng(seed)
    text = " ".join(rng.choice(["a", "bc", "."], rng.integers(0, 20)))
    words = words_of(text)
    tags = decode(words, WordScores.of(4 * rng.normal(size=(len(words.start), OUTPUTS))), rng.normal(size=(2, PLACES)))
    assert bool(tags) == bool(text)
    assert all(first.problem_end <= second.problem_start for first, second in pairwise(sorted(tags)))
    for tag in tags:
        assert tag.problem_in(text) and 0 <= tag.p_action <= 1 + 1e-9
        assert tag.action_end <= tag.problem_start or tag.problem_end <= tag.action_start


@pytest.mark.parametrize("pieces", [["It fails. ", "I tap the big red button and wait. "], ["no ", "stops "], ["x"]])
def test_windows_cover_a_long_text_and_overlap(pieces):
    text = "".join(np.random.default_rng(0).choice(pieces, 2000)).strip()
    stretches = list(windows(text))
    assert (stretches[0][0], stretches[-1][1]) == (0, len(text))
    assert all(0 < end - start <= WINDOW for start, end in stretches)
    assert all(OVERLAP / 3 < end - start <= OVERLAP for (_, end), (start, _) in pairwise(stretches))


def test_a_lone_full_stop_does_not_take_the_overlap_away():
    text = f"{'word ' * 116}end. {'word ' * 50}".strip()
    (_, end), (start, _) = windows(text)
    assert end - start > OVERLAP / 3


class Finder:
    """Stands in for the tagger: it finds the given phrases, with the given probabilities."""

    def __init__(self, *stories, p_complaint=180 / 181):  # which is 0.9 at even odds
        self.stories, self.p_complaint = stories, p_complaint

    def tag(self, texts):
        return [[self.found(text, *story) for story in self.stories if story[2] in text] for text in texts]

    def found(self, text, action, p_action, problem, p_problem, p_main):
        at, action_at = text.find(problem), text.find(action)
        told = (action_at, action_at + len(action), p_action) if action_at >= 0 else (0, 0, 0.0)
        return TaggedProblem(at, at + len(problem), p_problem, p_main, self.p_complaint, *told)


def test_the_chief_problem_needs_only_a_sure_complaint():
    stories = [("I zoom", 0.8, "it hangs", 0.3, 0.6), ("I pay", 0.4, "no receipt", 0.7, 0.2), ("", 0, "ugly", 0.3, 0.1)]
    text = "I pay,  no receipt.\nI zoom: it hangs, and ugly"
    found = tagged_problems([text], Finder(*stories), HALF)
    assert found[["action", "problem", "problem_start", "main"]].to_numpy().tolist() == [
        ["", "no receipt", 7, False],
        ["I zoom", "it hangs", 27, True],
    ]
    assert found["score"].tolist() == pytest.approx([0.7, 0.8])
    unsure = tagged_problems([text], Finder(*stories, p_complaint=0.9), HALF)
    assert unsure.empty


@pytest.mark.parametrize("before", range(30, 70, 3))
def test_a_story_is_found_once_wherever_the_windows_fall(before):
    text = "All is well. " * before + "I zoom. Then it hangs. " + "All is well. " * 60
    found = tagged_problems([text], Finder(("I zoom", 0.9, "it hangs", 0.9, 0.9)), HALF)
    expected = ["I zoom", "it hangs", text.find("it hangs"), True]
    assert found[["action", "problem", "problem_start", "main"]].to_numpy().tolist() == [expected]


def test_a_problem_told_twice_is_listed_again_only_with_another_action():
    class Repeater:
        def tag(self, texts):
            actions = [(0, 5, 0.9), (16, 22, 0.9), (0, 5, 0.1)]
            return [
                [TaggedProblem(at, at + 7, 0.9, 0.3, 1, *told) for at, told in zip([7, 24, 33], actions, strict=True)]
            ]

    found = tagged_problems(["I pay: it dies. I zoom: it dies. It dies!"], Repeater(), HALF)
    assert found[["action", "problem"]].to_numpy().tolist() == [["I pay", "it dies"], ["I zoom", "it dies"]]


def test_evidence_moves_a_tag_either_way():
    def evidence(phrases):
        ratios = [{"I pay": 9, "it hangs": 0.01}.get(phrase, 1) for phrase in phrases]
        return pd.DataFrame({"action": ratios, "problem": ratios})

    finder = Finder(("I zoom", 0.9, "it hangs", 1.0, 0.8), ("I pay", 0.25, "no receipt", 0.8, 0.1))
    found = tagged_problems(["I zoom: it hangs. I pay, no receipt"], finder, HALF, evidence)
    assert found[["action", "problem"]].to_numpy().tolist() == [["I pay", "no receipt"]]
    assert found["score"].tolist() == pytest.approx([0.75])


def test_a_pair_agrees_only_if_both_spans_overlap_one_labelled_pair():
    columns = ["review_id", "action_start", "action_end", "problem_start", "problem_end", "main"]
    labels = [("a", 0, 5, 10, 20, True), ("a", 30, 35, 40, 50, False), ("b", 0, 5, 10, 20, True)]
    labels += [("c", None, None, 0, 9, True), ("d", None, None, None, None, True)]
    found = [("a", 30, 35, 10, 20, True), ("b", 4, 8, 19, 25, True), ("c", 0, 0, 9, 12, True), ("d", 0, 3, 5, 9, True)]
    assert agreement(pd.DataFrame(found, columns=columns), pd.DataFrame(labels, columns=columns)) == {
        "reviews": 4,
        "reviews_with_story": 2,
        "pairs": 3,
        "story_recall": 1 / 2,
        "story_yield": 2 / 2,
        "pair_precision": 1 / 3,
        "problem_recall": 2 / 4,
        "problem_precision": 2 / 4,
        "main_accuracy": 2 / 3,
    }
