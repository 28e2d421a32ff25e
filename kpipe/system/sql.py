"""Putting text into SQL where a parameter cannot go, as in a view."""


def sql_literal(text: str) -> str:
    """A string literal for the text.

    >>> print(sql_literal("it's"))
    'it''s'
    """
    return "'" + text.replace("'", "''") + "'"
