import numpy as np
import pytest
import torch

from pairsift.encoders import training
from pairsift.encoders.cuda_graphs import Replayed
from pairsift.encoders.options import Schedule

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("waits", [False, True])
def test_a_step_is_recorded_once_for_each_shape_unless_it_waits_for_the_gpu(waits):
    def double(inputs):
        two = inputs["x"].new_full([], 2)
        return inputs["x"] * (two.item() if waits else two)

    step = Replayed(double)
    for value, size in enumerate([3, 5, 3, 5, 3, 7]):
        assert step({"x": torch.full([size], value, device="cuda")}).tolist() == [2 * value] * size
    assert len(step.recordings) == (0 if waits else 2)


def test_replayed_steps_learn_the_same_weights_as_plain_ones():
    rows = torch.randn(100, 8, device="cuda")

    def fit(replays):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1)).cuda()

        def inputs(batch):
            return {"rows": rows[batch]}

        def loss(tensors):
            return (network(tensors["rows"]).float() - 1).square().mean()

        batch_loss = loss if replays else lambda batch: loss(inputs(batch))
        schedule = Schedule(epochs=3, batch_size=16, learning_rate=0.01)
        training.fit_network(network, np.ones(100), batch_loss, None, schedule, 0, replays, inputs if replays else None)
        return network[0].weight

    torch.testing.assert_close(fit(replays=True), fit(replays=False))
