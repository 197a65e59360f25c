import pandas as pd
import pytest
from click.testing import CliRunner

import pairsift
from pairsift.cli import cli
from pairsift.core.errors import PairsiftError
from pairsift.scans.stories import store

STORIES = pd.DataFrame(
    [
        *[("I upload a photo", "it looks blurry")] * 6,
        ("I upload a picture", "the app crashes"),
        ("I upload a photo", "the app keeps crashing"),
        *[("I log in", "it rejects my password")] * 9,
        *[(None, "I can't check in")] * 4,
    ],
    columns=["action", "problem"],
)


def test_likely_problems_follow_similar_actions():
    likely = pairsift.likely_problems("I upload an image", STORIES)
    assert (likely.problem[0], likely.reviews.tolist()) == ("it looks blurry", [6, 2])
    assert likely.score.sum() == pytest.approx(1, abs=1e-3)
    assert likely.review_ids[1] in ("6, 7", "7, 6")
    assert pairsift.likely_problems("I feed the cat", STORIES).empty
    assert pairsift.likely_problems("I log in", STORIES.head(0)).empty


def test_a_problem_told_without_its_action_is_found():
    [answer] = pairsift.likely_problems("I check in for my flight", STORIES).itertuples()
    assert (answer.problem, answer.reviews, answer.closest_action) == ("I can't check in", 4, "")


def test_likely_problems_names_what_is_wrong():
    with pytest.raises(PairsiftError, match="'problem' column"):
        pairsift.likely_problems("I log in", STORIES[["action"]])
    with pytest.raises(PairsiftError, match="action is empty"):
        pairsift.likely_problems(" ", STORIES)


def test_a_rerun_of_the_command_keeps_groups_and_finds_the_planted_problem(samples, tmp_path):
    def scan(reviews, *flags):
        reviews.to_csv(tmp_path / "reviews.csv", index=False)
        arguments = ["stories", str(tmp_path / "reviews.csv"), "--out", str(tmp_path / "out"), *flags]
        result = CliRunner().invoke(cli, [*arguments, "--set", "tracking.enabled=false"], catch_exceptions=False)
        return pd.read_csv(tmp_path / "out" / "problems.csv"), result.stdout

    reviews = pd.read_csv(samples / "reviews.csv").query("app == 'Ledgerfern'")
    before, _ = scan(reviews[reviews.version != "5.0.0"])
    store.rename_group(tmp_path / "out", 1, "Our worst bug")
    french = {"review_id": "F1", "app": "Ledgerfern", "text": "Je ne reçois jamais le code de vérification par SMS."}
    after, printed = scan(pd.concat([reviews, pd.DataFrame([french])]), "--action", "I attach a receipt")

    leading = before[before.group <= 5]
    assert len(leading.merge(after, on=["review_id", "problem", "group"])) == len(leading)
    assert set(after.name[after.group == 1]) == {"Our worst bug"}
    in_french_reviews_group = after[after.group == after.group[after.review_id == "F1"].item()]
    assert "no code arrives" in set(in_french_reviews_group.problem)
    [jump] = pd.read_parquet(tmp_path / "out/stages/story_scan/jumps.parquet").itertuples()
    assert (jump.first, jump.state) == ("5.0.0", "rising")
    assert after.name[after.group == jump.group].iloc[0] in printed.split("\n\n")[1]
