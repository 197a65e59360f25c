"""Short stretches of a review, cut between words."""

MARGIN = 80  # characters on each side of a story
ACTION_REACH = 400  # characters on each side of a problem in which its action is looked for
ELLIPSIS = "…"


def shortened(text: str, length: int) -> str:
    """The start of a text, in about `length` characters. Some scripts have no spaces, and are cut anywhere."""
    if len(text) <= length:
        return text
    last_space = text.rfind(" ", length // 2, length)
    return f"{text[: last_space if last_space > 0 else length]} {ELLIPSIS}"


def excerpt(text: str, action: str, problem: str) -> str:
    """A problem and its action, which may be empty, with a few whole words on each side."""
    text = " ".join(text.split())
    start = max(text.find(problem), 0)
    end = start + len(problem)
    action_start = text.find(action, max(start - ACTION_REACH, 0), end + ACTION_REACH)
    if action and action_start >= 0:
        start = min(start, action_start)
        end = max(end, action_start + len(action))
    before, story, after = text[:start], text[start:end], text[end:]
    if len(before) > MARGIN:
        _, _, whole_words = before[-MARGIN:].partition(" ")
        before = f"{ELLIPSIS} {whole_words}"
    return before + story + shortened(after, MARGIN)
