"""The layouts of a table of pairs, and one such table's rows."""

import logging
from dataclasses import replace

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.readers.labels import PAIR_LABELS, holds_labels, read_labels, read_marks
from pairsift.readers.layouts import Layout, Match, columns_by_key
from pairsift.readers.options import ReadOptions
from pairsift.readers.reading import Tally, located
from pairsift.readers.tables import column_key
from pairsift.storage.spreadsheet import unguard

logger = logging.getLogger(__name__)

MAX_PAIR_TEXT_CHARACTERS = 40_000
COLUMNS = ["id_a", "id_b", "text_a", "text_b", "label", "group", "source"]

_TEXTS = "text, sentence, sent, s, question, q, requirement, req, report, bug, issue, body, description, event"
_IDS = "id, qid, key, req id, requirement id, issue id, bug id, question id, number"
_FIRST = ("{}_a", "{}1", "first {}", "{}_left", "left {}")
_SECOND = ("{}_b", "{}2", "second {}", "{}_right", "right {}")


def _sided(stems: str, forms: tuple[str, ...]) -> str:
    return ", ".join(form.format(stem) for stem in stems.split(", ") for form in forms)


_ROLES = {
    "text_a": f"{_sided(_TEXTS, _FIRST)}, action, user action, action text, premise",
    "text_b": f"{_sided(_TEXTS, _SECOND)}, problem, app problem, problem text, hypothesis",
    "title_a": _sided("title, summary", _FIRST),
    "title_b": _sided("title, summary", _SECOND),
    "id_a": f"{_sided(_IDS, _FIRST)}, action id, req1 id, requirement1 id, issue1 id, bug1 id",
    "id_b": f"{_sided(_IDS, _SECOND)}, problem id, req2 id, requirement2 id, issue2 id, bug2 id",
    "label": "label, class, gold label, labels, is_duplicate, is_conflict, is_related, duplicate, conflict, related, "
    "relation, relationship, verdict, annotation, judgement, judgment, decision, target, gold, ground truth, y",
    "group": "review_id, group, group id",
    "source": "app, tracker, project, dataset, document, source",
}
PAIRS = Layout(_ROLES, ["text_a|title_a", "text_b|title_b"])
ID_PAIRS = Layout({role: _ROLES[role] for role in ("id_a", "id_b", "label", "group", "source")}, ["id_a", "id_b"])


def pair_rows(match: Match, options: ReadOptions, task: str | None, tally: Tally) -> pd.DataFrame:
    """The table's pairs, with the `COLUMNS` and their `file` and `place`. Without a task, labels are not read."""
    match = _as_own_output(match, options)
    if not task:
        match = match.without("label")
    tally.use(match)
    rows = located(match.table).assign(**{role: match[role] for role in COLUMNS})
    rows["is_verdict"] = _holds_verdicts(match)
    for side in "ab":
        texts = (match[f"title_{side}"] + "\n" + rows[f"text_{side}"]).str.strip()
        rows[f"text_{side}"] = texts.str.slice(0, MAX_PAIR_TEXT_CHARACTERS)
    return rows.assign(label=_labels(match, task)) if task else rows


def _as_own_output(match: Match, options: ReadOptions) -> Match:
    """In pairsift's own sheets, `label` is a model's guess, `group` a group of stories, and formulas are guarded."""
    present = columns_by_key(match.table)
    is_story_list = {"action", "problem", "score", "group"} <= present.keys()
    is_reviewed = "reviewedlabel" in present
    if not (is_story_list or is_reviewed or _holds_verdicts(match)):
        return match
    columns = dict(match.columns)
    if is_story_list and not options.group_column and columns.get("group") == present["group"]:
        del columns["group"]
    if is_reviewed and not options.label_column:
        columns["label"] = present["reviewedlabel"]
    return Match(replace(match.table, cells=unguard(match.table.cells), stored=None), columns)


def _holds_verdicts(match: Match) -> bool:
    """Whether the table is a scan's llm_labels.csv, whose labels a language model gave."""
    return "labelledbymodel" in columns_by_key(match.table)


def _labels(match: Match, task: str) -> pd.Series | str:
    if column_key(match.columns.get("label", "")) == "reviewedlabel":
        return read_marks(match["label"], task)
    if "label" in match:
        # Under such a name, "yes" means a duplicate even where the task's positive label is "conflict".
        asks_duplicate = task == "conflicts" and column_key(match.columns["label"]) in ("duplicate", "isduplicate")
        return read_labels(match, PAIR_LABELS["duplicates" if asks_duplicate else task])
    _refuse_unnamed_labels(match, task)
    positive = next(iter(PAIR_LABELS[task]))
    logger.info("%s has no label column: each of its pairs counts as %s.", match.table.name, positive)
    return positive


def _refuse_unnamed_labels(match: Match, task: str) -> None:
    """Pairs without labels are all positive, which would be a silent misreading if the labels only had an odd name."""
    for name, column in match.table.cells.items():
        if name not in match.columns.values() and holds_labels(column, PAIR_LABELS[task]):
            raise PairsiftError(
                f"{match.table.name}: the column {name!r} seems to hold labels. "
                f"Give --label-column {name!r}, or remove it if every pair is positive."
            )
