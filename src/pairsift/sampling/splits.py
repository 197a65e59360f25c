"""Folds, each with training, validation and test rows."""

import logging
from dataclasses import dataclass

import pandas as pd

from pairsift.core.errors import PairsiftError
from pairsift.core.tasks import Task
from pairsift.sampling.options import SplitOptions, SplitUnit
from pairsift.sampling.partitions import assign_folds, numbered_pairs, partition

ENOUGH_FOR_ONE_FOLD = 2000  # pairs of each class
_DEFAULT_FOLDS = 3
_FEWEST_GROUPS = 5  # of a class, to fill the default folds
_FEWEST_TRAINING_GROUPS = 2  # of each class
_LOOSER_UNIT: dict[SplitUnit, SplitUnit] = {"source": "text", "text": "group"}
# Cutting texts in two would drop half of the pairs.
_FEWEST_PARTS: dict[SplitUnit, int] = {"source": 2, "text": 3}
_NEAR_ENOUGH = 0.75  # of the validation share that was asked for
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _FittingRows:
    """The rows that a model may see, and the unit that does not cross between the two kinds."""

    train: pd.DataFrame
    validation: pd.DataFrame
    unit: SplitUnit

    @property
    def validation_share(self) -> float:
        return len(self.validation) / (len(self.train) + len(self.validation))


def without_scarce_side_labels(pairs: pd.DataFrame, task: Task, options: SplitOptions) -> pd.DataFrame:
    """A few duplicates must not keep a file of conflicts from being trained on. `pairs` comes from `group_pairs`."""
    if options.by == "source":
        return pairs
    for label, groups in _groups_per_class(pairs).items():
        if label in task.labels[1:-1] and groups < _FEWEST_GROUPS and task.labels[0] in set(pairs["label"]):
            log.warning("Leaving out the %s pairs, since fewer than %d of them are unrelated.", label, _FEWEST_GROUPS)
            pairs = pairs[pairs["label"] != label].reset_index(drop=True)
    return pairs


def split_pairs(
    pairs: pd.DataFrame, task: Task, folds: int | None, options: SplitOptions, seed: int
) -> list[pd.DataFrame]:
    """The rows of each evaluation fold, and last those of the final fit, each with a `split`.

    `pairs` comes from `group_pairs`. Without `folds`, there are three, or a single test set where every class is large
    enough for a steady figure. Validation rows are split off by `options.by`, as test rows are. Where there are too few
    sources for that they are split off by text, and where there are too few texts, by group.
    """
    if set(pairs["label"]) == {task.negative}:
        raise PairsiftError(f"every pair is labelled {task.negative}: one class is not enough to learn from")
    if folds is None:
        is_large = pairs["label"].value_counts().min() >= ENOUGH_FOR_ONE_FOLD
        folds = 1 if is_large and options.by != "text" else _DEFAULT_FOLDS

    rows = numbered_pairs(pairs, task)
    test_parts = partition(rows, options.by, folds if folds > 1 else round(1 / options.test_share), seed)
    tables, validation_units = [], []
    for fold in range(folds):
        test, rest = test_parts.hold_out(fold)
        fitting = _split_off_validation(rest, options, seed)
        table = pd.concat([_fitting_table(pairs, fitting), pairs.iloc[test.index].assign(split="test")])
        _require_every_class(table, pairs, folds, options)
        tables.append(table)
        validation_units.append(fitting.unit)

    if not options.refit:
        _warn_of_looser_units(validation_units, options.by)
        return [*tables, tables[0][tables[0]["split"] != "test"]]
    final = _split_off_validation(rows, options, seed)
    _warn_of_looser_units([*validation_units, final.unit], options.by)
    return [*tables, _fitting_table(pairs, final)]


def _fitting_table(pairs: pd.DataFrame, fitting: _FittingRows) -> pd.DataFrame:
    train = pd.Series("train", index=fitting.train.index)
    validation = pd.Series("validation", index=fitting.validation.index)
    split = pd.concat([train, validation]).sort_index()
    return pairs.iloc[split.index].assign(split=split.to_numpy())


def _split_off_validation(rows: pd.DataFrame, options: SplitOptions, seed: int) -> _FittingRows:
    if rows.empty:
        return _FittingRows(rows, rows, options.by)
    fitting = _by_strictest_unit(rows, options.by, options.validation_share, seed + 1)
    if options.train_share == 1:
        return fitting
    percentile = assign_folds(rows["group"].to_numpy(), rows["label"].to_numpy(), 100, seed + 2)
    kept = rows.index[percentile < round(100 * options.train_share)]
    return _FittingRows(fitting.train[fitting.train.index.isin(kept)], fitting.validation, fitting.unit)


def _by_strictest_unit(rows: pd.DataFrame, unit: SplitUnit, share: float, seed: int) -> _FittingRows:
    scarcest = _groups_per_class(rows).min()
    parts = max(3, min(round(1 / share), scarcest // 2))  # two groups of each class, if there are six
    while unit in _LOOSER_UNIT:
        if fitting := _by_text_or_source(rows, unit, parts, share, seed):
            return fitting
        unit = _LOOSER_UNIT[unit]
    validation, train = partition(rows, unit, parts, seed).hold_out(parts - 1)
    return _FittingRows(train, validation, unit)


def _by_text_or_source(
    rows: pd.DataFrame, unit: SplitUnit, most_parts: int, share: float, seed: int
) -> _FittingRows | None:
    """The usable part that is nearest to `share` of the rows, if there is one.

    Sources differ in size and in their classes, and a part of the texts holds far less than that part of the pairs. So
    the rows are cut into ever fewer parts, until one is large enough.
    """
    groups_per_class = _groups_per_class(rows)
    usable: list[_FittingRows] = []
    for parts in range(most_parts, _FEWEST_PARTS[unit] - 1, -1):
        cut = partition(rows, unit, parts, seed)
        for part in range(parts):
            validation, train = cut.hold_out(part)
            candidate = _FittingRows(train, validation, unit)
            if _is_usable(candidate, groups_per_class):
                usable.append(candidate)
        usable = sorted(usable, key=lambda candidate: abs(candidate.validation_share - share))[:1]
        if usable and usable[0].validation_share >= _NEAR_ENOUGH * share:
            break
    return usable[0] if usable else None


def _is_usable(fitting: _FittingRows, groups_per_class: pd.Series) -> bool:
    """Whether each class has enough on both sides, and no more is held out than is trained on."""
    if len(fitting.validation) > len(fitting.train):
        return False
    fewest_validation_groups = (groups_per_class // 3).clip(1, 2)
    in_validation = _groups_per_class(fitting.validation).reindex(groups_per_class.index, fill_value=0)
    in_training = _groups_per_class(fitting.train).reindex(groups_per_class.index, fill_value=0)
    # A rare class may lie mostly in one source, and must not go to validation with it.
    fewest_training_groups = (in_validation // 2).clip(lower=_FEWEST_TRAINING_GROUPS)
    return bool((in_validation >= fewest_validation_groups).all() and (in_training >= fewest_training_groups).all())


def _groups_per_class(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby("label")["group"].nunique()


def _warn_of_looser_units(used: list[SplitUnit], asked: SplitUnit) -> None:
    looser = [unit for unit in used if unit != asked]
    if looser:
        log.warning(
            "In %d of %d fits, too few %ss are left to validate on unseen ones, so validation rows are split by %s.",
            len(looser),
            len(used),
            asked,
            " or ".join(sorted(set(looser))),
        )


def _require_every_class(table: pd.DataFrame, pairs: pd.DataFrame, folds: int, options: SplitOptions) -> None:
    groups = table.groupby(["label", "split"])["group"].nunique().to_dict()
    needed = {"train": _FEWEST_TRAINING_GROUPS, "validation": 1, "test": 1}
    for label in sorted(pairs["label"].unique()):
        if all(groups.get((label, split), 0) >= count for split, count in needed.items()):
            continue
        members = pairs[pairs["label"] == label]
        unit = "source" if options.by == "source" else "group"
        raise PairsiftError(
            f"too few {label} pairs for {folds} fold(s) split by {options.by}: {len(members)} pair(s) in "
            f"{members[unit].nunique()} {unit}(s). Each fold needs some to train on, to validate and to test. "
            "Label more, or change the number of folds"
        )
