"""Training data of whichever kind the files hold."""

from collections.abc import Sequence
from pathlib import Path

from pairsift.core.errors import PairsiftError
from pairsift.readers.layouts import describe
from pairsift.readers.options import ReadOptions
from pairsift.readers.pair_rows import PAIRS
from pairsift.readers.pairs import holds_pairs, pairs_from
from pairsift.readers.reading import Reading
from pairsift.readers.reports import reports_from
from pairsift.readers.requirements import REQUIREMENTS, load_document
from pairsift.readers.reviews import REVIEWS, reviews_from
from pairsift.readers.tables import load_tables
from pairsift.readers.trackers import REPORTS

_ALTERNATIVES = {
    "stories": (REVIEWS, "reviews with a 'text' column (--text-column)"),
    "conflicts": (REQUIREMENTS, "a file of id pairs ('id_a', 'id_b') together with the requirements"),
    "duplicates": (REPORTS, "reports with 'id', 'title' (--title-column) and 'duplicates' columns"),
}


def read_training(paths: Sequence[Path], options: ReadOptions, task: str) -> Reading:
    """Pairs for any task; otherwise reviews for stories, or reports for duplicates."""
    if task not in _ALTERNATIVES:
        raise PairsiftError(f"Unknown task {task!r}. Use {', '.join(_ALTERNATIVES)}.")
    layout, alternative = _ALTERNATIVES[task]
    tables = load_tables(paths, options, [*PAIRS.names, *layout.names], load_document if task == "conflicts" else None)
    names_pairs = options.text_a_column or options.text_b_column or options.label_column
    are_all_empty = all(table.cells.empty for table in tables)
    if names_pairs or are_all_empty or any(holds_pairs(table, options) for table in tables):
        return pairs_from(tables, options, task)
    if task != "conflicts" and (options.text_column or any(layout.fits(table, options) for table in tables)):
        return reviews_from(tables, options, for_training=True) if task == "stories" else reports_from(tables, options)
    raise PairsiftError(
        f"Cannot train on {tables[0].name}. {describe(tables[0])}. The {task} task needs pairs in the columns "
        "'text_a', 'text_b' and 'label' (or give --text-a-column, --text-b-column and --label-column), "
        f"or {alternative}."
    )
