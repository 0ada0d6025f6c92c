"""Show what a student supplied, as HTML in which nothing can run, load or be followed."""

import base64
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bayesbook.grading.saved import Cell
from lib.markup import mathml

# Longer text is shown as it was typed. The typesetter crashes on a formula nested deeply enough.
LONGEST_TYPESET = 20_000
LONGEST_FORMULA = 1000
LONGEST_OUTPUT = 3000
_MAKES_A_LINK_OR_MACRO = re.compile(r"\\(?:(?:eq)?ref|label|(?:re)?newcommand|def|let)\b")
_RECEIPT_TAIL = re.compile(r' for ".*" in [\w-]+ at [\d:.TZ-]+(?: from code \w+)?$', re.M)


def _formula(latex: str, display: bool) -> str:
    if len(latex) <= LONGEST_FORMULA and not _MAKES_A_LINK_OR_MACRO.search(latex):
        try:
            return mathml(latex, display)
        except ValueError:
            pass
    return f"<code>{escape(latex)}</code>"


@cache
def _markdown() -> MarkdownIt:
    # This preset escapes HTML. With the rules for links off, an address stays as it was typed.
    parser = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)

    def rule(display: bool) -> Callable[..., str]:
        def render(_: object, tokens: Sequence[Any], place: int, *__: object) -> str:
            return _formula(tokens[place].content.strip(), display)

        return render

    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, rule(kind != "math_inline"))
    return parser


def words(text: str) -> str:
    """Markdown and LaTeX, typeset."""
    if len(text) > LONGEST_TYPESET:
        return f'<p class="typed">{escape(text)}</p>'
    return _markdown().render(text)


def cells(shown: Iterable[Cell], address_of: Callable[[str, str], str]) -> str:
    """Cells with their outputs. `address_of` is given each picture's type and data."""
    pieces = []
    for cell in shown:
        if cell.is_code:
            pieces.append(f'<pre class="code">{escape(cell.source, False)}</pre>')
        else:
            pieces.append(f'<div class="words">{words(cell.source)}</div>')
        if cell.output:
            cut = "\n[and more]" * (len(cell.output) > LONGEST_OUTPUT)
            output = _RECEIPT_TAIL.sub("", cell.output[:LONGEST_OUTPUT])
            pieces.append(f'<pre class="output">{escape(output, False)}{cut}</pre>')
        if cell.error:
            pieces.append(f'<pre class="error">{escape(cell.error)}</pre>')
        for kind, data in cell.pictures:
            pieces.append(f'<img src="{_address(kind, data, address_of)}" alt="A picture">')
    return "".join(pieces)


def _address(kind: str, data: str, address_of: Callable[[str, str], str]) -> str:
    if kind != "image/svg+xml":
        return address_of(kind, data)
    # An SVG can hold a script. That is dead in an <img>, but would run from a file of its own.
    return f"data:{kind};base64,{base64.b64encode(data.encode(errors='replace')).decode()}"


def comment(text: str) -> str:
    """The marker's own words, with their lines as typed and their maths typeset."""
    return f'<span class="typed">{_markdown().renderInline(text)}</span>'
