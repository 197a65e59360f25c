"""Choose the best model on validation rows, and measure every model on test rows."""

from typing import Any, Literal, TypedDict

import pandas as pd

from pairsift.core.tasks import Task
from pairsift.evaluation.metrics import log_losses, metrics_by_fold
from pairsift.evaluation.options import ChoiceOptions
from pairsift.evaluation.statistics import paired_interval

ONE_SIDED = ("text_a_only", "text_b_only")


class Choice(TypedDict):
    """The facts behind the choice of the best model."""

    lowest_log_loss: str
    favourite: str | None  # None if there is none among the models
    lead: float | None  # of the first over the favourite, in mean log loss for a validation row
    lead_needed: float | None


class Comparison(TypedDict):
    """The greater part of metrics.json."""

    best: str
    chosen_by: Literal["validation log_loss", "favourite"]
    choice: Choice
    headline: str
    labels: list[str]
    models: dict[str, dict[str, Any]]  # each one's test figures, with std, by_fold, validation and against_best
    warnings: list[str]


def compare(predictions: pd.DataFrame, task: Task, options: ChoiceOptions) -> Comparison:
    """`predictions` has a row for each model and each validation or test row of each fold."""
    labels = task.present(predictions["label"])
    validation_rows = _by_model(predictions, "validation")
    test_rows = _by_model(predictions, "test")
    validation = {name: metrics_by_fold(rows, labels).mean().to_dict() for name, rows in validation_rows.items()}
    ranked = sorted(validation, key=lambda name: validation[name]["log_loss"])

    choice = _weigh_against_favourite(ranked, validation_rows, labels, options)
    best = winner(choice)
    headline = _headline(task, labels)

    models = {}
    for name in dict.fromkeys([best, *ranked]):
        folds = metrics_by_fold(test_rows[name], labels)
        models[name] = folds.mean().to_dict() | {
            "std": folds.std(ddof=0).to_dict(),
            "by_fold": folds.to_dict("list"),
            "validation": validation[name],
            "against_best": paired_interval(test_rows[name], test_rows[best], labels, headline),
        }
    return {
        "best": best,
        "chosen_by": "validation log_loss" if best == choice["lowest_log_loss"] else "favourite",
        "choice": choice,
        "headline": headline,
        "labels": labels,
        "models": models,
        "warnings": _one_sided_warnings({name: models[name][headline] for name in models}, best, headline),
    }


def _by_model(predictions: pd.DataFrame, split: str) -> dict[str, pd.DataFrame]:
    rows = predictions[predictions["split"] == split]
    return dict(list(rows.groupby("model", sort=False)))


def _headline(task: Task, labels: list[str]) -> str:
    if task.ordered:
        return "accuracy"
    return "f1" if len(labels) == 2 else "macro_f1"


def _weigh_against_favourite(
    ranked: list[str], rows: dict[str, pd.DataFrame], labels: list[str], options: ChoiceOptions
) -> Choice:
    # A model that ignores one text is there to expose a leak, never to be used.
    usable = [name for name in ranked if name not in ONE_SIDED] or ranked
    leader = usable[0]
    if options.favourite is None or options.favourite not in usable:
        return {"lowest_log_loss": leader, "favourite": None, "lead": None, "lead_needed": None}

    def losses(name: str) -> pd.Series:
        return log_losses(rows[name].set_index(["fold", "pair_id"]), labels)

    lead_by_row = losses(options.favourite) - losses(leader)
    return {
        "lowest_log_loss": leader,
        "favourite": options.favourite,
        "lead": float(lead_by_row.mean()),
        "lead_needed": float(options.standard_errors * lead_by_row.sem()),
    }


def winner(choice: Choice) -> str:
    """The favourite, unless another model's lead over it is clear."""
    favourite, lead, lead_needed = choice["favourite"], choice["lead"], choice["lead_needed"]
    if favourite is None or lead is None or lead_needed is None or lead > lead_needed:
        return choice["lowest_log_loss"]
    return favourite


def _one_sided_warnings(scores: dict[str, float], best: str, headline: str) -> list[str]:
    if best in ONE_SIDED:
        return []
    return [
        f"{best} does no better than {name}, which reads only one text of each pair (test {headline} "
        f"{scores[best]:.3f} against {scores[name]:.3f}). Either one text gives the label away, or {best} has not "
        "learnt how the two relate."
        for name in ONE_SIDED
        if name in scores and scores[name] >= scores[best]
    ]
