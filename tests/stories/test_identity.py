import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file

from pairsift.core.errors import PairsiftError
from pairsift.scans.stories import store
from pairsift.scans.stories.continuity import NO_GROUP, keep_to_known_groups
from pairsift.storage.folders import claim

NEXT_WEEK = {"date": pd.Timestamp("2025-01-22")}


@pytest.fixture
def first(reviews_of):
    return reviews_of((30, "> it crashes"), (20, "> no sound"), (10, "> the map is blank"), (3, "> bad subtitles"))


@pytest.fixture
def second(reviews_of):
    told = [(40, "> subtitles lag"), (25, "> crash on start"), (9, "> wrong password"), (8, "> map won't load")]
    return reviews_of(*told, **NEXT_WEEK)


@pytest.fixture
def folder(first, scan_of, tmp_path):
    with claim(tmp_path / "out", {store.GROUPS_FILE}):
        store.write_groups(scan_of(first)[1], tmp_path / "out" / store.GROUPS_FILE)
    return tmp_path / "out"


def known(folder):
    return store.read_groups(folder / store.GROUPS_FILE)


def listing(scan):
    return scan.listed[["group", "name", "reviews"]].to_numpy().tolist()


@pytest.mark.parametrize("with_old_reviews", [True, False])
def test_groups_keep_number_and_name_and_changes_are_told(first, second, folder, scan_of, with_old_reviews):
    tables = [second, first] if with_old_reviews else [second]
    scan, groups = scan_of(*tables, known=known(folder))
    names = scan.listed.set_index("group").name.to_dict()
    assert [names[number] for number in (1, 3, 4, 5)] == ["Crashes", "Map is blank", "Bad subtitles", "Wrong password"]
    assert scan.changes.set_index("group").change.to_dict() == {5: "new", 4: "growing", 2: "gone"}
    again, _ = scan_of(*tables, known=groups)
    assert listing(again) == listing(scan) and again.changes.equals(scan.changes)


def test_a_few_new_reviews_do_not_make_every_other_problem_gone(folder, scan_of, reviews_of):
    scan, _ = scan_of(reviews_of((2, "> it crashes"), (1, "> no sound"), **NEXT_WEEK), known=known(folder))
    assert scan.changes.empty


def test_a_group_that_an_action_joined_draws_its_like_without_the_old_reviews(reviews_of, scan_of, tmp_path):
    first = reviews_of((5, "I upload > map subtitles crash"), (5, "I upload > sound subtitles crash"))
    store.write_groups(scan_of(first)[1], tmp_path / store.GROUPS_FILE)
    scan, _ = scan_of(reviews_of((4, "I upload > battery subtitles crash"), **NEXT_WEEK), known=known(tmp_path))
    assert scan.problems.group.tolist() == [1] * 4 and scan.changes.empty


def test_new_mentions_follow_the_old_ones_in_their_cluster_but_not_a_stray():
    # Cluster 0 is most of group 7. Cluster 1 is a new problem, with one stray from that group.
    members = pd.DataFrame({"cluster": [0] * 6 + [1] * 6, "placed": [7] * 5 + [NO_GROUP, 7] + [NO_GROUP] * 5})
    clusters = keep_to_known_groups(members.assign(firm=members.placed == 7), np.ones((12, 1)))
    assert pd.factorize(clusters)[0].tolist() == [0] * 7 + [1] * 5


def test_a_group_of_two_follows_its_member_in_the_larger_cluster():
    members = pd.DataFrame({"cluster": [0, 1, 1, 1], "placed": [7, 7, NO_GROUP, NO_GROUP], "firm": False})
    assert len(set(keep_to_known_groups(members, np.ones((4, 1))))) == 1


def test_a_report_tells_no_changes_of_an_app_that_it_lacks(first, second, folder, scan_of):
    other_app = first.assign(app="Maps")
    _, groups = scan_of(second, other_app, known=known(folder))
    assert scan_of(other_app, known=groups)[0].changes.empty


@pytest.mark.parametrize("seed", range(10))
def test_known_groups_stay_whole_and_firm_ones_stay_apart(seed):
    rng = np.random.default_rng(seed)
    members = pd.DataFrame({"cluster": rng.integers(12, size=90), "placed": rng.integers(-25, 25, size=90).clip(0)})
    members["firm"] = members.placed.between(1, 10)
    members["result"] = keep_to_known_groups(members, rng.normal(size=(90, 4)))
    assert members[members.placed != NO_GROUP].groupby("placed").result.nunique().max() == 1
    assert members[members.firm].groupby("result").placed.nunique().max() == 1


def test_a_group_that_returns_has_its_old_number(second, folder, scan_of, reviews_of):
    _, groups = scan_of(second, known=known(folder))
    assert listing(scan_of(reviews_of((2, "> sound is gone")), known=groups)[0]) == [[2, "No sound", 2]]


def test_a_rerun_respects_a_persons_edits(first, second, folder, scan_of):
    store.rename_group(folder, 4, " Playback,\nsays jo@example.com ")
    store.merge_groups(folder, 3, into=2)
    store.merge_groups(folder, 2, into=4)
    store.dismiss_group(folder, 1)
    expected = [[4, "Playback, says [email]", 81], [5, "Wrong password", 9]]
    for change in ({}, {"similarity": 0.9}, {"identity": "another encoder"}):
        scan, _ = scan_of(first, second, known=known(folder), **change)
        assert listing(scan) == expected
        assert scan.problems.group.value_counts().to_dict() == {4: 81, 1: 55, 5: 9}

    store.separate_group(folder, 3)
    store.dismiss_group(folder, 1, dismissed=False)
    assert scan_of(first, known=known(folder))[0].listed.group.tolist() == [1, 4, 3]


def test_another_similarity_regroups_and_the_larger_part_keeps_the_number(reviews_of, scan_of):
    table = reviews_of((4, "> map subtitles crash"), (5, "> subtitles crash"), (7, "> no sound"))
    wide, groups = scan_of(table)
    narrow, _ = scan_of(table, known=groups, similarity=0.9)
    assert wide.listed.reviews.tolist() == [9, 7]
    assert narrow.listed[["group", "reviews"]].to_numpy().tolist() == [[2, 7], [1, 5], [3, 4]]


def test_a_split_outlasts_a_rerun(first, folder, scan_of):
    groups = known(folder)
    keys = groups.members.key[groups.members.group == 1].head(4)
    scan, _ = scan_of(first, known=groups.split(1, keys, "Crash on start", "model"))
    assert [5, "Crash on start", 4] in listing(scan) and [1, "Crashes", 26] in listing(scan)


def test_a_refused_edit_changes_nothing(folder):
    before = (folder / store.GROUPS_FILE).read_bytes()
    with pytest.raises(PairsiftError, match="no group 99"):
        store.merge_groups(folder, 1, into=99)
    with pytest.raises(PairsiftError, match="into itself"):
        store.merge_groups(folder, 1, into=1)
    with pytest.raises(PairsiftError, match="cannot be empty"):
        store.rename_group(folder, 1, " ")
    with claim(folder, set()), pytest.raises(PairsiftError, match="Another pairsift run"):
        store.dismiss_group(folder, 1)
    assert (folder / store.GROUPS_FILE).read_bytes() == before


def test_a_damaged_or_newer_file_is_named(folder):
    file = folder / store.GROUPS_FILE
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(PairsiftError, match="is damaged"):
        known(folder)
    description = '{"groups": {}, "encoder": "", "similarity": null, "last_number": 0}'
    save_file({}, file, metadata={"pairsift groups 1": description})
    with pytest.raises(PairsiftError, match="is damaged"):
        known(folder)
    save_file({}, file, metadata={"pairsift groups 2": "{}"})
    with pytest.raises(PairsiftError, match="newer pairsift"):
        known(folder)
