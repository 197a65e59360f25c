import numpy as np
import pandas as pd
import pytest

from pairsift.scans.stories.groups import Group, ProblemGroups
from pairsift.scans.stories.mentions import Mentions
from pairsift.scans.stories.second_opinion import revise_groups

NAMES = {"password": "Cannot sign in", "login": "cannot  sign in", "crash": "App crashes", "map": "Map is blank"}
WORDS = [*NAMES, "awful"]


def scanned(*parts):
    """Mentions, groups and reviews from (group, count, word) items. Group 9 has the vague complaints."""
    rows = [(group, word) for group, count, word in parts for _ in range(count)]
    table = pd.DataFrame(rows, columns=["group", "word"]).assign(app="Notes", whole=True, scan=1)
    table = table.assign(row=table.index, key=table.index, review=table.index)
    table["problem"] = table["word"] + " " + table["key"].astype(str) + ", says jo@example.org"
    vectors = np.eye(len(WORDS), dtype=np.float16)[[WORDS.index(word) for word in table["word"]]]
    facts = {number: Group("Notes", f"Local {number}", vague=number == 9) for number in table["group"].tolist()}
    groups = ProblemGroups(facts, table[["key", "review", "group", "scan"]], vectors, 0 * vectors, "words", None, 9)
    return Mentions(table.drop(columns="group"), vectors, "words", {}), groups, table.assign(text=table["problem"])


@pytest.fixture
def revise(stand_in):
    def by_word(material):
        quotes = {int(number): quote for group in material["groups"] for number, quote in group.items()}
        named = {name: [number for number in quotes if word in quotes[number]] for word, name in NAMES.items()}
        return [{"name": name, "quotes": numbers} for name, numbers in named.items() if numbers]

    stand_in.answer = by_word
    return lambda mentions, groups, reviews, **changes: revise_groups(
        mentions, groups, reviews, 250, stand_in.options(**changes)
    )


def counts(groups):
    return {groups.groups[number].name: count for number, count in groups.numbers().value_counts().items()}


def test_groups_are_named_merged_and_split_once(revise, stand_in):
    parts = [(1, 40, "password"), (2, 3, "login"), (3, 30, "crash"), (3, 10, "map"), (9, 20, "awful"), (9, 1, "crash")]
    mentions, groups, reviews = scanned(*parts)
    revised, _ = revise(mentions, groups, reviews)
    assert counts(revised) == {"Cannot sign in": 43, "App crashes": 31, "Map is blank": 10, "Local 9": 20}
    assert [revised.groups[number].name for number in (1, 3)] == ["Cannot sign in", "App crashes"]
    assert max(map(len, stand_in.material(stand_in.bodies[0])["groups"])) == 40
    assert "jo@" not in str(stand_in.bodies)

    again, usage = revise(mentions, revised, reviews)
    assert (usage.requests, again.groups) == (0, revised.groups)


def test_a_person_s_edit_stands_and_can_be_joined(revise, stand_in):
    mentions, groups, reviews = scanned((1, 2, "password"), (1, 2, "map"), (2, 5, "login"))
    revised, _ = revise(mentions, groups.renamed(1, "CANNOT SIGN IN", "person"), reviews)
    assert counts(revised) == {"CANNOT SIGN IN": 9}
    assert stand_in.material(stand_in.bodies[0])["known_problems"] == ["CANNOT SIGN IN"]


def test_an_answer_about_other_quotes_changes_nothing(revise, stand_in):
    mentions, groups, reviews = scanned((1, 2, "password"))
    stand_in.answer = lambda material: [{"name": "Invented", "quotes": [1, 3]}]
    revised, usage = revise(mentions, groups, reviews)
    assert (usage.unanswered, revised.groups) == (1, groups.groups)


@pytest.mark.parametrize(
    "problems",
    [
        pytest.param([], id="nothing"),
        pytest.param([[1]], id="one quote"),
        pytest.param([list(range(1, 33))], id="all in one"),
        pytest.param([[number] for number in range(1, 33)], id="each alone"),
    ],
)
def test_a_weak_model_leaves_the_groups_for_a_better_one(revise, stand_in, problems):
    mentions, groups, reviews = scanned(*[(1 + n, 8, WORDS[n]) for n in range(4)])
    stand_in.answer = lambda material: [{"name": f"Problem {quotes[0]}", "quotes": quotes} for quotes in problems]
    revised, usage = revise(mentions, groups, reviews)
    assert (usage.unanswered, revised.groups) == (0, groups.groups)


def test_large_groups_give_up_samples_and_the_other_mentions_follow(revise, stand_in):
    revised, usage = revise(*scanned((1, 200, "crash"), (1, 100, "map"), (2, 3, "login")), request_tokens=2000)
    large, small = sorted(map(len, stand_in.material(stand_in.bodies[0])["groups"]), reverse=True)
    assert (usage.requests, small) == (1, 3) and 50 < large < 200
    assert counts(revised) == {"App crashes": 200, "Map is blank": 100, "cannot sign in": 3}


def test_many_groups_take_several_requests(revise, stand_in):
    revised, usage = revise(*scanned(*[(10 + n, 4, WORDS[n % 4]) for n in range(80)]), request_tokens=2000)
    assert usage.requests > 1
    assert sorted(counts(revised).values()) == [80, 80, 160]
