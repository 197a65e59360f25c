"""The base of every group of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Options(BaseModel):
    """Settings that cannot change once made, and that refuse a mistyped name."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _keep_other_defaults(cls, value: Any, info: ValidationInfo) -> Any:
        """Changing one setting of an inner group leaves the others as this group has them."""
        default = cls.model_fields[str(info.field_name)].default
        if isinstance(default, Options) and isinstance(value, dict):
            return default.model_dump(exclude_unset=True) | value
        return value
