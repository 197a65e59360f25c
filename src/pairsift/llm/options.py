"""Which language model to ask, where, and at what cost."""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pairsift.core.errors import PairsiftError
from pairsift.core.options import Options

KEY_VARIABLE = "PAIRSIFT_LLM_KEY"


class LlmOptions(Options):
    """The address is a setting and never comes from the environment, so that naming it is the user's consent."""

    model: str | None = Field(None, description="A language model to ask, by its server's name for it")
    url: str | None = Field(None, description="The address of an OpenAI-compatible API, usually ending in /v1")
    batch: str | None = Field(None, description="A folder for requests.jsonl and responses.jsonl, in place of `url`")
    budget: int = Field(1_000_000, ge=0, description="The most tokens that one run may spend")
    request_tokens: int | None = Field(
        None, ge=2000, description="The most tokens in one request; unset, 8,000, or 16,000 for stories"
    )
    answer_tokens: int = Field(16_000, ge=1, description="The most tokens in one answer, reasoning included")
    weight: float = Field(0.9, gt=0, le=1, description="Its share of a pair's score; the rest is the local model's")
    trust: float | None = Field(
        None, ge=0, le=1, description="How much of that share it gets; unset, as far as it agrees with the local model"
    )
    unsure_from: float = Field(
        0.08, ge=0, description="Duplicates: the local model's doubt from which to ask; 0 for all"
    )
    temperature: float | None = Field(None, ge=0, le=2, description="Unset, the server's own")
    send_schema: bool = Field(True, description="Send the answer's JSON schema, which a few servers refuse")
    parallel: int = Field(4, ge=1, description="Requests under way at one time")
    timeout: float = Field(600, gt=0, description="Seconds to wait for one answer")
    retries: int = Field(3, ge=0, description="Further tries after a rate limit, a server's error or a timeout")

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        # Not a `ValueError`, whose message would repeat an address that may hold a key.
        if not url:
            return None
        if any(sign in url for sign in "@?#"):
            raise PairsiftError(f"--llm-url cannot hold a password or a query. Put the key in {KEY_VARIABLE}.")
        if not _is_web_address(url):
            raise PairsiftError("--llm-url needs a whole address, such as http://localhost:11434/v1.")
        return url.rstrip("/").removesuffix("/chat/completions")

    @field_validator("batch", mode="before")
    @classmethod
    def _absolute(cls, folder: object) -> str | None:
        return str(Path(str(folder)).expanduser().resolve()) if folder else None

    def check(self) -> None:
        """Refuse a model without exactly one place to send its requests, and a place without a model."""
        if self.url and self.batch:
            raise PairsiftError("Give either --llm-url or --llm-batch (llm.url or llm.batch), not both.")
        if self.model and not (self.url or self.batch):
            raise PairsiftError(
                "--llm needs --llm-url URL or --llm-batch DIR (llm.url or llm.batch). Your text goes only to an "
                "address that you name, and never to one from the environment."
            )
        if (self.url or self.batch) and not self.model:
            raise PairsiftError("Name the language model with --llm MODEL (llm.model).")

    @property
    def is_on_this_machine(self) -> bool:
        """Whether `url` is a loopback address."""
        host = urlsplit(self.url or "").hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and " " not in url
