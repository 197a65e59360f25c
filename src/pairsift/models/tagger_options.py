"""Settings of the span tagger's training."""

from pydantic import Field

from pairsift.core.options import Options
from pairsift.encoders.checkpoints import ENCODER
from pairsift.encoders.options import Schedule


class TaggerOptions(Options):
    """How `train_tagger` trains the tagger that finds actions and problems."""

    checkpoint: str = Field(ENCODER, description="The sentence encoder that is fine-tuned")
    adapter_rank: int = Field(64, ge=1, description="The rank of the adapter that is trained")
    epochs: int = Field(4, ge=1, description="Passes over the training reviews")
    batch_size: int = Field(16, ge=1, description="Reviews per step")
    learning_rate: float = Field(1.2e-3, gt=0, description="Peak learning rate")
    held_out_share: float = Field(0.1, gt=0, lt=1, description="Share of the apps kept from training, to measure on")

    @property
    def schedule(self) -> Schedule:
        return Schedule(epochs=self.epochs, batch_size=self.batch_size, learning_rate=self.learning_rate)
