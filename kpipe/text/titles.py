"""Putting a title before its text."""


def as_heading(title: str | None, text: str) -> str:
    """What to put before a text so that it starts with its title: nothing, if it does already."""
    title = " ".join((title or "").split())
    after_title = text.lstrip()[len(title) : len(title) + 2]
    if not title or (text.lstrip().startswith(title) and not after_title[1:].islower()):
        return ""
    return f"{title}\n\n" if title.endswith((".", "?", "!")) else f"{title}.\n\n"
