"""The Action's comment: its text, and the posting of it once at most."""

import re
import textwrap
from collections.abc import Sequence

from pydantic import BaseModel

from pairsift.triage.github.client import RETRIES, Client, Unavailable, parsed
from pairsift.triage.github.issues import PAGE_SIZE, Issue
from pairsift.triage.queries import ShownMatch

MARKER = "<!-- pairsift: likely originals -->"
MAX_QUOTED_CHARACTERS = 260  # GitHub's titles have at most 256
_ZERO_WIDTH_SPACE = "\u200b"


class _User(BaseModel):
    login: str
    type: str = "User"


class _Comment(BaseModel):
    body: str | None = None
    user: _User | None = None


def comment_text(matches: Sequence[ShownMatch]) -> str:
    """Markdown that lists the matches. It avoids the words "Duplicate of", on which GitHub would act."""
    lines = [MARKER, "This may have been reported before:", ""]
    for match in matches:
        facts = [match.status, match.resolution.replace("_", " ")]
        facts.append("likely the same" if match.label == "duplicate" else "related")
        if match.regression:
            facts.append("possibly a regression")
        lines.append(f"- #{match.id} {quoted(match.title)} ({', '.join(filter(None, facts))})")
    lines += ["", "This is an automatic suggestion from pairsift, and it can be wrong. Nothing was closed or changed."]
    return "\n".join(lines)


def quoted(text: str) -> str:
    """A stranger's text as one code span, in which GitHub makes no mention, link, image or markup."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    line = textwrap.shorten(printable.replace("`", "'"), MAX_QUOTED_CHARACTERS, placeholder="…")
    # Other bots, and the runner's log, read commands such as "@bot close" and "##[error]" in the raw text.
    inert = re.sub(r"[@#]", rf"\g<0>{_ZERO_WIDTH_SPACE}", line)
    return f"`{inert}`" if inert else ""


def has_commented(client: Client, issue: Issue) -> bool:
    """Whether the issue has the Action's comment. A person who copies the marker does not count."""
    pages = client.pages(f"{issue.comments_url}?per_page={PAGE_SIZE}")
    comments = [comment for page in pages for comment in parsed(page, list[_Comment])]
    authors = [comment.user for comment in comments if comment.user and MARKER in (comment.body or "")]
    if not authors:
        return False
    return any(author.type == "Bot" for author in authors) or _own_login(client) in {user.login for user in authors}


def post_once(client: Client, issue: Issue, text: str) -> bool:
    """Post the comment, unless it is there already. Return whether it was this call that posted it."""
    if has_commented(client, issue):
        return False
    attempt = 0
    while True:
        try:
            client.post(issue.comments_url, {"body": text})
            return True
        except Unavailable as error:
            if attempt == RETRIES:
                raise
            client.wait(10 * 2**attempt, str(error))  # a request that timed out may still be at work
        if has_commented(client, issue):
            return True
        attempt += 1


def _own_login(client: Client) -> str | None:
    """The person whose token it is. A workflow's or an app's token has none."""
    response = client.get_unless({403, 404}, f"{client.base_url}/user")
    return None if response is None else parsed(response, _User).login
