"""The folder of marks. Grading replaces only files that it wrote and that nobody has changed."""

import binascii
import hashlib
import json
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from bayesbook.course import privacy
from bayesbook.errors import BookError
from bayesbook.grading import kept, marks_sheet
from bayesbook.writing import write_whole

LONGEST_WAIT = 120  # seconds, for another run to finish
_LEDGER, _VERSION_1_LEDGER = f"{kept.FOLDER}/written.json", ".bayesbook.json"
_LOCK = ".bayesbook.lock"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def open_marks_folder(path: Path, assignment: str) -> Iterator["MarksFolder"]:
    """A new folder, or one with this assignment's marks, which no other run can use meanwhile."""
    privacy.refuse_if_published(path)
    signs = (_LOCK, _LEDGER, _VERSION_1_LEDGER, f"{kept.FOLDER}/class.json")
    if not any((path / name).exists() for name in signs):
        privacy.refuse_if_used(path, allowed={marks_sheet.FILE, _LOCK})
    path.mkdir(parents=True, exist_ok=True)
    (path / _LOCK).touch()
    try:
        with FileLock(path / _LOCK, timeout=LONGEST_WAIT):
            yield MarksFolder(path, assignment)
    except Timeout:
        raise BookError(f"another run is still grading into {path}; try again after it") from None


class MarksFolder:
    """Knows, from its ledger, the digest of each file that grading has written."""

    def __init__(self, path: Path, assignment: str):
        self.path, self._assignment = path, assignment
        self.ours: dict[str, list[str]] = {}
        if ledgers := [path / one for one in (_LEDGER, _VERSION_1_LEDGER) if (path / one).exists()]:
            self._read_ledger(ledgers[0])
        (path / kept.FOLDER).mkdir(exist_ok=True)
        if not ledgers:
            self._note({})
        if not (path / ".gitignore").exists():
            write_whole(path / ".gitignore", privacy.IGNORE_ALL.encode())

    def _read_ledger(self, file: Path) -> None:
        try:
            ledger = json.loads(file.read_bytes())
            self.ours, theirs = dict(ledger["files"]), ledger["assignment"]
        except (ValueError, KeyError, TypeError):
            raise BookError(
                f"{file} is damaged. Delete it, rename the grades and pages, and grade again"
            ) from None
        if theirs != self._assignment and self.ours:
            raise BookError(f"{self.path} holds the marks for {theirs}; name a new --out")

    def add_pictures(self, pictures: dict[str, str]) -> None:
        """Write those that are new. Each is named after the file that it came from."""
        for name, encoded in pictures.items():
            if not (path := self.path / name).exists():
                try:
                    content = binascii.a2b_base64(encoded)
                except ValueError:  # the page shows it as a broken picture
                    continue
                path.parent.mkdir(exist_ok=True)
                write_whole(path, content)

    @contextmanager
    def writing(self, files: dict[str, bytes], spared: Set[str]) -> Iterator[None]:
        """Refuse if a file has been edited. Else run the block, and then write these files.

        Whatever else we wrote before is removed, unless it is `spared`.
        """
        digests = {name: _digest(content) for name, content in files.items()}
        present = {
            name: _digest((self.path / name).read_bytes())
            for name in {*files, *self.ours.keys() - spared}
            if (self.path / name).exists()
        }
        for name, digest in sorted(present.items()):
            if digest not in self.ours.get(name, []):
                raise BookError(
                    f"{self.path / name} has been edited, so nothing was written. "
                    "Rename it to keep your changes, and grade again"
                )
        untouched = {name: self.ours[name] for name in spared & self.ours.keys()}
        # Both versions are ours while we write, so that a run cut short can be repeated.
        either = {
            name: [present.get(name, ""), digests.get(name, "")] for name in present | digests
        }
        self._note(untouched | either)
        yield
        (self.path / "feedback").mkdir(exist_ok=True)
        for name, content in files.items():
            if present.get(name) != digests[name]:
                write_whole(self.path / name, content)
        for name in present.keys() - files.keys():
            (self.path / name).unlink()
        self._note(untouched | {name: [digest] for name, digest in digests.items()})

    def _note(self, files: dict[str, list[str]]) -> None:
        ledger = {"assignment": self._assignment, "files": files}
        write_whole(self.path / _LEDGER, json.dumps(ledger, sort_keys=True).encode(), durable=True)
