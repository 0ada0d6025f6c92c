"""The frame of each page that grading writes. The record's HTML is the instructor's own."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.resources import files


@cache
def asset(name: str) -> str:
    """A style sheet or a script from this folder."""
    return files("bayesbook.grading").joinpath(name).read_text("utf-8")


def page(title: str, body: Iterable[str], style: str = "", script: str = "") -> bytes:
    """A whole page. Its policy stops any script but ours, should escaping ever fail."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f" 'self' file:; script-src 'sha256-{digest}'"
        script = f"<script>{script}</script>"
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{asset('pages.css')}{style}</style>\n"
        f"<main><h1>{escape(title)}</h1>\n" + "\n".join(body) + f"\n</main>{script}</html>\n"
    ).encode(errors="replace")
