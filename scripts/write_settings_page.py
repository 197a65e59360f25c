"""Print docs/settings.md from the settings' own definitions."""

import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from pairsift.runs.configuration import Settings

INTRODUCTION = """# Settings

Settings resolve in this order: the defaults below, the task, the preset, then your overrides. Tasks and presets are in
[`conf/base/parameters.yml`](../conf/base/parameters.yml). A mistyped name or value stops the run before any work.

| interface | an override |
|---|---|
| command | `--set bilstm.hidden=128 --set models=sift+bilstm` |
| Kedro | `--params bilstm.hidden=128,models=sift+bilstm`, or `conf/local/parameters.yml` |
| Python | `bilstm={"hidden": 128}, models=["sift", "bilstm"]` |

Overriding any `denoise.*` or `augment.*` setting also switches that step on. [Methods](methods.md) explains the steps
and models, and [background](background.md) the papers and terms that the tables name.

`python scripts/write_settings_page.py > docs/settings.md` rewrites this page.

## Environment variables

| variable | effect |
|---|---|
| `MLFLOW_TRACKING_URI` | Log to this server instead of the local SQLite store |
| `PAIRSIFT_CACHE` | The folder of cached results, by default `pairsift/results` in the user's cache folder |
| `PAIRSIFT_CACHE_LIMIT` | The most that [the cache](cache.md#the-cache) may hold, such as `20GB` |
| `PAIRSIFT_RESOURCES` | The folder of language data and converted networks, by default `pairsift/resources` there |
| `PAIRSIFT_CHANNEL` | A mirror of conda-forge, for spaCy's models and WordNet |
| `PAIRSIFT_LLM_KEY` | The key for the [language model](llm.md#where-your-text-goes) at `llm.url` |
| `PAIRSIFT_TOKEN` | The token that clients of a [server](serving.md) must send |
| `PAIRSIFT_DEVICE` | `cpu`, `cuda` or one GPU such as `cuda:1`, for [training and scoring](checkpoints.md#gpus) |
| `PAIRSIFT_PRECISION` | `float32` turns off 8-bit scoring and bfloat16; see [checkpoints](checkpoints.md#precision) |
| `OMP_NUM_THREADS` | The number of cores to use |"""


def table(options: BaseModel, prefix: str) -> str:
    lines = ["| setting | default | meaning |", "|---|---|---|"]
    for name, field in type(options).model_fields.items():
        if not isinstance(value := getattr(options, name), BaseModel):
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            meaning = field.description.rstrip(".") + (
                f" ({', '.join(f'`{each}`' for each in choices)})" if choices else ""
            )
            default = json.dumps(value).replace('"', "")
            lines.append(f"| `{prefix}{name}` | `{default}` | {meaning} |")
    return "\n".join(lines)


def sections(options: BaseModel, prefix: str = "") -> Iterator[str]:
    """A heading and a table for each group of settings, however deeply it is nested."""
    for name, value in options:
        if isinstance(value, BaseModel):
            yield f"## {prefix}{name}\n\n{table(value, f'{prefix}{name}.')}"
            yield from sections(value, f"{prefix}{name}.")


if __name__ == "__main__":
    print(INTRODUCTION, f"## General\n\n{table(Settings(), '')}", *sections(Settings()), sep="\n\n")
