"""Labelled pairs: tables of two texts, lists of id pairs, and Caspar's files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.masking import mask_table
from pairsift.core.pairs import pair_keys
from pairsift.readers.id_pairs import linked_pairs
from pairsift.readers.labels import PAIR_LABELS
from pairsift.readers.layouts import describe
from pairsift.readers.options import ReadOptions
from pairsift.readers.pair_rows import COLUMNS, ID_PAIRS, PAIRS, pair_rows
from pairsift.readers.reading import Reading, Tally
from pairsift.readers.requirements import REQUIREMENTS, load_document
from pairsift.readers.tables import Table, load_tables
from pairsift.readers.trackers import REPORTS

_CASPAR_PAIRS = ["id_a", "key word a", "text_a", "id_b", "key word b", "text_b"]
_CASPAR_NEGATIVES = ["id_a", "id_b", "label"]


def read_pairs(paths: Sequence[Path], options: ReadOptions, task: str, labelled: bool = True) -> Reading:
    """Pairs with the task's labels. Unless `labelled`, labels are blank and every row is kept, in order."""
    tables = load_tables(paths, options, [*PAIRS.names, *REQUIREMENTS.names, *REPORTS.names], load_document)
    return pairs_from(tables, options, task, labelled)


def holds_pairs(table: Table, options: ReadOptions) -> bool:
    """Whether a table lists pairs, by text or by id."""
    table = _with_caspar_header(table)
    return PAIRS.fits(table, options) or ID_PAIRS.fits(table, options)


def pairs_from(tables: Sequence[Table], options: ReadOptions, task: str, labelled: bool = True) -> Reading:
    """`read_pairs` for tables that are already loaded."""
    if task not in PAIR_LABELS:
        raise PairsiftError(f"Unknown task {task!r}. Use {', '.join(PAIR_LABELS)}.")
    if not labelled:
        options = options.model_copy(update={"label_column": None})
    tables = [_with_caspar_header(table) for table in tables]
    tally = Tally("pairs", tables)
    pairs = _all_pairs(tables, options, task if labelled else None, tally)
    if labelled:
        pairs = pairs.assign(id=pairs["id_a"], text=pairs["text_a"])  # by which a skipped pair is known
        pairs = tally.drop(pairs, pairs["label"] == "", "without a label")
        pairs = tally.drop(pairs, (pairs["text_a"] == "") | (pairs["text_b"] == ""), "without two texts")
        pairs = tally.drop(pairs, _is_overruled(pairs), "labelled by a model and also by a person")
    advice = "Each pair needs two texts and a label (reviewed_label, if that column exists)."
    return tally.finish(pairs[COLUMNS], advice)


def _is_overruled(pairs: pd.DataFrame) -> pd.Series:
    """A language model's verdict gives way to any other label of the same pair."""
    is_verdict = pairs.get("is_verdict", pd.Series(False, index=pairs.index)).eq(True)
    if not is_verdict.any():
        return is_verdict
    keys = pair_keys(mask_table(pairs[["text_a", "text_b"]]), ordered=False)  # verdicts are saved masked
    return is_verdict & keys.isin(keys[~is_verdict])


def _all_pairs(tables: Sequence[Table], options: ReadOptions, task: str | None, tally: Tally) -> pd.DataFrame:
    links, others = [], []
    for table in tables:
        if ID_PAIRS.fits(table, options) and not PAIRS.fits(table, options):
            links.append(table)
        elif not table.unread:
            others.append(table)
    if not links or options.text_a_column or options.text_b_column:
        parts = [pair_rows(match, options, task, tally) for match in PAIRS.select(tables, options)]
        return pd.concat(parts, ignore_index=True)
    if not others:
        raise PairsiftError(
            f"{links[0].name} has pairs of ids but no texts. {describe(links[0])}. "
            "Add the file that holds the texts, or give --text-a-column and --text-b-column."
        )
    return linked_pairs(ID_PAIRS.select(links, options), others, options, task, tally)


def _with_caspar_header(table: Table) -> Table:
    """Caspar's files have no header, but are known by their width and their two columns of event numbers."""
    for header in (_CASPAR_PAIRS, _CASPAR_NEGATIVES):
        if not table.headed and table.cells.shape[1] == len(header):
            cells = table.cells.set_axis(header, axis=1)
            if (cells["id_a"].str.strip() + cells["id_b"].str.strip()).str.isdigit().all():
                return replace(table, cells=cells, headed=True)
    return table
