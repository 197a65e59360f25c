"""The page of a training run on a reviewer's marks."""

import numpy as np
import pandas as pd

from pairsift.evaluation.marks import MarksComparison
from pairsift.evaluation.metrics import log_losses
from pairsift.web.page import render

SURPRISES = 30


def marks_training_page(comparison: MarksComparison, predictions: pd.DataFrame) -> str:
    """The two models side by side, and the marks that the chosen one finds the least likely."""
    rows = predictions[predictions["model"] == comparison["best"]]
    rows = rows.assign(chance=np.exp(-log_losses(rows, comparison["labels"])))
    surprises = rows[rows["chance"] < 0.5].nsmallest(SURPRISES, "chance")
    return render("marks_training.html", run=comparison, surprises=surprises.to_dict("records"))
