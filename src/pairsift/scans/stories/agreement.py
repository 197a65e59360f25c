"""How well an encoder's groups, and its links from actions to problems, agree with a corpus's labels."""

import numpy as np
import pandas as pd

from pairsift.scans.stories.clustering import cluster_problems


def group_agreement(labels: pd.DataFrame, vectors: np.ndarray, similarity: float | None) -> float:
    """The adjusted mutual information of the reviews' main groups and names, as a mean over the apps.

    `labels` has `app`, `name` and `main`, and a row for each vector.
    """
    from sklearn.metrics import adjusted_mutual_info_score  # slow to import

    scores = []
    for rows in labels.groupby("app").indices.values():
        app = labels.iloc[rows]
        clusters = cluster_problems(vectors[rows], similarity)
        scores.append(adjusted_mutual_info_score(app.loc[app["main"], "name"], clusters[app["main"]]))
    return float(np.mean(scores))


def action_agreement(labels: pd.DataFrame, problems: np.ndarray, stories: np.ndarray, actions: np.ndarray) -> float:
    """How often an action lies nearer to its problem as other reviews tell it than to another problem of its app.

    `problems` has a vector for each row of `labels`, and `actions` one for each of the rows at the positions `stories`.
    """
    apps, names, reviews = (labels[column].to_numpy() for column in ("app", "name", "review_id"))
    shares = []
    for row, action in zip(stories, actions, strict=True):
        is_comparable = (apps == apps[row]) & (reviews != reviews[row])
        same = problems[is_comparable & (names == names[row])] @ action
        others = problems[is_comparable & (names != names[row])] @ action
        if len(same) and len(others):
            shares.append(np.greater.outer(same, others).mean())
    return float(np.mean(shares)) if shares else float("nan")
