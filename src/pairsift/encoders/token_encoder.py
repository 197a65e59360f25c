"""A sentence encoder's checkpoint as a torch network that leaves out the pooling."""

from torch import Tensor

from pairsift.encoders.networks import SentenceEncoder


class TokenEncoder(SentenceEncoder):
    """Gives a vector for each token of each text."""

    def outputs(self, inputs: dict[str, Tensor]) -> Tensor:
        return self.transformer(**inputs).last_hidden_state
