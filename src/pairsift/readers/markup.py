"""Reports' text without HTML, Jira or Markdown markup, and without what was added after the fact."""

import html
import re

MAX_REPORT_CHARACTERS = 20_000
MAX_TITLE_CHARACTERS = 1_000

Rules = list[tuple[re.Pattern[str], str]]


def _rules(*rules: tuple[str, str]) -> Rules:
    return [(re.compile(pattern, re.MULTILINE), replacement) for pattern, replacement in rules]


# Only these lower-case names are tags, so `List<String>` and `<property>` stay.
_BLOCK = "p|div|br|BR|hr|pre|blockquote|ul|ol|li|dl|dt|dd|h[1-6]|table|thead|tbody|tr|details|summary|html|body"
_INLINE = "a|b|i|u|s|em|strong|code|tt|kbd|samp|span|font|sub|sup|del|ins|strike|small|img"
_ATTRIBUTES = r"(?:\s[^<>]{0,2000})?/?"
_TAG = re.compile(rf"<(/?(?:{_BLOCK}|{_INLINE}|td|th){_ATTRIBUTES})>")
_IS_HTML = re.compile(rf"</(?:{_BLOCK}|{_INLINE})>|<(?:br|BR) ?/?>|<img |<p>\S")
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{2,8};)")
_CODE = re.compile(r"(?s)(```.*?```|`[^`\n]+`|\{code[:}].*?\{code\}|\{noformat[:}].*?\{noformat\})")
_HTML = _rules(
    (rf"</?(?:{_BLOCK}){_ATTRIBUTES}>", "\n"),
    (rf"</?t[dh]{_ATTRIBUTES}>", " "),
    (rf"</?(?:{_INLINE}){_ATTRIBUTES}>", ""),
)
_WIKI = _rules(
    (r"\x1b\[[\d;]*[A-Za-z]", ""),  # colours of a terminal
    (r"<!--(?s:.{0,2000}?)-->", ""),
    (r"\{(?<!\$\{)(?:code|noformat|quote|panel)(?::[^{}\n]{0,200})?\}", "\n"),
    (r"\{color(?::[^{}\n]{0,30})?\}|\{[*_]\}", ""),
    (r"\{\{(?<![${]\{\{)(\S[^{}\n]{0,300})\}\}", r"\1"),
    (r"!(?<!\w!)[^\s!|][^!|\n]{0,200}\.(?i:png|jpe?g|gif)(?:\|[^!\n]{0,100})?!", ""),
    (r"\[~[\w.:@-]{1,100}\]", ""),  # a mention of a person
    (r"\[\^([^\[\]\n]{1,200}\.\w+)\]", r"\1"),
    (r"\[([^\[\]|\n]{1,300})\|(?:https?|mailto):[^\]\s]*\]", r"\1"),
    (r"\[(https?://[^\[\]\s|]+)\](?!\()", r"\1"),
    (r"!\[[^\[\]\n]{0,300}\]\([^()\s]*\)", ""),
    (r"\[([^\[\]\n]{1,300})\]\((?:https?:|[/#])[^()\s]*\)", r"\1"),
    (r"```(?:[\w+-]{1,20}$)?", "\n"),
    (r"`([^`'\n]{1,300})`", r"\1"),
    (r"\*(?<![\w*/.]\*)(\*?)(\w[^*\n]{0,200}?[\w:.?!)])\1\*(?![\w*/])", r"\2"),
    (r"^(?:h[1-6]\. +|bq\. +|#{2,6} +|# (?=[A-Z][a-z])| *[-*] \[[ xX]\] +|(?:> )+)", ""),
)

_BANNER = r"(?:possible duplicates?|this question (?:already has (?:an answer|answers)|is an exact duplicate))"
_REPORT_ID = r"(?:(?:bug|issue|ticket) ?#?\d+|[\w/.-]*#\d+|(?-i:[A-Z][A-Z\d_]+-\d+)|\d{3,}|\[?https?://\S+)"
# Banners go first, while their markup still shows where they end.
_BANNERS = _rules(
    (rf"(?is)<blockquote>(?:\s|<[^<>]*>)*{_BANNER}.{{0,3000}}?</blockquote>", "\n"),
    (rf"(?i)^>[ *_]*{_BANNER}.*(?:\n>.*)*", ""),
)
_VERDICTS = _rules(
    (rf"(?i)^[ *_]*{_BANNER}(?: here| of)?[ *_]*(?::[ *_]*)?\n+.+", ""),
    (rf"(?i)^[ *_]*{_BANNER}(?: here| of| ?:).*", ""),
    (r"(?i)^\*{3} .{0,60}marked as a duplicate.*", ""),
    (r"(?i)^(?:closed \d+ \w+ ago\.?|(?:resolution|status): *(?:\w+ )?duplicate\.?|/duplicate .*) *$", ""),
    (
        r"(?i)(?:^|(?<=[.!?] )|[(\[])[^.!?\n(\[]{0,80}?"
        rf"\b(?:dup(?:e|licate)? of|duplicated by|duplicates(?= #| (?-i:[A-Z]+-))):? {_REPORT_ID}[.)\]]? ?",
        "",
    ),
)
_STATUS_TAG = re.compile(r"(?i) ?\[(?:duplicate|dupe?|closed|on hold|migrated|solved|resolved)\]")
_TITLE_STATUS = re.compile(r"(?i)^(?:duplicate|dupe?)(?::| -) | ?\((?:duplicate|dupe?)\)| - duplicate$")


def clean_report(text: str) -> str:
    """Plain text that keeps code and stack traces, cut at `MAX_REPORT_CHARACTERS`. Cleaning twice changes nothing."""
    text = text[: 2 * MAX_REPORT_CHARACTERS]
    while (cleaned := _clean_once(text)) != text:
        text = re.sub(r"\n\s*\n", "\n\n", cleaned)
    return text


def clean_title(title: str) -> str:
    """A title without notes such as "[duplicate]". Titles have no markup: a tag in one is its subject."""
    title = _without_verdicts(_unescape(title[:MAX_TITLE_CHARACTERS]))
    return _TITLE_STATUS.sub("", title).strip()


def _clean_once(text: str) -> str:
    if _may_hold_verdict(text):
        text = _apply(_BANNERS, text)
    if _IS_HTML.search(text):
        parts = _CODE.split(text)
        text = _apply(_HTML, "".join(_quote_tags(part) if odd % 2 else part for odd, part in enumerate(parts)))
    if "&" in text and _IS_HTML.search(text := _unescape(text)):
        text = _quote_tags(text)
    return _without_verdicts(_apply(_WIKI, text))[:MAX_REPORT_CHARACTERS].strip()


def _quote_tags(code: str) -> str:
    """Keep HTML that a report quotes as code, in brackets that a second cleaning will not take for markup."""
    return _TAG.sub(r"‹\1›", code)


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)


def _may_hold_verdict(text: str) -> bool:
    lower = text.lower()
    return "dup" in lower or "already has" in lower or " ago" in lower


def _without_verdicts(text: str) -> str:
    text = _STATUS_TAG.sub("", text) if "[" in text else text
    return _apply(_VERDICTS, text) if _may_hold_verdict(text) else text


def _apply(rules: Rules, text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text
