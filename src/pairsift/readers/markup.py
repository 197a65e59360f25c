"""Reports' text without HTML, Jira or Markdown markup, and without what was added after the fact."""

import html
import re

MAX_REPORT_CHARACTERS = 20_000


def clean_report(text: str) -> str:
    """Plain text that keeps code and stack traces, cut at `MAX_REPORT_CHARACTERS`."""
    text = re.sub(r"(?is)<blockquote>.{0,60}possible duplicate.*?</blockquote>", "\n", text[:MAX_REPORT_CHARACTERS])
    text = re.sub(r"</?(p|pre|code|a|br|li|ul|ol|em|strong|blockquote)\b[^<>]*>|\{(code|noformat)[^}]*\}", " ", text)
    return html.unescape(text).strip()


def clean_title(title: str) -> str:
    """A title without notes such as "[duplicate]"."""
    return re.sub(r"(?i)\s*\[(duplicate|closed)\]", "", title).strip()
