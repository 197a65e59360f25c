"""Name each group by the short phrase that, read alone, says best what its reviews have in common.

The phrase is a reviewer's own, or one of the names that the encoder was trained on if the reviewers use its words.
"""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pairsift.features.neighbours import unit
from pairsift.models.problem_encoder import ProblemEncoder, alone
from pairsift.scans.stories.actions import SUBJECT, leading_actions
from pairsift.scans.stories.groups import Group
from pairsift.scans.stories.linkage import centroids
from pairsift.scans.stories.phrases import clauses, heading, topic_words
from pairsift.scans.stories.quoting import shortened

MOST_CANDIDATES = 8
MOST_KNOWN_NAMES = 10
MOST_WHOLE_REVIEWS = 6  # whose clauses are candidates in a group with few marked problems
SEVERAL = 3  # mentions
LONGEST_NAME = 70  # characters
SHORT_NAME = 32
COMMON_WORD_SHARE = 0.1  # of a group's mentions; a rarer word says little about the group
USUAL_ACTION_SHARE = 1 / 3  # of a group's reviews
# What a phrase gains or loses, beside its cosine with the group's centre.
KNOWN_NAME_BONUS = 0.07
POPULARITY_BONUS = 0.01  # for each factor of e in the number of reviewers who chose the same phrase
COVERAGE_BONUS = 0.1  # times the shares of the mentions that use each of its words
RARE_WORD_PENALTY = 0.04
LENGTH_PENALTY = 0.004  # for each character past SHORT_NAME
MISSING_WORD_PENALTY = 0.06  # for each word short of three, since "battery life" is a topic and no complaint
FOREIGN_PENALTY = 0.25
VAGUENESS_PENALTY = 0.3
BEST_FIT = 1  # of a specific phrase at the very centre of its group

Title = tuple[str, str]  # an app, and a name in lower case that one of its groups has


def name_groups(
    mentions: pd.DataFrame, vectors: np.ndarray, encoder: ProblemEncoder, others: Iterable[Group]
) -> dict[int, str]:
    """A name for each `group` of `mentions`, which are rows of `Mentions.table` with a vector each.

    `others` are the groups that have names already.
    """
    if mentions.empty:
        return {}
    positions, numbers = pd.factorize(mentions["group"])
    centres = unit(centroids(vectors, positions))
    mentions = mentions.assign(position=positions, centrality=centrality(vectors, centres, positions))
    shares = _word_shares(mentions[mentions["english"]])
    own = _own_phrases(mentions, shares).assign(known=False)
    known = _known_names(centres, shares, encoder).assign(known=True)
    candidates = pd.concat([own, known], ignore_index=True)
    candidates["group"] = numbers[candidates["position"]]
    candidates["app"] = candidates["group"].map(mentions.groupby("group")["app"].first())
    candidates["title"] = [shortened(name[:1].upper() + name[1:], LONGEST_NAME) for name in candidates["name"].tolist()]

    taken = {(group.app, group.name.lower()) for group in others}
    candidates["merit"] += _fits(candidates, centres, encoder, taken)
    named = _distinct_names(candidates, taken)
    return named | {group: _with_action(named[group], action) for group, action in _usual_actions(mentions, encoder)}


def centrality(vectors: np.ndarray, centres: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Each vector's product with its own centre, whose row in `centres` is given by `positions`."""
    products = np.zeros(len(vectors), np.float32)
    for position, rows in pd.Series(positions).groupby(positions).indices.items():
        products[rows] = vectors[rows].astype(np.float32) @ centres[position]
    return products


def _word_shares(mentions: pd.DataFrame) -> dict[int, dict[str, float]]:
    """For each group of several mentions, by `position`, the share of them that use each of its common words."""
    texts = (mentions["action"] + " " + mentions["problem"]).tolist()
    shares = {}
    for position, rows in mentions.groupby("position").indices.items():
        if len(rows) >= SEVERAL:
            counts = Counter(word for row in rows for word in topic_words(texts[row]))
            least = max(2, COMMON_WORD_SHARE * len(rows))
            shares[position] = {word: count / len(rows) for word, count in counts.items() if count >= least}
    return shares


def _own_phrases(mentions: pd.DataFrame, shares: dict[int, dict[str, float]]) -> pd.DataFrame:
    """Each group's most promising phrases as `name`, each once, with the `merit` of their form."""
    marked = mentions[~mentions["whole"]]
    marked_counts = marked["position"].value_counts().reindex(mentions["position"], fill_value=0).to_numpy()
    whole = mentions[mentions["whole"] & (marked_counts < SEVERAL)].sort_values("centrality", ascending=False)
    whole = whole.groupby("position").head(MOST_WHOLE_REVIEWS)
    cut = whole.assign(problem=[clauses(text) for text in whole["problem"].tolist()]).explode("problem")

    phrases = pd.concat([marked, cut], ignore_index=True)
    phrases["name"] = pd.array([heading(phrase) for phrase in phrases["problem"].tolist()], dtype="str")
    phrases["wording"] = phrases["name"].str.lower()
    uses = phrases.groupby(["position", "wording"])["name"].transform("size")
    forms = zip(phrases["name"].tolist(), phrases["english"], phrases["position"], strict=True)
    phrases["merit"] = [_form(name, english, shares.get(position)) for name, english, position in forms]
    phrases["merit"] += POPULARITY_BONUS * np.log(uses)
    phrases["promise"] = phrases["centrality"] + phrases["merit"]
    promising_first = phrases.sort_values(["promise", "name"], ascending=[False, True])
    distinct = promising_first.drop_duplicates(["position", "wording"])
    # Most groups are tiny, and to compare their phrases would take longer than all the rest.
    is_tiny = ~distinct["position"].isin(list(shares)) & ~distinct["position"].isin(whole["position"])
    is_chosen = distinct.groupby("position").cumcount() < np.where(is_tiny, 1, MOST_CANDIDATES)
    return distinct.loc[is_chosen, ["position", "name", "english", "merit"]]


def _known_names(centres: np.ndarray, shares: dict[int, dict[str, float]], encoder: ProblemEncoder) -> pd.DataFrame:
    """The encoder's names that lie nearest to each group, of those whose every topic word is common in it."""
    vectors = encoder.vectors([alone(name) for name in encoder.names])
    rows = []
    for position, common in shares.items():
        for nearby in np.argsort(-(vectors @ centres[position]))[:MOST_KNOWN_NAMES]:
            name = encoder.names[nearby]
            if topic_words(name) and topic_words(name) <= common.keys():
                rows.append((position, name, True, KNOWN_NAME_BONUS + _coverage(name, common)))
    types = {"position": "int", "name": "str", "english": "bool", "merit": "float"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _form(name: str, is_english: bool, common: dict[str, float] | None) -> float:
    """How well a reviewer's phrase would serve as a heading. `common` has its group's word shares, if there are any."""
    too_long = LENGTH_PENALTY * max(len(name) - SHORT_NAME, 0)
    unfit = MISSING_WORD_PENALTY * max(3 - len(name.split()), 0) if is_english else FOREIGN_PENALTY
    return (_coverage(name, common) if common else 0) - too_long - unfit


def _coverage(name: str, common: dict[str, float]) -> float:
    return sum(COVERAGE_BONUS * common[word] if word in common else -RARE_WORD_PENALTY for word in topic_words(name))


def _fits(candidates: pd.DataFrame, centres: np.ndarray, encoder: ProblemEncoder, taken: set[Title]) -> pd.Series:
    """Each candidate's `_fit`, or 0 for one that the encoder need not read, since it has no rival or cannot win.

    The favourites are read first: a group's most promising phrase, and its nearest known name.
    """
    titles = pd.Series(zip(candidates["app"], candidates["title"].map(str.lower), strict=True))
    is_free = (candidates["group"].groupby(titles).transform("nunique") == 1) & ~titles.isin(taken)
    rivals = candidates.assign(free=is_free)[candidates.duplicated("group", keep=False)]
    is_favourite = ~rivals.duplicated(["group", "known"])
    favourites, rest = rivals[is_favourite], rivals[~is_favourite]
    fits = _fit(favourites, centres, encoder)

    # A favourite that another group may take rules nothing out.
    to_beat = (favourites["merit"] + fits).where(favourites["free"], -np.inf).groupby(favourites["group"]).max()
    contenders = rest[rest["merit"] + BEST_FIT >= rest["group"].map(to_beat)]
    return pd.concat([fits, _fit(contenders, centres, encoder)]).reindex(candidates.index, fill_value=0)


def _fit(phrases: pd.DataFrame, centres: np.ndarray, encoder: ProblemEncoder) -> pd.Series:
    """Each phrase's cosine with its group's centre when it is read alone, less a penalty for vagueness."""
    is_english = phrases["english"].to_numpy(bool)
    inputs = [alone(name) if english else name for name, english in zip(phrases["name"], is_english, strict=True)]
    read_alone = encoder.vectors(inputs, is_english)
    vagueness = 1 - encoder.kinds(read_alone)["specific"].to_numpy()
    closeness = centrality(read_alone, centres, phrases["position"].to_numpy())
    return pd.Series(closeness - VAGUENESS_PENALTY * vagueness, phrases.index)


def _distinct_names(candidates: pd.DataFrame, taken: set[Title]) -> dict[int, str]:
    """Each group's best title that its app does not use yet, if it has one. Lower numbers choose first."""
    taken = set(taken)
    best_first = candidates.sort_values(["merit", "name"], ascending=[False, True])
    named = {}
    for (group, app), titles in best_first.groupby(["group", "app"])["title"].agg(list).items():
        named[group] = next((title for title in titles if (app, title.lower()) not in taken), titles[0])
        taken.add((app, named[group].lower()))
    return named


def _usual_actions(mentions: pd.DataFrame, encoder: ProblemEncoder) -> list[tuple[int, str]]:
    """The groups that often follow one action, each with that action."""
    sizes = mentions.groupby("group")["row"].nunique()
    least = np.maximum(USUAL_ACTION_SHARE * sizes, SEVERAL)
    stories = (mentions["action"] != "").groupby(mentions["group"]).sum()
    leading = leading_actions(mentions[mentions["group"].map(stories >= least)], encoder).drop_duplicates("group")
    usual = leading[leading["reviews"] >= leading["group"].map(least)]
    return list(zip(usual["group"], usual["action"], strict=True))


def _with_action(name: str, action: str) -> str:
    """The name with its action, if the two read as one short phrase and repeat no word."""
    longer = f"{name} when {action}"
    letters = re.sub(r"\W", "", name.lower())  # so that "log in" repeats "login"
    repeats = any(word in letters for word in topic_words(action))
    return longer if SUBJECT.match(action) and not repeats and len(longer) <= LONGEST_NAME else name
