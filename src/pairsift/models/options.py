"""Settings of the models."""

from typing import Literal

from pydantic import Field

from pairsift.core.options import Options
from pairsift.encoders.checkpoints import ENCODER, INFERENCE, LARGE_ENCODER, LARGE_INFERENCE, SMALL_INFERENCE
from pairsift.encoders.options import Schedule

Baseline = Literal["tfidf_cosine", "embedding_cosine", "text_a_only", "text_b_only", "tfidf_svm", "embedding_svm"]
TransformerModel = Literal["sift", "towers", "bi_encoder", "cross_encoder", "cascade", "bundled", "adapted"]
ModelName = Literal[TransformerModel, "bilstm", Baseline]


class ClassifierSchedule(Schedule):
    negatives_per_positive: int | None = Field(
        10, ge=1, description="Train on this many negatives, half of them the hardest; null keeps all"
    )


class BiLstmOptions(ClassifierSchedule):
    hidden: int = Field(256, ge=1, description="Units in each direction")
    dropout: float = Field(0.3, ge=0, lt=1, description="Dropout before the output layer")
    pooling: Literal["max", "final"] = Field("max", description="Pool over the tokens, or join the two final states")
    max_tokens: int = Field(96, ge=3, description="Tokens read of a pair")
    epochs: int = Field(20, ge=1, description="Most passes over the training rows")
    learning_rate: float = Field(1e-3, gt=0, description="Learning rate")
    decay: bool = Field(False, description="Warm the rate up, then lower it linearly")


class CrossEncoderOptions(ClassifierSchedule):
    batch_size: int = Field(16, ge=1, description="Rows per step")
    learning_rate: float = Field(2e-4, gt=0, description="Peak learning rate")
    checkpoint: str = Field(ENCODER, description="Any Hugging Face encoder, by name or folder")
    max_tokens: int = Field(128, ge=8, description="Tokens read of a pair")
    light: bool = Field(True, description="Freeze the word embeddings and skip attention dropout, for speed")
    frozen_share: float = Field(0.67, ge=0, lt=1, description="Share of the layers, from the lowest, left untrained")
    mark_shared_tokens: bool = Field(
        True, description="Mark the tokens that both texts hold, for a checkpoint that has no head for pairs yet"
    )
    both_orders: bool = Field(False, description="Average an unordered pair's scores over both orders")
    swap_texts: bool = Field(False, description="Train on an unordered pair in a random order in each epoch")
    adapter_rank: int | None = Field(None, ge=1, description="Train a low-rank adapter, and save only that")
    keep_frozen_outputs: bool = Field(
        False, description="Keep the frozen layers' outputs in the cache for later runs, at 50 to 150 kB a pair"
    )


class ScreenOptions(CrossEncoderOptions):
    checkpoint: str = Field(SMALL_INFERENCE, description="The small network that reads every pair")
    max_tokens: int = Field(320, ge=8, description="Tokens read of a pair")
    frozen_share: float = Field(0.34, ge=0, lt=1, description="Share of the layers, from the lowest, left untrained")
    mark_shared_tokens: bool = Field(
        False, description="Mark the tokens that both texts hold, for a checkpoint that has no head for pairs yet"
    )
    adapter_rank: int | None = Field(16, ge=1, description="Train a low-rank adapter, and save only that")
    epochs: int = Field(1, ge=1, description="Most passes over the training rows")
    batch_size: int = Field(32, ge=1, description="Rows per step")
    learning_rate: float = Field(1e-3, gt=0, description="Peak learning rate")
    negatives_per_positive: int | None = Field(3, ge=1, description="Train on this many negatives; null keeps all")


class JudgeOptions(ScreenOptions):
    checkpoint: str = Field(LARGE_INFERENCE, description="The large network that reads the pairs that pass")
    frozen_share: float = Field(0.5, ge=0, lt=1, description="Share of the layers, from the lowest, left untrained")
    adapter_rank: int | None = Field(12, ge=1, description="Train a low-rank adapter, and save only that")
    batch_size: int = Field(16, ge=1, description="Rows per step")
    learning_rate: float = Field(3e-4, gt=0, description="Peak learning rate")
    negatives_per_positive: int | None = Field(1, ge=1, description="Train on this many negatives; null keeps all")


class ContrastiveSchedule(Schedule):
    temperature: float = Field(0.07, gt=0, description="Temperature of the contrastive loss")
    batch_size: int = Field(128, ge=2, description="Positive pairs per step; each is a negative for the others")


class TowerOptions(ContrastiveSchedule):
    checkpoint: str = Field(LARGE_ENCODER, description="The frozen sentence encoder, by name or folder")
    temperature: float = Field(0.1, gt=0, description="Temperature of the contrastive loss")
    epochs: int = Field(6, ge=1, description="Most passes over the training rows")
    learning_rate: float = Field(1e-3, gt=0, description="Peak learning rate")
    weight_decay: float = Field(0.1, ge=0, description="AdamW's decay; 0 is plain Adam")


class BiEncoderOptions(ContrastiveSchedule):
    checkpoint: str = Field(ENCODER, description="The sentence encoder to tune, by name or folder")
    max_tokens: int = Field(40, ge=8, description="Tokens read of each text")
    epochs: int | None = Field(  # type: ignore[assignment]
        None, ge=1, description="Most passes over the training rows; unset, 3, or 1 for under 2,500 positives"
    )
    learning_rate: float = Field(2e-4, gt=0, description="Peak learning rate")
    adapter_rank: int | None = Field(None, ge=1, description="Train a low-rank adapter, and save only that")


class RetrieverOptions(BiEncoderOptions):
    max_tokens: int = Field(128, ge=8, description="Tokens read of each text")
    epochs: int = Field(1, ge=1, description="Most passes over the training rows")
    batch_size: int = Field(64, ge=2, description="Positive pairs per step; each is a negative for the others")
    learning_rate: float = Field(5e-4, gt=0, description="Peak learning rate")
    temperature: float = Field(0.05, gt=0, description="Temperature of the contrastive loss")
    adapter_rank: int | None = Field(12, ge=1, description="Train a low-rank adapter, and save only that")


class CascadeOptions(Options):
    retriever: RetrieverOptions = RetrieverOptions()
    screen: ScreenOptions = ScreenOptions()
    judge: JudgeOptions = JudgeOptions()
    screen_recall: float = Field(
        0.92, gt=0, le=1, description="Share of the validation rows' positives that must reach the judge"
    )


class SiftOptions(Options):
    use_list: bool = Field(True, description="Use each text's nearest neighbours in the whole list")
    use_meaning: bool = Field(False, description="Use inference scores and differences in wording for similar pairs")
    use_judge: bool = Field(False, description="Start from the bundled judge's scores for requirements")
    use_links: bool = Field(False, description="Use what the two texts' other labelled pairs imply")
    inference: str = Field(INFERENCE, description="The inference checkpoint, by name or folder")


class ModelOptions(Options):
    """All that any model needs. A saved model carries these."""

    encoder: str = Field(ENCODER, description="The frozen sentence encoder, which stands in for USE")
    calibrate: bool = Field(
        True, description="Calibrate and choose the threshold on held-out rows; else take the argmax"
    )
    duplicate_rarity: float = Field(
        1.0, gt=0, description="Calibrate for data in which duplicates are this many times rarer than in the labels"
    )
    sift: SiftOptions = SiftOptions()
    towers: TowerOptions = TowerOptions()
    bi_encoder: BiEncoderOptions = BiEncoderOptions()
    cross_encoder: CrossEncoderOptions = CrossEncoderOptions()
    cascade: CascadeOptions = CascadeOptions()
    bilstm: BiLstmOptions = BiLstmOptions()
