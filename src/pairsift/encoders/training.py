"""The one training loop: bucketed batches, mixed precision, early stopping, and resuming after a kill."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pairsift.core.progress import progress
from pairsift.encoders.batching import padded_batches, training_batches
from pairsift.encoders.cuda_graphs import Inputs, Replayed
from pairsift.encoders.hardware import autocast, device, tokens_per_batch
from pairsift.encoders.options import Schedule
from pairsift.encoders.snapshots import Fit, History
from pairsift.storage.cache import cache_path, code_version, digest

SECONDS_BETWEEN_SNAPSHOTS = 20.0
WARM_UP_SHARE = 0.06
log = logging.getLogger(__name__)


def fit_network(
    network: torch.nn.Module,
    lengths: np.ndarray,
    batch_loss: Callable[[Any], Tensor],
    validation_loss: Callable[[], float] | None,
    schedule: Schedule,
    seed: int,
    key: Any,
    batch_inputs: Callable[[np.ndarray], Inputs] | None = None,
) -> History:
    """Train in place on rows of the given lengths, and return each epoch's losses.

    `batch_loss` gives the loss of the rows with some indices. With a `validation_loss` and a patience, the best
    epoch's weights are kept. `key` names the data and the first weights, so that a killed run finds its snapshot.
    With `batch_inputs`, `batch_loss` gets the tensors that it makes of the indices, which lets a GPU replay the steps.
    """
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    fit = Fit(weights, torch.optim.AdamW(weights.values(), weight_decay=schedule.weight_decay, fused=True))
    snapshot = cache_path("epochs", f"{digest(key, schedule, seed, code_version('encoders'))}.safetensors")
    if snapshot.is_file():
        fit.restore(snapshot)
        log.info("Found this fit in the cache, after %d epoch(s)", len(fit.history))
        if _finished(fit.history, schedule):
            return fit.history

    backpropagate = _backpropagation(fit, batch_loss, batch_inputs)
    saved_at = time.monotonic()
    while not _finished(fit.history, schedule):
        epoch = len(fit.history)
        rng = np.random.default_rng([seed, epoch])
        batches = training_batches(lengths, schedule.batch_size, rng)
        step_seeds = rng.integers(2**31, size=len(batches))  # so that a resumed fit draws the same dropout
        network.train()
        with progress(f"epoch {epoch + 1}", len(batches) - fit.step) as bar:
            while fit.step < len(batches):
                if time.monotonic() - saved_at > SECONDS_BETWEEN_SNAPSHOTS:
                    fit.save(snapshot)
                    saved_at = time.monotonic()
                torch.manual_seed(step_seeds[fit.step])
                rate = _learning_rate(schedule, epoch + (fit.step + 0.5) / len(batches))
                _take_step(fit, backpropagate, batches[fit.step], rate)
                bar.update()
        network.eval()
        _end_epoch(fit, len(lengths), validation_loss, keep_best=schedule.patience > 0)

    network.zero_grad()
    network.load_state_dict(fit.best_weights, strict=False)
    if snapshot.is_file():  # a long fit is kept, for the next run or trial that asks for the same
        fit.optimizer.state.clear()
        fit.best_weights = {}
        fit.save(snapshot)
    return fit.history


def run_network(network: Callable[[Sequence[Any]], Tensor], rows: Sequence[Any]) -> np.ndarray:
    """The output of a torch network in evaluation mode for each row, without gradients. A row has token `ids`."""
    batches = list(padded_batches([len(row.ids) for row in rows], tokens_per_batch()))
    with torch.no_grad(), autocast():
        outputs = [network([rows[index] for index in batch]) for batch in batches]
    original_order = np.argsort(np.concatenate(batches))
    return torch.cat(outputs).cpu().numpy()[original_order]


def run_in_chunks(network: Callable[[Sequence[Any]], Tensor], rows: Sequence[Any], chunks: int) -> Tensor:
    """The output for each row, with gradients. Rows of about one length go through the network together."""
    by_length = np.argsort([len(row.ids) for row in rows], kind="stable")
    outputs = [network([rows[index] for index in chunk]) for chunk in np.array_split(by_length, chunks)]
    return torch.cat(outputs)[np.argsort(by_length)]


def _backpropagation(
    fit: Fit, batch_loss: Callable[[Any], Tensor], batch_inputs: Callable[[np.ndarray], Inputs] | None
) -> Callable[[np.ndarray], Tensor]:
    """A function that sets the weights' gradients for the rows with some indices, and gives their loss."""
    replays = batch_inputs is not None and device().type == "cuda"

    def backpropagate(batch: np.ndarray | Inputs) -> Tensor:
        fit.optimizer.zero_grad(set_to_none=not replays)  # a replay needs the gradients to stay where they are
        with autocast():
            loss = batch_loss(batch)
        loss.backward()
        return loss.detach()

    if batch_inputs is None:
        return backpropagate
    from_inputs = Replayed(backpropagate) if replays else backpropagate
    return lambda batch: from_inputs(batch_inputs(batch))


def _take_step(fit: Fit, backpropagate: Callable[[np.ndarray], Tensor], batch: np.ndarray, rate: float) -> None:
    fit.optimizer.param_groups[0]["lr"] = rate
    loss = backpropagate(batch)
    fit.optimizer.step()
    fit.epoch_loss += loss.item() * len(batch)
    fit.step += 1


def _end_epoch(fit: Fit, rows: int, validation_loss: Callable[[], float] | None, keep_best: bool) -> None:
    losses = {"train_loss": fit.epoch_loss / rows}
    if validation_loss:
        losses["validation_loss"] = validation_loss()
    fit.history.append(losses)
    fit.step, fit.epoch_loss = 0, 0.0
    if validation_loss and keep_best and _epochs_since_best(fit.history) == 0:
        fit.best_weights = {name: weight.detach().clone() for name, weight in fit.weights.items()}


def _learning_rate(schedule: Schedule, epochs_done: float) -> float:
    if not schedule.decay:
        return schedule.learning_rate
    share_done = epochs_done / schedule.epochs
    rising = share_done / WARM_UP_SHARE
    falling = (1 - share_done) / (1 - WARM_UP_SHARE)
    return schedule.learning_rate * min(rising, falling)


def _epochs_since_best(history: History) -> int:
    losses = [epoch["validation_loss"] for epoch in history if "validation_loss" in epoch]
    return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def _finished(history: History, schedule: Schedule) -> bool:
    out_of_patience = 0 < schedule.patience <= _epochs_since_best(history)
    return len(history) >= schedule.epochs or out_of_patience
