"""Specifications in Word, Markdown and plain text, as outlines."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pairsift.readers.grids import Grid
from pairsift.readers.outline import MODAL, Block, is_heading, is_title, split_id

TableBlocks = Callable[[Grid], list[Block]]

_BULLET = re.compile(r"(?:[-*+–]\s+|[•◦▪·]\s*|\(?[a-z]\)\s+)(?:\[[ xX]\] )?")
_FRONT_MATTER = re.compile(r"(?s)\A---\n\w[\w-]*:.*?\n---\n")


def plain_blocks(text: str) -> list[Block]:
    """A plain list: one requirement to a line, unless it wraps."""
    blocks = _line_blocks([line for line in text.split("\n") if re.search(r"\w", line) and not line.startswith("```")])
    has_sentences = sum(not is_title(block.text) for block in blocks) >= len(blocks) / 2

    def classified(block: Block, next_number: str) -> Block:
        number, words = split_id(block.text)
        # A short entry of a numbered list is no heading; "2 Accounts" above "2.1" or "REQ-4" is.
        is_section = number[:1].isdigit() and (next_number.startswith(f"{number}.") or not next_number[:1].isdigit())
        is_bare_title = (is_section and is_title(words)) if number else (has_sentences and is_heading(words))
        if re.match(r"#+ ", block.text) or (is_bare_title and block.kind != "item"):
            return Block("heading", block.text.lstrip("# "))
        return block if block.kind == "item" else replace(block, kind="line")

    return list(map(classified, blocks, [*(split_id(block.text)[0] for block in blocks[1:]), "0"]))


def _line_blocks(lines: list[str]) -> list[Block]:
    """A block for each line, except that a line which carries on the one before joins it."""
    blocks: list[Block] = []
    indent = 0
    for line in lines:
        text = line.strip()
        bullet = _BULLET.match(text)
        depth = len(line) - len(line.lstrip())
        if blocks and not bullet and not split_id(text)[0] and _continues(blocks[-1].text, text, depth > indent):
            blocks[-1] = replace(blocks[-1], text=f"{blocks[-1].text} {text}")
        else:
            blocks.append(Block("item", text[bullet.end() :]) if bullet else Block("paragraph", text))
            indent = depth
    return blocks


def _continues(before: str, line: str, indented: bool) -> bool:
    if is_title(before):
        return line[:1].islower() and not before[:1].islower() and len(before) > 30
    is_open = not re.search(r"[.!?;:]$", before)
    clues = [line[:1].islower(), len(before) > 60, not re.search(MODAL, line)]
    is_wrapped = sum(clues) >= 2 and (clues[0] or line.endswith("."))
    return (indented and (is_open or bool(split_id(before)[0]))) or (is_open and is_wrapped and not before[0].islower())


def markdown_blocks(text: str, table_blocks: TableBlocks) -> list[Block]:
    """Headings, paragraphs, list items and table rows; code blocks and comments are not requirements."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def walk(node: Any) -> Iterator[Block]:
        if node.type == "table":
            yield from table_blocks([[_words(cell) for cell in row] for part in node for row in part])
        elif node.type == "heading":
            yield Block("heading", _words(node))
        elif node.type == "paragraph" and node.parent.type == "list_item" and not node.previous_sibling:
            yield Block("item", re.sub(r"^\[[ xX]\] ", "", " ".join(_words(node).split())), _number(node.parent))
        elif node.type == "paragraph":
            for block in _line_blocks(list(filter(str.strip, _words(node).split("\n")))):
                is_bold = f"**{block.text}**" in node[0].content
                yield replace(block, kind="heading") if is_bold and is_title(block.text) else block
        else:
            for child in node.children:
                yield from walk(child)

    text = re.sub(r"(?s)<!--.*?-->", "", _FRONT_MATTER.sub("", text))
    return list(walk(SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).enable("table").parse(text))))


def _number(item: Any) -> str:
    """A list item's number as typed or, where every item is typed "1.", as shown."""
    items = item.parent.children
    return str(items.index(item) + 1) if item.info == "1" == items[-1].info else item.info


def _words(node: Any) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type in ("text", "code_inline"):
        return re.sub(r"<br ?/?>", " ", node.content)
    return "" if node.type == "image" else "".join(map(_words, node.children))
