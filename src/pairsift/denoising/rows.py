"""Act on what confident learning and people found in one fold's training rows."""

import numpy as np
import pandas as pd

from pairsift.denoising.confident import LabelIssues
from pairsift.denoising.options import DenoiseOptions


def clean_rows(
    rows: pd.DataFrame, labels: list[str], issues: LabelIssues, reviewed: pd.Series, options: DenoiseOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to train on, and the flagged rows with what became of them.

    `reviewed` holds a person's label for each row, or nothing. A person's word always stands.
    """
    suggested = np.array(labels)[issues.suggested]
    decided = reviewed.notna().to_numpy()
    acted = issues.actionable & ~decided & (options.action != "flag")
    outcome = np.select([decided, acted], ["reviewed", "removed" if options.action == "remove" else "flipped"], "kept")
    flagged = rows.assign(suggested_label=suggested, score=issues.score, outcome=outcome)[issues.flagged]
    cleaned = rows.assign(label=np.select([decided, outcome == "flipped"], [reviewed, suggested], rows["label"]))
    return cleaned[outcome != "removed"].astype({"label": str}), flagged


def for_review(flagged: list[pd.DataFrame]) -> pd.DataFrame:
    """The rows that any fold flagged, each once, the most doubtful first."""
    columns = ["text_a", "text_b", "label", "suggested_label", "score", "outcome"]
    if not flagged:
        return pd.DataFrame(columns=columns, dtype=str)
    rows = pd.concat(flagged).drop_duplicates("pair_id").sort_values("score", ascending=False, kind="stable")
    return rows[columns].round({"score": 4})
