"""Show what a student supplied, as HTML in which nothing can run, load or be followed."""

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from html import escape

import pyromark

from bayesbook.grading.saved import Cell
from lib.markup import mathml

# Longer text is shown as it was typed. The typesetter crashes on a formula nested deeply enough.
LONGEST_TYPESET = 20_000
LONGEST_FORMULA = 1000
LONGEST_OUTPUT = 3000
_MAKES_A_LINK_OR_MACRO = re.compile(r"\\(?:(?:eq)?ref|label|(?:re)?newcommand|def|let)\b")
_RECEIPT_TAIL = re.compile(r' for ".*" in [\w-]+ at [\d:.TZ-]+(?: from code \w+)?$', re.M)
_CODE_OR_MATHS = re.compile(
    r"```.*?```|`[^`\n]*`|\\\$|\$\$(?P<display>.+?)\$\$|\$(?P<inline>(?:[^$\n]|\n(?!\n))+)\$"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.{1,1000}?\\end\{(?P=name)\})"
    r"|\\{1,2}\[(?P<square>.{1,1000}?)\\{1,2}\]|\\{1,2}\((?P<round>.{1,1000}?)\\{1,2}\)",
    re.DOTALL,
)
# Every tag, link and picture in Markdown begins with < or [, so the parser is shown neither.
_LESS, _BRACKET, _FORMULA = "\ue000", "\ue001", "\ue002"
_PERCENT = re.compile(r"(?<!\\)%")  # which LaTeX would take for the start of a comment
_MAY_HIDE_TEXT = re.compile(r"```|~~~|-\s*\||\|\s*:?-")  # a fence, or a table
_LANGUAGE = re.compile(r'<code class="[^"]*">')  # the one attribute that could hold typed text


def _formula(found: re.Match[str]) -> str:
    latex = found[kind := found.lastgroup or 0]
    if len(latex) <= LONGEST_FORMULA and not _MAKES_A_LINK_OR_MACRO.search(latex):
        with suppress(ValueError):
            return mathml(_PERCENT.sub(r"\\%", latex), display=kind not in ("inline", "round"))
    return f"<code>{escape(found[0])}</code>"


def words(text: str) -> str:
    """Markdown and LaTeX, typeset. As in Jupyter, the maths is taken out first."""
    if len(text) > LONGEST_TYPESET:
        return f'<p class="typed">{escape(text)}</p>'
    formulas: dict[str, str] = {}

    def take_out(found: re.Match[str]) -> str:
        if not found.lastgroup:
            return found[0]
        formulas[place := f"{_FORMULA}{len(formulas)}{_FORMULA}"] = _formula(found)
        return place

    plain = _CODE_OR_MATHS.sub(take_out, text).replace("<", _LESS).replace("[", _BRACKET)
    html = _LANGUAGE.sub("<code>", pyromark.html(plain, options=pyromark.Options.ENABLE_TABLES))
    html = html.replace(_LESS, "&lt;").replace(_BRACKET, "[")
    return re.sub(f"{_FORMULA}[0-9]+{_FORMULA}", lambda place: formulas.pop(place[0], ""), html)


def cells(shown: Iterable[Cell], address_of: Callable[[str, str], str]) -> str:
    """Cells with their outputs. `address_of` is given each picture's type and data."""
    pieces = []
    for cell in shown:
        if cell.is_code:
            pieces.append(f'<pre class="code">{escape(cell.source, False)}</pre>')
        else:
            pieces.append(f'<div class="words">{words(cell.source)}</div>')
            if _MAY_HIDE_TEXT.search(cell.source):
                typed = f"<pre>{escape(cell.source)}</pre>"
                pieces.append(f"<details><summary>As typed</summary>{typed}</details>")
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
    """The marker's own words, just as they were typed, but for the maths."""
    pieces, start = [], 0
    for found in _CODE_OR_MATHS.finditer(text):
        if found.lastgroup:
            pieces += [escape(text[start : found.start()]), _formula(found)]
            start = found.end()
    return f'<span class="typed">{"".join(pieces)}{escape(text[start:])}</span>'
