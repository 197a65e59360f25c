"""Converts a Hugging Face sequence-to-sequence checkpoint to CTranslate2 with 8-bit weights."""

from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter
from ctranslate2.converters.transformers import BartLoader, register_loader
from transformers import AutoConfig, AutoTokenizer

from pairsift.augmentation.smoothing import smooth


def convert(source: Path, target: Path) -> None:
    if not (config := AutoConfig.from_pretrained(source)).is_encoder_decoder:
        raise ValueError(f"{config.model_type} is not a sequence-to-sequence architecture")
    _Converter(str(source)).convert(str(target), quantization="int8")


class _Converter(TransformersConverter):
    def load_model(self, *args: Any, **kwargs: Any) -> Any:
        model = super().load_model(*args, **kwargs)
        # CTranslate2 reads these two from the configuration, where transformers no longer writes them.
        if model.config.model_type in ("pegasus", "fsmt"):
            model.config.normalize_before = model.config.model_type == "pegasus"
            model.config.normalize_embedding = False
        if model.config.model_type == "t5" and model.config.is_gated_act:
            smooth(model, AutoTokenizer.from_pretrained(model.name_or_path))
        return model


@register_loader("FSMTConfig")
class _FairseqLoader(BartLoader):
    """CTranslate2 has no loader for fairseq's translators. They are BART's layers with two vocabularies."""

    @property
    def architecture_name(self) -> str:
        return "FSMTForConditionalGeneration"

    def get_model_spec(self, model: Any) -> Any:
        model.lm_head = model.model.decoder.output_projection
        return super().get_model_spec(model)

    def set_position_encodings(self, spec: Any, module: Any) -> None:
        spec.encodings = module.get_embedding(*module.weight.shape, module.padding_idx)[module.padding_idx + 1 :]

    def set_config(self, config: Any, model: Any, tokenizer: Any) -> None:
        super().set_config(config, model, tokenizer)
        config.eos_token = tokenizer.sep_token

    def get_vocabulary(self, model: Any, tokenizer: Any) -> list[list[str]]:
        target = [token for _, token in sorted(tokenizer.decoder.items())]
        return [sorted(tokenizer.encoder, key=tokenizer.encoder.get), target]

    def set_vocabulary(self, spec: Any, tokens: list[list[str]]) -> None:
        spec.register_source_vocabulary(tokens[0])
        spec.register_target_vocabulary(tokens[1])
