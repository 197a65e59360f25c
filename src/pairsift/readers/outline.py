"""A document's headings, paragraphs and list items, turned into rows of requirements."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import pandas as pd

MODAL = r"(?i)\b(?:shall|must|should|will|may|can|cannot|needs? to|has to|have to|required to|able to|I want)\b"

OUTLINE_TYPES = ["heading", "paragraph", "line", "item", "row", "lead-in", "prose"]

_CODE = r"[A-Z][A-Za-z]*(?:[-_.][A-Z]+)*[-_.]?\d+(?:[-_.]?[A-Z\d]+)*[a-z]?"
# "UTF-8 shall be used" and "24 hours" start with no id: an id is followed by punctuation, a tab or a capital.
_LEADING_ID = re.compile(
    rf"[\[(]?((?:[A-Z]{{2,}}|Req|Requirement) \d[\d.]*?(?=[:\])])|{_CODE}|\d+(?:\.\d+)*)"
    r"(?:[\]):][:.]?\s+|[\]:,;](?=[A-Z])|\.\s+|\s+[-–—:|]\s+| *\t\s*|\s+(?=[A-Z][a-z ])|[\]:]?$)"
)
_TRAILING_ID = re.compile(rf"\s*\[({_CODE})\]\.?$")


@dataclass(frozen=True)
class Block:
    """`kind` is one of `OUTLINE_TYPES`; `number` is an automatic list number, or a table row's id."""

    kind: str
    text: str
    number: str = ""
    section: str = ""


def split_id(text: str) -> tuple[str, str]:
    """The id typed before or after a requirement ("" if none), and the rest."""
    if found := _LEADING_ID.match(text):
        rest = text[found.end() :]
        inner, inner_rest = split_id(rest) if found[1][0].isdigit() and rest[:1].isalpha() else ("", "")
        return (inner, inner_rest) if inner else (found[1], rest)
    if found := _TRAILING_ID.search(text[-80:]):
        return found[1], text.removesuffix(found[0])
    return "", text


def is_title(text: str) -> bool:
    """Whether a text reads as a heading: a few words that are not a sentence."""
    return 0 < len(text.split()) <= 8 and not re.search(MODAL, text) and not re.search(r"[.!?;]$", text)


def is_heading(text: str) -> bool:
    """A stricter `is_title`, for text with no formatting to go by: very short, or in title case."""
    words = text.split()
    is_title_case = len(words) <= 6 and not any(word.islower() and len(word) > 4 for word in words)
    return is_title(text) and (len(words) <= 3 or is_title_case)


def outline_table(blocks: Iterable[Block]) -> pd.DataFrame:
    """Columns id, text, section and type; the type marks headings, lead-ins of lists and prose."""
    rows = pd.DataFrame(_rows(list(blocks)), columns=["id", "text", "section", "type"], dtype="str")
    is_prose = (rows["type"] == "paragraph") & (rows["id"] == "") & ~rows["text"].str.contains(MODAL)
    # A document that almost never numbers, lists or says "shall" states its requirements as plain sentences.
    if is_prose[rows["type"] != "heading"].mean() < 0.9:
        rows.loc[is_prose, "type"] = "prose"
    return rows


def _rows(blocks: list[Block]) -> Iterator[tuple[str, str, str, str]]:
    waiting_id = ""  # from a heading such as "REQ-7: Sign-in", for the text under it
    lead_in = Block("paragraph", "")
    for block, following in zip(blocks, [*blocks[1:], Block("heading", "")], strict=False):
        typed, text = split_id(block.text) if block.kind != "row" else ("", block.text)
        number = typed or block.number
        if not text:
            waiting_id = number
        elif block.kind == "heading" and not re.search(r"(?i)\b(shall|must)\b", text):
            waiting_id, lead_in = number if number[:1].isalpha() else "", replace(lead_in, text="")
            yield "", block.text, "", "heading"
        elif block.kind == "item" and lead_in.text and not typed and not re.search(MODAL, text):
            yield lead_in.number, f"{lead_in.text} {text}", "", "item"
        elif text.endswith(":") and re.search(MODAL, text) and following.kind == "item" and _is_fragment(following):
            lead_in = Block("paragraph", text.removesuffix(":"), waiting_id or number)
            waiting_id = ""
            yield "", text, "", "lead-in"
        else:
            yield typed or waiting_id or number, text, block.section, block.kind
            waiting_id, lead_in = "", replace(lead_in, text="")


def _is_fragment(item: Block) -> bool:
    return not split_id(item.text)[0] and not re.search(MODAL, item.text)
