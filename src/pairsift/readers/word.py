"""A Word document as an outline, with the numbers that Word itself generates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx

from pairsift.readers.documents import TableBlocks
from pairsift.readers.outline import Block, is_title

# Text as it reads with tracked changes accepted.
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"


def word_blocks(path: Path, table_blocks: TableBlocks) -> Iterator[Block]:
    """Headings, paragraphs, list items and table rows, without the table of contents."""
    with path.open("rb") as stream:
        document = docx.Document(stream)
    styles = {style.style_id: style for style in document.styles}
    numbering = _Numbering(document)
    for element in document.element.body.xpath(".//*[self::w:p or self::w:tbl][not(ancestor::w:tbl or ancestor::w:p)]"):
        if element.tag.endswith("}tbl"):
            rows = element.xpath("./w:tr")
            yield from table_blocks([[" ".join(map(_text, cell.p_lst)) for cell in row.tc_lst] for row in rows])
            continue
        style = styles.get(element.style)
        name = (style.name or "").lower() if style else ""
        number = numbering.next(element, style.element if style else element)
        text = _text(element)
        if not text or name.startswith(("toc", "caption")):
            continue
        is_bold = not element.xpath(f"{_RUNS}[w:t][not(w:rPr/w:b)]")
        if name.startswith(("heading", "title", "subtitle")) or (is_bold and is_title(text)):
            yield Block("heading", text, number or "")
        else:
            yield Block("item" if number is not None or name.startswith("list") else "paragraph", text, number or "")


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS)).strip()


class _Numbering:
    """Counts list paragraphs as Word does, so that an automatic "REQ-12" or "3.2.1" is kept as an id."""

    def __init__(self, document: Any) -> None:
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith("/numbering")]
        self._definitions = parts[0].element if parts else None
        self._counts: dict[str, list[int]] = defaultdict(list)

    def next(self, paragraph: Any, style: Any) -> str | None:
        """The paragraph's number: "" for a bullet or letter, None outside a list."""
        list_id, depth = (
            int(next((value for owner in (paragraph, style) for value in owner.xpath(path)), 0))
            for path in ("./w:pPr/w:numPr/w:numId/@w:val", "./w:pPr/w:numPr/w:ilvl/@w:val")
        )
        if not list_id or self._definitions is None:
            return None
        definitions = self._definitions
        abstract = f"./w:abstractNum[@w:abstractNumId=../w:num[@w:numId={list_id}]/w:abstractNumId/@w:val]"

        def setting(level: int, name: str) -> str:
            return "".join(definitions.xpath(f"{abstract}/w:lvl[@w:ilvl={level}]/w:{name}/@w:val"))

        def shown(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            value = int(setting(level, "start") or 1) + max([1, *counts[level : level + 1]]) - 1
            return f"{value:02}" if setting(level, "numFmt") == "decimalZero" else str(value)

        counts = self._counts[str(list_id)]
        counts[:] = [*counts, *[0] * (depth + 1)][: depth + 1]
        counts[depth] += 1
        if not setting(depth, "numFmt").startswith("decimal"):
            return ""
        return re.sub(r"%(\d)", shown, setting(depth, "lvlText")).strip(" .:()[]")
