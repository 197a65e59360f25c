"""Fine-tune a transformer on the two texts of each pair, joined."""

import pandas as pd
import torch

from pairsift.core.pairs import text_pairs
from pairsift.encoders.adapters import add_adapter
from pairsift.encoders.checkpoints import fingerprint
from pairsift.encoders.first_token import attend_from_first_token
from pairsift.encoders.frozen import FrozenLayers
from pairsift.encoders.hardware import device
from pairsift.encoders.networks import PairNetwork
from pairsift.encoders.pretrained import TrainedNetwork
from pairsift.encoders.snapshots import History
from pairsift.encoders.tokens import Tokens
from pairsift.models.neural import fit_on_pairs, swapped
from pairsift.models.options import CrossEncoderOptions
from pairsift.models.scorer import Scorer


def fine_tune(
    scorer: Scorer, options: CrossEncoderOptions, train: pd.DataFrame, stopping: pd.DataFrame, seed: int
) -> tuple[TrainedNetwork, History]:
    """A network that gives the logits of the scorer's labels, and its losses."""
    torch.manual_seed(seed)
    network = PairNetwork(options.checkpoint, scorer.labels, options.mark_shared_tokens)
    if options.light:
        network.lighten()
    frozen = FrozenLayers(network, options.frozen_share)
    if options.adapter_rank:
        add_adapter(network, options.adapter_rank, network.head)
    else:
        attend_from_first_token(network.transformer)

    def tokens(rows: pd.DataFrame) -> list[Tokens]:
        return network.tokenizer.tokenize(text_pairs(rows), options.max_tokens)

    orders = [tokens(train)]
    if (options.swap_texts or options.both_orders) and not scorer.task.ordered:
        orders.append(tokens(swapped(train)))
    stopping_rows = tokens(stopping) if options.epochs > 1 else []  # one epoch leaves nothing to choose
    is_read_again = options.keep_frozen_outputs or options.epochs > len(orders)
    if is_read_again and device().type == "cpu":  # a GPU runs the frozen layers sooner than it fetches their output
        every_row = [row for rows in (*orders, stopping_rows) for row in rows]
        frozen.remember(every_row, on_disk=options.keep_frozen_outputs)

    validation = (stopping_rows, scorer.classes(stopping)) if stopping_rows else None
    start = (fingerprint(options.checkpoint), scorer.labels)
    history = fit_on_pairs(network, frozen, orders, scorer.classes(train), validation, options, seed, start)
    return TrainedNetwork.of(network, "classifier", options.max_tokens), history
