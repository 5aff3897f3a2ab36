"""Markup for notebooks. Colours are translucent, so that they suit light and dark themes."""

from collections.abc import Iterable, Sequence
from html import escape

CELL = 'style="text-align: left; padding: 0.2em 0.6em"'


def block(content: str) -> str:
    """The classes keep MathJax off the text's dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def correction(wrong: str, fix: str | None, title: str) -> str:
    """Text that is underlined, with its fix above it; or struck out, if the fix is to remove it."""
    line = "line-through" if fix is not None and not fix.strip() else "underline wavy"
    style = f"color: inherit; background: #e5484d26; text-decoration: {line} #e5484d"
    mark = f'<mark style="{style}" title="{escape(title)}">{escape(wrong)}</mark>'
    return f'<ruby>{mark}<rt style="font-size: 85%; color: #2a9d55">{escape(fix)}</rt></ruby>' if fix else mark


def table(rows: Iterable[Sequence[object]], heading: Sequence[str] = ()) -> str:
    head = "".join(f"<th {CELL}>{escape(name)}</th>" for name in heading)
    body = ("".join(f"<td {CELL}>{escape(str(cell))}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{cells}</tr>" for cells in (head, *body) if cells) + "</table>"
