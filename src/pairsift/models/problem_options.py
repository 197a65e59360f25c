"""Settings of the problem encoder's training."""

from pydantic import Field

from pairsift.encoders.checkpoints import ENCODER, MULTILINGUAL_ENCODER
from pairsift.encoders.options import Schedule


class ProblemEncoderOptions(Schedule):
    """How `train_problems` trains the encoder that brings the wordings of one problem together."""

    checkpoint: str = Field(ENCODER, description="The sentence encoder that is fine-tuned for English")
    multilingual_checkpoint: str = Field(MULTILINGUAL_ENCODER, description="The one that learns to imitate it")
    adapter_rank: int = Field(16, ge=1, description="The rank of both adapters")
    epochs: int = Field(3, ge=1, description="Passes over the English examples")
    multilingual_epochs: int = Field(2, ge=1, description="Passes over the imitator's examples")
    learning_rate: float = Field(2e-3, gt=0, description="Peak learning rate; the imitator's is half of it")
    held_out_share: float = Field(0.1, gt=0, lt=1, description="Share of the apps kept from training, to measure on")
