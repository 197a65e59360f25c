import pytest

from pairsift.core.errors import PairsiftError
from pairsift.models.options import ModelOptions
from pairsift.models.storage import BUNDLED
from pairsift.runs.preflight import check_parameters
from pairsift.runs.selection import select_models

SCREEN = str(BUNDLED / "conflicts" / "screen")


def test_a_trained_pair_network_can_start_a_cross_encoder_but_not_an_encoder():
    selection = select_models(["cross_encoder"], ModelOptions(cross_encoder={"checkpoint": SCREEN}))
    check_parameters([selection], "conflicts")

    selection = select_models(["bi_encoder"], ModelOptions(bi_encoder={"checkpoint": SCREEN}))
    with pytest.raises(PairsiftError, match=r"Bad setting bi_encoder\.checkpoint"):
        check_parameters([selection], "conflicts")
