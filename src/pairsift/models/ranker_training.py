"""Fit a ranker to trackers in which many duplicates have no link."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from pairsift.models.ranker import Network, Ranker, fit_weights, network_inputs

THRESHOLDS = np.array([0.5, 0.004])
LINEAR_L2 = 15.0
GOING_ON_L2 = 60.0  # holds the linear weights towards those that training goes on from
NETWORK_L2 = 25.0
DIRECT_L2 = 120.0
NETWORKS = 3
UNITS = 16
HARDEST = 14  # candidates of each query, by the linear model, that the network is trained on
QUERIES_PER_STEP = 256
STEPS = (200, 1200)  # at least and at most; one for every ten queries
LEARNING_RATE = 0.02
INFORMATIVE_ODDS = 4.0  # how much more often a query of which something is known is drawn


def fit_ranker(start: Ranker, examples: pd.DataFrame, features: list[str], seed: int) -> Ranker:
    """Go on from the weights of `start`, if it has a network, and otherwise only use its encoder.

    `examples` has the `features` of each query's candidates, and the columns that `tracker_examples` describes.
    """
    examples = examples.assign(newer=examples["query"])
    if start.network:
        ranker, l2 = start, GOING_ON_L2
    else:
        mean = examples.loc[examples["same_bug"] & ~examples["certain"], features].mean().to_numpy()
        deviation = examples[features].std().clip(lower=0.05).to_numpy()
        ranker, l2 = Ranker(start.encoder, features, mean, deviation, np.zeros(len(features)), THRESHOLDS), LINEAR_L2
    ranking = examples[examples["ranking_weight"] > 0]
    ranker = replace(ranker, weights=fit_weights(ranker, ranking.assign(weight=ranking["ranking_weight"]), l2))

    values = ranker.standardised(examples)
    logits = values @ ranker.weights.astype(np.float32)
    inputs = network_inputs(examples, values, logits)
    return replace(ranker, network=_fit_network(start.network, _Queries(examples, inputs, logits), seed))


class _Queries:
    """The examples as tensors with a row for each query, and a column for each of its `HARDEST` candidates."""

    def __init__(self, examples: pd.DataFrame, inputs: np.ndarray, logits: np.ndarray) -> None:
        query, names = examples["query"].factorize()
        rank = pd.Series(logits).groupby(query).rank(method="first", ascending=False).to_numpy(int) - 1
        is_hard = rank < HARDEST

        def padded(values: np.ndarray) -> Tensor:
            table = np.zeros((len(names), HARDEST, *values.shape[1:]), values.dtype)
            table[query[is_hard], rank[is_hard]] = values[is_hard]
            return torch.from_numpy(table)

        self.lowest, self.highest = inputs.min(axis=0), inputs.max(axis=0)
        self.inputs = padded(np.column_stack([inputs, np.ones(len(inputs), np.float32)]))
        self.exists = padded(np.ones(len(examples), bool))
        self.same_bug = padded(examples["same_bug"].to_numpy())
        self.certain = padded(examples["certain"].to_numpy())
        self.link_rate = padded(examples["link_rate"].to_numpy(np.float32))
        self.weight = padded(examples["weight"].to_numpy(np.float32))[:, 0]

    def losses(self, log_odds: Tensor, rows: Tensor) -> Tensor:
        """The loss of each query in `rows`. `log_odds` has a first dimension for the networks."""
        same_bug, exists = self.same_bug[rows], self.exists[rows]
        originals = same_bug.sum(dim=1)
        # A pair without a link is either no duplicate, or one that triage did not link.
        unlinked = torch.log1p(-self.link_rate[rows] * log_odds.sigmoid())
        other = torch.where(self.certain[rows], logsigmoid(-log_odds), unlinked)
        likelihoods = torch.where(same_bug, logsigmoid(log_odds) / originals.clamp(min=1)[:, None], other)
        log_shares = log_odds.masked_fill(~exists, -50).log_softmax(dim=2)
        right_share = log_shares.masked_fill(~same_bug, -50).logsumexp(dim=2)
        return -((likelihoods * exists).sum(dim=2) + right_share * (originals > 0)).mean(dim=0)


def _fit_network(start: Network | None, queries: _Queries, seed: int) -> Network:
    generator = torch.Generator().manual_seed(seed)
    width = queries.inputs.shape[-1]
    if start:
        priors = [torch.tensor(weights) for weights in (start.hidden, start.output, start.direct)]
        hidden, output, direct = (prior.clone() for prior in priors)
    else:
        hidden = torch.randn(width, NETWORKS * UNITS, generator=generator) / width**0.5
        output = 0.05 * torch.randn(NETWORKS, UNITS, generator=generator)
        direct = torch.zeros(width)
        direct[-3:-1] = 1.5  # the linear model's logit and log softmax
        priors = [torch.zeros_like(hidden), torch.zeros_like(output), direct.clone()]
    weights = [weight.requires_grad_() for weight in (hidden, output, direct)]
    direct_l2 = torch.full((width,), DIRECT_L2)
    direct_l2[-5:] = 1.0  # a candidate's standing and the bias are nearly free
    penalties: list[float | Tensor] = [NETWORK_L2 / NETWORKS, NETWORK_L2 / NETWORKS, direct_l2]

    odds = torch.where((queries.same_bug | queries.certain).any(dim=1), INFORMATIVE_ODDS, 1.0)
    chances = queries.weight * odds
    optimizer = torch.optim.Adam(weights)
    steps = int(np.clip(len(chances) // 10, *STEPS))
    for step in range(steps):
        rows = torch.multinomial(chances, QUERIES_PER_STEP, replacement=True, generator=generator)
        inputs = queries.inputs[rows]
        units = torch.relu(inputs @ hidden).unflatten(-1, output.shape)
        log_odds = (units * output).sum(dim=-1).permute(2, 0, 1) + inputs @ direct
        loss = chances.sum() * (queries.losses(log_odds, rows) / odds[rows]).mean()
        for weight, prior, l2 in zip(weights, priors, penalties, strict=True):
            loss = loss + (l2 * (weight - prior) ** 2).sum()
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    lowest = np.minimum(queries.lowest, start.lowest) if start else queries.lowest
    highest = np.maximum(queries.highest, start.highest) if start else queries.highest
    return Network(lowest, highest, *(weight.detach().numpy() for weight in weights))
