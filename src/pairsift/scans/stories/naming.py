"""Name each group in a reviewer's own words: the short phrase that, read alone, says best what the group is about."""

import re

import numpy as np
import pandas as pd

from pairsift.features.words import words
from pairsift.models.problem_encoder import ProblemEncoder, alone, unit
from pairsift.scans.stories.actions import leading_actions
from pairsift.scans.stories.linkage import centroids
from pairsift.scans.stories.quoting import ELLIPSIS, shortened

MOST_CANDIDATES = 16
MOST_WHOLE_REVIEWS = 6  # whose clauses are candidates in a group with few marked problems
ENOUGH_MARKED = 3
LONGEST_NAME = 70  # characters
SHORT_NAME = 32
LENGTH_PENALTY = 0.004  # in cosine, for each character past SHORT_NAME
ONE_WORD_PENALTY = 0.1
FOREIGN_PENALTY = 0.1
VAGUENESS_PENALTY = 0.3
POPULARITY_BONUS = 0.02  # for each factor of e in the number of reviewers who chose the same words
USUAL_ACTION_SHARE = 0.25  # of a group's reviews, and at least ENOUGH_MARKED of them
_CLAUSE_END = re.compile(rf"[.,;:!?](?:\s|$)|[。，、！？؟،।{ELLIPSIS}]|\s[-–—]\s")
_OPENING = re.compile(
    r"(?i)^(?:(?:and|but|so|now|then|also|just|still)\s+)*"
    r"(?:(?:i|it|you|we|they)\s+(?=(?:\w+ly |still |just |always )?(?:can|could|keep|kept|won|do|did|never|crash|free))"
    r"|(?:the|this|my|your|a|an)\s+)?(?:(?:just|still)\s+)?"
)


def name_groups(mentions: pd.DataFrame, vectors: np.ndarray, encoder: ProblemEncoder) -> dict[int, str]:
    """A name for each `group` of `mentions`, which are rows of `Mentions.table` with a vector each."""
    if mentions.empty:
        return {}
    positions, numbers = pd.factorize(mentions["group"])
    centres = unit(centroids(vectors, positions))
    mentions = mentions.assign(position=positions, centrality=centrality(vectors, centres, positions))
    candidates = _candidates(mentions)

    has_rivals = candidates.duplicated("position", keep=False)
    rivals = candidates[has_rivals]
    inputs = rivals["name"].map(alone).where(rivals["english"], rivals["name"])
    read_alone = encoder.vectors(inputs.tolist(), rivals["english"].to_numpy(bool))
    fit = centrality(read_alone, centres, rivals["position"].to_numpy())
    vagueness = 1 - encoder.kinds(read_alone)["specific"].to_numpy()
    candidates.loc[has_rivals, "merit"] = fit - VAGUENESS_PENALTY * vagueness + _form(rivals)

    best = candidates.sort_values(["merit", "name"], ascending=[False, True]).drop_duplicates("position")
    names = [shortened(name[:1].upper() + name[1:], LONGEST_NAME) for name in best["name"].tolist()]
    named = dict(zip(numbers[best["position"]].tolist(), names, strict=True))
    return named | {group: _with_action(named[group], action) for group, action in _usual_actions(mentions, encoder)}


def centrality(vectors: np.ndarray, centres: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Each vector's product with its own centre, whose row in `centres` is given by `positions`."""
    products = np.zeros(len(vectors), np.float32)
    for position, rows in pd.Series(positions).groupby(positions).indices.items():
        products[rows] = vectors[rows].astype(np.float32) @ centres[position]
    return products


def _usual_actions(mentions: pd.DataFrame, encoder: ProblemEncoder) -> list[tuple[int, str]]:
    """The groups that mostly follow one action, each with that action."""
    leading = leading_actions(mentions, encoder).drop_duplicates("group")
    sizes = leading["group"].map(mentions.groupby("group")["row"].nunique())
    usual = leading[(leading["reviews"] >= ENOUGH_MARKED) & (leading["reviews"] >= USUAL_ACTION_SHARE * sizes)]
    return list(zip(usual["group"], usual["action"], strict=True))


def _with_action(name: str, action: str) -> str:
    """The name with its action, unless that repeats a word of it or makes it too long."""
    has_subject = action.split()[0].lower() in ("i", "you", "we")
    longer = f"{name} {'when' if has_subject else 'after'} {action}"
    repeats = any(len(word) > 3 for word in set(words(name)) & set(words(action)))
    return name if repeats or len(longer) > LONGEST_NAME else longer


def _candidates(mentions: pd.DataFrame) -> pd.DataFrame:
    """Each group's most promising phrases as `name`, each once, with the number of its `uses`."""
    marked = mentions[~mentions["whole"]]
    marked_counts = marked["position"].value_counts().reindex(mentions["position"], fill_value=0).to_numpy()
    whole = mentions[mentions["whole"] & (marked_counts < ENOUGH_MARKED)].sort_values("centrality", ascending=False)
    whole = whole.groupby("position").head(MOST_WHOLE_REVIEWS)
    clauses = whole.assign(problem=[_clauses(text) for text in whole["problem"].tolist()]).explode("problem")

    phrases = pd.concat([marked, clauses], ignore_index=True)
    phrases["name"] = pd.array([_tidied(phrase) for phrase in phrases["problem"].tolist()], dtype="str")
    phrases["wording"] = phrases["name"].str.lower()
    phrases["uses"] = phrases.groupby(["position", "wording"])["name"].transform("size")
    phrases["merit"] = phrases["centrality"] + _form(phrases)
    promising_first = phrases.sort_values(["merit", "name"], ascending=[False, True])
    return promising_first.drop_duplicates(["position", "wording"]).groupby("position").head(MOST_CANDIDATES)


def _form(phrases: pd.DataFrame) -> np.ndarray:
    """How well each `name` would read as a heading, on the scale of a cosine."""
    excess = (phrases["name"].str.len() - SHORT_NAME).clip(lower=0)
    is_one_word = phrases["english"] & ~phrases["name"].str.contains(" ")
    penalty = LENGTH_PENALTY * excess + ONE_WORD_PENALTY * is_one_word + FOREIGN_PENALTY * ~phrases["english"]
    return (POPULARITY_BONUS * np.log(phrases["uses"]) - penalty).to_numpy(float)


def _clauses(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(text) if clause.strip()] or [text]


def _tidied(phrase: str) -> str:
    """Without the words that open a clause but not a heading, and without shouting."""
    phrase = phrase.replace("’", "'")
    bare = _OPENING.sub("", phrase).strip(" .,;:!?") or phrase
    return bare.lower() if bare.isupper() and " " in bare else bare
