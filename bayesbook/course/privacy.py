"""Keep keys and marks off the website, out of git, and away from an instructor's own files."""

from collections.abc import Set
from pathlib import Path

from bayesbook.errors import BookError

IGNORE_ALL = "# Keys and marks are private.\n*\n"


def refuse_if_published(folder: Path) -> None:
    """Raise if the site is built from, or into, this folder."""
    real = folder.resolve()
    for place in (real, *real.parents):
        name = place.name.casefold()
        sources = name == "book" and (place.parent / "_toc.yml").exists()
        if sources or name in ("_build", "_static"):
            raise BookError(f"the website could publish what is in {place}; choose another --out")


def refuse_if_used(folder: Path, allowed: Set[str] = frozenset()) -> None:
    """Raise unless the folder is new, or holds nothing but the files `allowed`."""
    if folder.exists() and not folder.is_dir():
        raise BookError(f"{folder} is a file; name a folder for --out")
    if folder.exists() and {path.name for path in folder.iterdir()} - {*allowed, ".DS_Store"}:
        raise BookError(f"{folder} already holds files, which stay as they are; name a new --out")
