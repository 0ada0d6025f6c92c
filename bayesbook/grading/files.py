"""The files that a class handed in, from a folder or a zip. Nothing is unpacked to disk."""

import hashlib
import stat
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from bayesbook.errors import BookError
from bayesbook.grading import platforms

MB = 1_000_000
LARGEST_FILE = 25 * MB
LARGEST_ARCHIVE = 4000 * MB
MOST_FILES = 20_000
# What Jupyter, git and the operating systems leave among a person's files.
_LITTER = {".ipynb_checkpoints", ".git", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class HandedIn:
    """A file's name and contents or, if it was not read, a status and the reason.

    `account` says who uploaded it, if a platform has told us.
    """

    name: str
    content: bytes = b""
    status: str = ""
    reason: str = ""
    account: str = ""

    @cached_property
    def key(self) -> str:
        """A digest of the name and contents, by which later runs know this file."""
        digest = hashlib.sha256(f"{self.name}\n{self.status}\n".encode(errors="replace"))
        digest.update(self.content)
        return digest.hexdigest()[:20]


def handed_in(source: Path) -> Iterator[HandedIn]:
    """Each student's file in a folder, its subfolders or a zip; or one notebook."""
    accounts: dict[str, str] = {}
    for file in _every_file(source):
        path = PurePosixPath(file.name)
        if path.name == platforms.GRADESCOPE_LIST:
            accounts |= platforms.gradescope_accounts(file.content)
        elif not platforms.is_platform_s_own(file.name):
            account = accounts.get(path.parent.name) or platforms.account_of(file.name)
            yield replace(file, account=account)


def _reading_order(name: str) -> tuple[bool, str]:
    return not name.endswith(platforms.GRADESCOPE_LIST), name


def _every_file(source: Path) -> Iterator[HandedIn]:
    if source.is_dir():
        paths = (path for path in source.rglob("*") if path.is_symlink() or not path.is_dir())
        names = _wanted(source, (path.relative_to(source).as_posix() for path in paths))
        yield from (_from_disk(source / name, name) for name in names)
    elif not source.exists():
        raise BookError(f"there is no folder or zip called {source}")
    elif source.suffix.lower() == ".ipynb":
        yield _from_disk(source.resolve(), source.name)
    else:
        yield from _from_zip(source)


def _is_litter(name: str) -> bool:
    path = PurePosixPath(name)
    return path.name.startswith("._") or not _LITTER.isdisjoint(path.parts)


def _wanted(source: Path, names: Iterator[str]) -> list[str]:
    wanted = []
    for name in names:
        if not _is_litter(name):
            wanted.append(name)
        if len(wanted) > MOST_FILES:
            raise BookError(f"{source} holds more than {MOST_FILES:,} files; grade it in parts")
    return sorted(wanted, key=_reading_order)


def _from_disk(path: Path, name: str) -> HandedIn:
    name = name.encode(errors="replace").decode()  # a name need not be valid text
    facts = path.lstat()
    if not stat.S_ISREG(facts.st_mode):
        return HandedIn(name, status="unreadable", reason="It is a link or a device, not a file.")
    return _read(name, facts.st_size, lambda: path.open("rb"))


def _from_zip(source: Path) -> Iterator[HandedIn]:
    too_large = f"{source} holds more than {LARGEST_ARCHIVE // MB:,} MB; grade it in parts"
    if source.stat().st_size > LARGEST_ARCHIVE:
        raise BookError(too_large)
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise BookError(f"{source} is not a folder or a whole zip; download it again") from None
    with archive:
        # A zip can hold one name twice, so its members are not looked up by name.
        members = [m for m in archive.infolist() if not m.filename.endswith("/")]
        names = set(_wanted(source, (member.filename for member in members)))
        members = [member for member in members if member.filename in names]
        members.sort(key=lambda member: _reading_order(member.filename))
        if sum(m.file_size for m in members if m.file_size <= LARGEST_FILE) > LARGEST_ARCHIVE:
            raise BookError(too_large)
        for member in members:
            # Only these two methods keep to a limit while they expand.
            if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                yield _read(member.filename, member.file_size, partial(archive.open, member))
            else:
                reason = "The zip uses an unusual compression; unpack it and grade the folder."
                yield HandedIn(member.filename, status="unreadable", reason=reason)


def _read(name: str, size: int, open_it: Callable[[], IO[bytes]]) -> HandedIn:
    if size > LARGEST_FILE:
        return HandedIn(name, status="too large", reason=f"The limit is {LARGEST_FILE // MB} MB.")
    try:
        with open_it() as stream:
            return HandedIn(name, stream.read(size))
    except Exception as error:  # zipfile and zlib have many, and none may stop the batch
        return HandedIn(name, status="unreadable", reason=f"It could not be opened: {error}.")
