import json

import pandas as pd
import pytest

from pairsift.core.errors import PairsiftError
from pairsift.readers.language import is_english
from pairsift.readers.options import ReadOptions
from pairsift.readers.reviews import mask_contacts, read_reviews
from pairsift.readers.training import read_training

TITLE, BODY, WHEN = "Lost notes", "They vanish when I sync.", "2024-03-05T18:00:00Z"
FEED_ENTRY = {"id": "9001", "title": TITLE, "content": BODY, "im:rating": "1", "im:version": "2.10", "updated": WHEN}
EXPORTS = {
    "console.csv": (
        "Package Name,App Version Code,App Version Name,Reviewer Language,Review Submit Date and Time,Star Rating,"
        f"Review Title,Review Text,Developer Reply Text\norg.notes,71,2.10,de,{WHEN},1,{TITLE},{BODY},Sorry Robin\n"
    ).encode("utf-16"),
    "scraper.csv": "reviewId,userName,content,score,reviewCreatedVersion,at,replyContent\n"
    f"r1,Robin,{TITLE}. {BODY},1,2.10,{WHEN},Sorry\n",
    "feed.json": {
        "feed": {
            "id": {"label": "feed"},
            "entry": [
                {"title": {"label": "Notes for the phone"}},
                {"author": {"name": {"label": "Robin"}}} | {key: {"label": cell} for key, cell in FEED_ENTRY.items()},
            ],
        }
    },
    "connect.json": {
        "data": [{"id": "r1", "attributes": {"rating": 1, "title": TITLE, "body": BODY, "createdDate": WHEN}}],
        "links": {},
    },
}


def read(paths, **options):
    return read_reviews(paths, ReadOptions(**options))


@pytest.mark.parametrize("name", EXPORTS)
def test_store_layouts(write, name):
    table = read(write(name, EXPORTS[name])).table
    assert list(table) == ["review_id", "app", "version", "date", "text", "rating"]
    assert table["text"].tolist() == ["Lost notes. They vanish when I sync."]
    assert table["date"].tolist() == [pd.Timestamp(2024, 3, 5, 18)]
    assert table["version"][0] == ("" if name == "connect.json" else "2.10")
    assert "Robin" not in table.to_csv()


def test_every_skipped_row_is_counted(write):
    rows = ["1,Crashes,1 star", "1,Crashes,1", "2,Lovely,★★★★★", "3,,1", "4,No funciona desde ayer,2.0", "5,Slow,"]
    paths = write("a.csv", "\n".join(["id,text,stars", *rows]))
    assert json.loads(json.dumps(read(paths).summary())) == {
        "kind": "reviews",
        "rows_read": 6,
        "rows_kept": 3,
        "skipped": {"without text": 1, "repeated": 1, "rated above 2": 1},
        "columns": {"a.csv": {"id": "id", "text": "text", "rating": "stars"}},
    }
    assert len(read(paths, max_rating=5).table) == 4
    assert read(paths, english_only=True).skipped["not in English"] == 1
    assert read_training(paths, ReadOptions(), "stories").skipped["not in English"] == 1


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("redacted,Slow\nredacted,Slow\nredacted,Crashes", "redacted,Crashes\nredacted,Bad", "Slow Slow Crashes Bad"),
        ("1,Slow\n2,Crashes", "1,Crashes\n2,Bad", "Slow Crashes Bad"),
        ("gp:0000001,Slow\ngp:0000002,Bad", "gp:0000002,Worse\ngp:0000003,Slow", "Slow Worse Slow"),
    ],
    ids=["blanked ids", "row numbers", "store ids"],
)
def test_overlapping_exports_count_a_review_once(write, first, second, expected):
    table = read(write("a.csv", f"id,text\n{first}") + write("b.csv", f"id,text\n{second}")).table
    assert table["text"].tolist() == expected.split()
    assert table["review_id"].is_unique


def test_a_plain_list_is_one_review_to_a_line(write):
    lines = ["When I sync, it hangs", "Too slow", "It crashes, again, today"]
    assert read(write("a.txt", "\n".join(lines))).table["text"].tolist() == lines


def test_errors_say_how_to_go_on(write):
    with pytest.raises(PairsiftError, match=r"1 rated above 2.*--max-rating 5"):
        read(write("a.csv", "text,rating\nLovely,5\n"))
    with pytest.raises(PairsiftError, match="row 2, column 'score': '87' is not a rating"):
        read(write("a.csv", "text,score\nLovely,87\n"))


def test_language_is_judged_by_text_and_short_english_stays():
    english = ["meh", "Useless", "no audio", "GPS error", "laggy 👎", "App crashes on login", "Battery hog 差"]
    others = ["La aplicación se cierra al abrir una foto", "funktioniert nicht", "não abre", "ужасно", "很差"]
    assert is_english(pd.Series(english + others)).tolist() == [True] * len(english) + [False] * len(others)


@pytest.mark.parametrize(
    "number",
    [
        "+44 (0)20 7946 0958",
        "(555) 010-0199",
        "1-800-555-0199",
        "555.010.0199",
        "020 7946 0958",
        "06.12.34.56.78",
        "5550100199",
        "555-0199",
        "+1 555 010 0199",
    ],
)
def test_contact_details_are_masked(number):
    masked = mask_contacts(pd.Series([f"Ring {number}. Or a.b+c@example.org."]))
    assert masked[0] == "Ring [phone]. Or [email]."


def test_versions_dates_and_amounts_are_not_phone_numbers():
    text = "Since (6.0.190811) and 120.0.6099.144 on 05.03.2024 10:30 or 2024-03-05 I lost 10000000000, or 500-1000."
    assert mask_contacts(pd.Series([text]))[0] == text


def test_an_app_is_one_app_however_it_is_typed(write):
    table = read(write("a.csv", "app,text\nNOTES,Slow\nNotes,Bad\nNotes,Worse\nMaps,Lost\n")).table
    assert table["app"].tolist() == ["Notes", "Notes", "Notes", "Maps"]


def test_a_version_saved_with_a_decimal_comma_is_the_same_version(write):
    assert read(write("a.csv", "version;text\n1,10;Slow\n1.10;Bad\n")).table["version"].tolist() == ["1.10", "1.10"]


def test_ratings_are_kept_unless_they_are_on_another_scale(write):
    stars = read(write("a.csv", "text,rating\nSlow,2\nLovely,5\n"), max_rating=5).table
    out_of_ten = read(write("b.csv", "text,rating\nSlow,4\nLovely,9\n"), max_rating=5).table
    assert stars.rating.tolist() == [2, 5] and out_of_ten.rating.isna().tolist() == [True, True]
