import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesbook.grading import inert
from bayesbook.grading.saved import Cell

PIECES = [
    *(
        "<",
        ">",
        "[",
        "]",
        "(",
        ")",
        "!",
        "`",
        "```",
        "~~~",
        "$",
        "$$",
        "\n",
        "\n\n",
        "\\",
        '"',
        "|",
    ),
    *("script", "img src=x", " onclick=x ", "http://a.b", "&lt;", "&#xe000;", "&#xe002;", "\ue002"),
    *("0", "a", r"\text{", "}", r"\eqref{a}", r"\begin{align}", r"\end{align}", "-|-", ": "),
    r'$\text{" onclick="x}$',
]
TEXT_TAGS = {"p", "code", "pre", "span", "blockquote", "table", "thead", "tbody", "tr", "th", "td"}


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_makes_a_link_a_picture_or_a_handler(text):
    for html in (inert.words(text), inert.comment(text)):
        for tag in BeautifulSoup(html, "html.parser").find_all():
            assert tag.name in TEXT_TAGS | {"br", "ul", "li", "hr", "h2"} or tag.name[0] == "m"
            assert not any(name in ("href", "src") or name[:2] == "on" for name in tag.attrs)


@pytest.mark.parametrize(
    "typed",
    [
        *(r"$\frac{a_1}{b_1}$", r"$ \frac{a}{b} $", "$$\n\\frac{a}{b}\n$$", r"\(\frac{a}{b}\)"),
        *(r"\\[\frac{a}{b}\\]", "\\begin{align}\nx &= \\frac{a}{b} \\\\\n\ny &< 1\n\\end{align}"),
    ],
)
def test_maths_is_typeset_however_it_is_marked(typed):
    assert "<mfrac>" in inert.words(f"So *this*: {typed}.")


def test_what_is_not_maths_stays_as_typed():
    html = inert.words(r"`$a$` costs \$5, if x<y and p[0]>1. $\nonsense{x}$")
    assert BeautifulSoup(html, "html.parser").text == (
        "$a$ costs $5, if x<y and p[0]>1. $\\nonsense{x}$\n"
    )


@pytest.mark.parametrize(
    "typed", ["$5% gone$", "| a | b |\n|---|---|\n| P(D|M) | gone |", "```gone\nx\n```"]
)
def test_text_that_markdown_would_drop_is_still_shown(typed):
    assert "gone" in BeautifulSoup(inert.cells([Cell(False, typed)], None), "html.parser").text
