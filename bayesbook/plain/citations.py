"""Citations in a plain notebook, which lead to a list of references at its end."""

import re
from functools import cache
from pathlib import Path

from pybtex.backends.html import Backend
from pybtex.database import Entry, parse_file
from pybtex.style.formatting.plain import Style

from bayesbook.citations import BETWEEN, authors
from bayesbook.errors import BookError

# Made once: pybtex searches every installed package whenever it looks a plugin up by name.
_STYLE = Style()


@cache
def _entries(bibliography: Path, _modified: int) -> dict[str, Entry]:
    return dict(parse_file(bibliography, "bibtex").entries)


class Citations:
    """Collects the works that one notebook cites."""

    def __init__(self, bibliography: Path):
        self._entries = _entries(bibliography, bibliography.stat().st_mtime_ns)
        self._cited: dict[str, Entry] = {}

    def cite(self, role: str, keys: str) -> str:
        """The text of a `cite:t` or `cite:p` role."""
        works = [self._author_and_year(key.strip()) for key in keys.split(",")]
        if role == "cite:t":
            return BETWEEN[role].join(f"[{who} ({year})](#References)" for who, year in works)
        return "(" + BETWEEN[role].join(f"[{who} {year}](#References)" for who, year in works) + ")"

    def _author_and_year(self, key: str) -> tuple[str, str]:
        if key not in self._entries:
            raise BookError(f"references.bib has no entry {key!r}")
        entry = self._cited[key] = self._entries[key]
        return authors(entry), entry.fields.get("year", "n.d.")

    def references(self) -> str:
        """The closing section, or nothing if nothing was cited."""
        entries = _STYLE.format_entries(self._cited.values())
        lines = [re.sub(r"\s+", " ", entry.text.render(Backend())) for entry in entries]
        listed = "".join(f"<li>{line}</li>\n" for line in lines)
        return f"## References\n\n<ul>\n{listed}</ul>" if lines else ""
