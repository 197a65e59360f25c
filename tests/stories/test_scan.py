import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from pairsift.core.errors import PairsiftError
from pairsift.web.stories import stories_page

LOGIN = "I sign in > it rejects my password"
UPLOAD = "I upload a photo > the app crashes"
BATTERY = "> the battery drains"
READING = {"kind": "reviews", "rows_read": 310, "rows_kept": 300, "skipped": {"repeated": 10}, "columns": {}}


@pytest.fixture
def releases(reviews_of):
    """100 reviews a month and release: 10 tell LOGIN and 6 BATTERY in each, and so many UPLOAD as `crashes` says."""

    def make(*crashes, **columns):
        tables = []
        for position, count in enumerate(crashes):
            when = {"version": f"2.{8 + position}", "date": pd.Timestamp(2025, 1 + position, 15)}
            told = [(10, LOGIN), (6, BATTERY), (count, UPLOAD), (84 - count, "lovely")]
            tables.append(reviews_of(*told, **when | columns))
        return pd.concat(tables, ignore_index=True)

    return make


def test_problems_are_ranked_by_reviews_with_vague_ones_last_and_praise_nowhere(reviews_of, scan_of):
    told = [(9, "awful"), (2, UPLOAD), (2, "> it keeps crashing"), (1, "one long crash"), (3, BATTERY), (7, "lovely")]
    scan, _ = scan_of(reviews_of(*told))
    assert scan.listed[["group", "reviews", "vague"]].to_numpy().tolist() == [
        [1, 5, False],
        [2, 3, False],
        [3, 9, True],
    ]
    assert scan.listed.name.tolist()[1:] == ["Battery drains", "Complaints that name no problem"]
    assert scan.actions.to_numpy().tolist() == [[1, "I upload a photo", 2]]
    assert ",".join(scan.problems) == "review_id,app,version,date,action,problem,group,name,main"
    assert ",".join(scan.stories) == "review_id,app,version,date,action,problem,score,group"
    assert (len(scan.problems), scan.stories.group.tolist()) == (17, [1, 1])
    assert json.loads(json.dumps(scan.funnel))["with_problem"] == 8


@pytest.mark.parametrize(
    ("rating", "english", "expected"),
    [
        (2, True, ["battery", "it crashes", "lovely sound"]),
        (float("nan"), True, ["battery", "it crashes"]),
        (5, True, ["it crashes"]),
        (5, False, ["> it crashes", "battery"]),
    ],
)
def test_a_review_with_no_marked_problem_needs_more_evidence_unless_rated_low(
    reviews_of, scan_of, rating, english, expected
):
    table = reviews_of((1, "> it crashes"), (1, "battery"), (1, "lovely sound"), rating=rating, english=english)
    assert sorted(scan_of(table)[0].problems.problem) == expected


def test_a_review_without_words_heads_no_row_and_a_placeholder_stays_whole(reviews_of, scan_of):
    scan, _ = scan_of(reviews_of((1, "12345"), (1, "> no sound for [email")))
    assert scan.listed.name.tolist() == ["No sound for [email]", "Complaints that name no problem"]


def test_a_review_counts_once_in_a_group_and_has_one_specific_main_problem(reviews_of, scan_of):
    scan, _ = scan_of(reviews_of((1, "> awful & > it crashes & > crash again & > no sound")))
    assert scan.listed.reviews.tolist() == [1, 1]
    assert scan.problems.set_index("problem").main.to_dict() == {
        "it crashes": True,
        "crash again": False,
        "no sound": False,
    }


def test_a_name_tells_the_action_that_most_reviews_tell(reviews_of, scan_of):
    scan, _ = scan_of(reviews_of((4, UPLOAD), (3, "I open the map > map is blank")))
    assert scan.listed.name.tolist() == ["App crashes when I upload a photo", "Map is blank"]


def test_a_known_name_is_used_only_if_the_reviewers_use_its_words(reviews_of, scan_of):
    scan, _ = scan_of(reviews_of((4, "> my password got rejected"), (3, "> battery is dead")))
    assert scan.listed.name.tolist() == ["Password rejected", "Battery is dead"]


def test_like_problems_after_one_action_are_one_group(reviews_of, scan_of):
    def sizes(first_action, second_action):
        told = (5, f"{first_action}> map subtitles crash"), (4, f"{second_action}> sound subtitles crash")
        return scan_of(reviews_of(*told))[0].listed.reviews.tolist()

    assert sizes("I upload", "I upload a file") == [9]
    assert sizes("I upload", "I sign in") == sizes("", "") == [5, 4]


def test_each_app_has_its_own_groups_whatever_the_row_order(reviews_of, scan_of):
    table = pd.concat([reviews_of((2, UPLOAD), (2, BATTERY), (2, LOGIN), app=app) for app in ("Notes", "Maps")])
    lists = [scan_of(table.sample(frac=1, random_state=seed))[0].listed for seed in range(3)]
    assert lists[0].app.value_counts().tolist() == [3, 3]
    assert lists[0].equals(lists[1]) and lists[0].equals(lists[2])


def test_other_languages_join_the_groups_or_are_counted_as_unread(reviews_of, scan_of, monkeypatch):
    tables = reviews_of((2, "Nul. Crash au démarrage"), english=False), reviews_of((1, UPLOAD))
    scan, _ = scan_of(*tables)
    assert scan.listed[["name", "reviews"]].to_numpy().tolist() == [["App crashes", 3]]
    assert scan.stories.review_id.tolist() == ["2"]
    assert scan_of(tables[0])[0].listed.name.tolist() == ["Crash au démarrage"]

    def offline(checkpoint):
        raise PairsiftError("No network.")

    monkeypatch.setattr("pairsift.scans.stories.mentions.fingerprint", offline)
    scan, _ = scan_of(*tables)
    assert scan.listed.reviews.tolist() == [1]
    assert "other languages (2) are in no row" in stories_page(scan, READING)


@pytest.mark.parametrize(
    ("blank", "expected"), [({}, ("version", "2.10")), ({"version": "", "app": ""}, ("month", "2025-03"))]
)
def test_what_is_new_in_a_release_stands_out(releases, scan_of, blank, expected):
    [jump] = scan_of(releases(0, 0, 12, **blank))[0].jumps.itertuples()
    assert (jump.by, jump.first, jump.state) == (*expected, "rising")
    assert jump.p_value == pytest.approx(fisher_exact([[12, 88], [0, 200]], "greater").pvalue)


@pytest.mark.parametrize(
    ("crashes", "expected"),
    [
        ((0, 1, 20, 0, 1, 0), ("2.10", "2.10", "over")),
        ((0, 0, 0, 0, 0, 5, 6, 5), ("2.13", "2.15", "rising")),
        ((0, 0, 12, 12, 12, 12, 12, 12), ("2.10", "2.15", "settled")),
    ],
)
def test_only_a_recent_jump_that_goes_on_is_rising(releases, scan_of, crashes, expected):
    scan, _ = scan_of(releases(*crashes))
    [jump] = scan.jumps.itertuples()
    assert (jump.first, jump.last, jump.state) == expected
    assert ('class="rise"' in stories_page(scan, READING)) == (jump.state == "rising")


def test_a_rise_is_quoted_from_the_releases_in_which_it_rose(releases, reviews_of, scan_of):
    earlier = reviews_of((1, UPLOAD), (1, "I upload a file > the app crashes"), version="2.8")
    later = [reviews_of((12, f"> crash in {version}"), version=version) for version in ("2.10", "2.11")]
    scan, _ = scan_of(releases(0, 0, 0, 0), earlier, *later)
    assert "2.8" in scan.quotes.version[scan.quotes.group == scan.jumps.group.item()].tolist()
    rise, _, _ = stories_page(scan, READING).partition("Problems told most")
    assert sorted(re.findall(r"<small>([\d.]+),", rise)) == ["2.10", "2.11"]


def test_a_short_export_without_versions_is_compared_by_week(releases, scan_of):
    table = releases(0, 0, 12, version="")
    table["date"] = pd.Timestamp("2025-01-08") + pd.to_timedelta(table.index // 100, unit="W")
    assert scan_of(table)[0].jumps[["by", "first"]].to_numpy().tolist() == [["week", "2025-01-20"]]


def test_shuffled_releases_raise_few_alarms(releases, scan_of):
    table = releases(0, 0, 12, 0, 0, 0)
    shuffles = (np.random.default_rng(seed).permutation(table.version) for seed in range(10))
    assert sum(len(scan_of(table.assign(version=versions))[0].jumps) for versions in shuffles) <= 1


def test_a_model_supplies_the_scores(reviews_of, scan_of):
    class LikesCrashes:
        def predict(self, pairs):
            return pd.DataFrame({"p_related": np.where(pairs.text_b.str.contains("crash"), 0.99, 0.01)})

    scan, _ = scan_of(reviews_of((2, LOGIN), (1, UPLOAD)), model=LikesCrashes())
    assert scan.stories.score.tolist() == [0.01, 0.01, 0.99]


def test_a_long_review_is_quoted_around_its_story(reviews_of, scan_of):
    scan, _ = scan_of(reviews_of((1, f"{'blah ' * 500}& {UPLOAD} &{' blah' * 500}")))
    assert f"blah & {UPLOAD} & blah" in scan.quotes.quote.item()
    assert len(scan.quotes.quote.item()) < 250


def test_the_page_narrows_searches_and_keeps_text_as_text(releases, scan_of, tmp_path, open_page):
    table = pd.concat([releases(0, 0, 12, app="<i>'Notes'</i>"), releases(2, app="Maps")])
    table["text"] += " & <img src=x onerror=document.title='run'>"
    (tmp_path / "report.html").write_text(stories_page(scan_of(table)[0], READING), encoding="utf-8")
    page = open_page(tmp_path / "report.html", width=390)
    assert page.title() == "Problems in the reviews of <i>'Notes'</i>, Maps"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert "12 of 100 reviews (12.0%), against 0 of 200" in page.locator(".rise").inner_text()

    def shown(column):
        return page.locator(f"#problems > tbody > tr:visible .{column}").all_inner_texts()

    assert shown("reviews") == ["30", "18", "12", "10", "6", "2"]
    page.select_option("[name=app]", "<i>'Notes'</i>")
    page.select_option("[name=from]", "2025-02")
    assert (shown("reviews"), shown("share")) == (["20", "12", "12"], ["10.0%", "6.0%", "6.0%"])
    page.select_option("[name=version]", "2.10")
    assert shown("reviews") == ["12", "10", "6"]
    page.locator("[data-table=problems]").fill("2.10")
    assert shown("reviews") == ["12"]
    row = page.locator("#problems > tbody > tr:visible")
    row.locator("summary").click()
    assert "<img src=x" in row.inner_text() and page.locator("img").count() == 0
    assert row.locator("mark.action").inner_text() == "I upload a photo"


def test_the_page_lists_only_the_leading_and_rising_groups(releases, scan_of):
    page = stories_page(scan_of(releases(0, 0, 12), listed=1)[0], READING)
    assert "password" in page and "upload" in page and "battery" not in page


@pytest.mark.parametrize("text", [UPLOAD, BATTERY, "awful", "lovely", "no sound"])
def test_one_review_with_text_only(reviews_of, scan_of, text):
    scan, groups = scan_of(reviews_of((1, text), app=None, version=None, date=pd.NaT))
    page = stories_page(scan, READING)
    assert "Releases cannot be compared" in page
    assert ("No review names a problem" in page) == (text == "lovely")
    assert scan_of(reviews_of((2, UPLOAD), app=None), known=groups)[0].listed.reviews[0] == 2
