"""From a list of requirements to the pairs that a reviewer should read."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from pairsift.core.pairs import text_key
from pairsift.models.classifier import Classifier
from pairsift.review.marks import find_decisions
from pairsift.scans.conflicts.candidates import specifications, with_texts
from pairsift.scans.conflicts.options import ConflictOptions
from pairsift.scans.conflicts.reasons import reasons
from pairsift.scans.scores import model_probabilities, score_counts

COLUMNS = ["id_a", "id_b", "text_a", "text_b", "label", "score", "reason"]


class ConflictSummary(TypedDict):
    """Counts for the page and for MLflow."""

    requirements: int
    specifications: int
    across_files: bool
    candidates: int
    settled: int
    confirmed: int
    confirmed_pairs: list[dict[str, str]]
    conflicts: int
    duplicates: int
    threshold: float | None  # None when the model takes its likeliest label
    score_counts: list[int]
    places: dict[str, str]  # by id: the headings above each requirement that is shown


@dataclass(frozen=True)
class ConflictScan:
    pairs: pd.DataFrame  # COLUMNS, best first
    summary: ConflictSummary


def score_candidates(
    requirements: pd.DataFrame, candidates: pd.DataFrame, model: Classifier, options: ConflictOptions
) -> pd.DataFrame:
    """The candidates (`a`, `b`) with their ids, texts, `label`, `score` and `p_duplicate`.

    The score is the model's probability of a conflict.
    """
    pairs = with_texts(candidates[["a", "b"]], requirements)
    # Two copies of one text are one requirement said twice, which leaves a model nothing to judge.
    is_copy = pairs["text_a"].map(text_key) == pairs["text_b"].map(text_key)
    parts = [pairs[is_copy].assign(label="duplicate", score=0.0, p_duplicate=1.0)]
    list_of_row = specifications(requirements, options)
    for name, judged in pairs[~is_copy].groupby(list_of_row.iloc[pairs["a"][~is_copy]].array):
        whole_list = requirements["text"][list_of_row == name].tolist()
        parts.append(_judged(judged, whole_list, model, options.threshold))
    return pd.concat(parts).sort_index()


def list_findings(
    requirements: pd.DataFrame,
    scored: pd.DataFrame,
    model: Classifier,
    options: ConflictOptions,
    top: int | None = None,
    marks: pd.DataFrame | None = None,
) -> ConflictScan:
    """The findings that `marks` leave open, or with `top` that many pairs whatever their label."""
    decisions = find_decisions(marks, requirements, "conflicts")
    is_settled = decisions.labels_at(scored["a"], scored["b"]) != ""
    confirmed = decisions.confirmed_pairs("conflict", requirements)

    ranked = scored[~is_settled].sort_values(
        ["score", "text_a", "text_b"], ascending=[False, True, True], kind="stable"
    )
    listed = ranked[ranked["label"] != "neutral"] if top is None else ranked.head(top)
    listed = listed.assign(score=listed["score"].round(4), reason=_with_reasons(listed, model))

    shown_ids = pd.concat([pairs[side] for pairs in (listed, confirmed) for side in ("id_a", "id_b")])
    summary = ConflictSummary(
        requirements=len(requirements),
        specifications=int(specifications(requirements, options).nunique()),
        across_files=options.across_files,
        candidates=len(scored),
        settled=int(is_settled.sum()),
        confirmed=len(confirmed),
        confirmed_pairs=confirmed.to_dict("records"),
        conflicts=int((ranked["label"] == "conflict").sum()),
        duplicates=int((ranked["label"] == "duplicate").sum()),
        threshold=options.threshold or model.calibration.threshold,
        score_counts=score_counts(ranked["score"]),
        places=_places(requirements, shown_ids),
    )
    return ConflictScan(listed[COLUMNS].reset_index(drop=True), summary)


def _with_reasons(listed: pd.DataFrame, model: Classifier) -> pd.Series:
    """A language model's reason where there is one, and otherwise the judge's."""
    given = listed.get("reason", pd.Series("", index=listed.index)).astype(str)
    lacking = listed[given == ""]
    return given.mask(given == "", pd.Series(reasons(lacking, model), index=lacking.index, dtype=str))


def _judged(pairs: pd.DataFrame, whole_list: list[str], model: Classifier, threshold: float | None) -> pd.DataFrame:
    predicted = model_probabilities(model, pairs, whole_list, "conflict")
    judged = pairs.join(predicted.reindex(columns=["label", "score", "p_duplicate"], fill_value=0.0))
    if threshold is not None:
        otherwise = judged["label"].replace("conflict", "neutral")
        judged["label"] = np.where(judged["score"] >= threshold, "conflict", otherwise)
    return judged


def _places(requirements: pd.DataFrame, ids: pd.Series) -> dict[str, str]:
    shown = requirements[requirements["id"].isin(ids)]
    places = shown["section"]
    if requirements["document"].nunique() > 1:
        places = (shown["document"] + " > " + places).str.removesuffix(" > ")
    return dict(zip(shown["id"], places, strict=True))
