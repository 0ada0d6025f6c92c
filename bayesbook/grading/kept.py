"""What a marks folder remembers: every file handed in, the marker's changes, and the roster.

The grades, pages and uploads are made afresh from these on each run (docs/homework-formats.md).
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bayesbook.errors import BookError
from bayesbook.grading.files import HandedIn, handed_in
from bayesbook.grading.marks import Change
from bayesbook.grading.submission import Submission
from bayesbook.writing import write_whole
from lib.practice.receipts import normal_id

FOLDER, FORMAT, VERSION = "kept", "bayesbook class", 2


@dataclass
class Arrival:
    """A file, and for each source that held it, the first and the last run that found it there."""

    name: str
    status: str = ""
    reason: str = ""
    account: str = ""
    seen: dict[str, list[int]] = field(default_factory=dict)


class Kept:
    """The folder `kept`. Nothing in it counts until `save` has listed it."""

    def __init__(self, marks_folder: Path):
        self._folder = marks_folder / FOLDER
        self._list = self._folder / "class.json"
        self.roster = self._folder / "roster.csv"
        self.is_new = not self._list.exists()
        self.runs = 0
        self.arrivals: dict[str, Arrival] = {}
        self.changes: dict[str, list[Change]] = {}
        self.options: dict[str, str] = {}
        self.version_1: dict[str, list] = {"rows": [], "pages": []}
        if not self.is_new:
            self._load()

    def _load(self) -> None:
        try:
            stored = json.loads(self._list.read_bytes())
            if (stored["format"], stored["version"]) != (FORMAT, VERSION):
                raise BookError(f"{self._list} was written by a newer bayesbook; upgrade it")
            self.runs, self.options = stored["runs"], stored["options"]
            self.version_1 = stored["version_1"]
            self.arrivals = {key: Arrival(**facts) for key, facts in stored["files"].items()}
            for code, changes in stored["changes"].items():
                self.changes[code] = [Change(*change) for change in changes]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise BookError(
                f"{self._list} is damaged ({error!r}); restore it from a copy"
            ) from None

    def save(self, roster: Path | None) -> None:
        """Write the list, in one step, and keep a copy of a new roster."""
        stored = {
            "format": FORMAT,
            "version": VERSION,
            "runs": self.runs,
            "options": self.options,
            "files": {key: asdict(arrival) for key, arrival in self.arrivals.items()},
            "changes": self.changes,
            "version_1": self.version_1,
        }
        self._folder.mkdir(exist_ok=True)
        if roster:
            write_whole(self.roster, roster.read_bytes())
        write_whole(self._list, json.dumps(stored).encode(), durable=True)

    def files(self, source: Path | None) -> Iterator[HandedIn]:
        """The files in `source`, each kept as it is read, and then all the earlier ones."""
        self.runs += 1
        fresh: set[str] = set()
        place = str(source.resolve()) if source else ""
        for file in handed_in(source) if source else ():
            if file.key not in fresh:
                fresh.add(file.key)
                self._keep(file, place)
                yield file
        if source and not fresh:
            raise BookError(f"{source} holds no files from students")
        yield from (self._recall(key) for key in self.arrivals if key not in fresh)

    def _keep(self, file: HandedIn, place: str) -> None:
        copy = self._folder / f"{file.key}.ipynb"
        if not file.status and not (copy.exists() and copy.stat().st_size == len(file.content)):
            self._folder.mkdir(exist_ok=True)
            write_whole(copy, file.content)
        arrival = Arrival(file.name, file.status, file.reason, file.account)
        seen = self.arrivals.setdefault(file.key, arrival).seen
        seen.setdefault(place, [self.runs, self.runs])[1] = self.runs

    def _recall(self, key: str) -> HandedIn:
        arrival, copy = self.arrivals[key], self._folder / f"{key}.ipynb"
        content = copy.read_bytes() if copy.exists() else b""
        file = HandedIn(arrival.name, content, arrival.status, arrival.reason, arrival.account)
        if file.key != key:
            raise BookError(
                f"{copy} is missing or has been changed. It is the copy of {arrival.name}: delete "
                "it, and grade that file again"
            )
        return file

    def still_standing(self, submissions: Iterable[Submission]) -> list[Submission]:
        """Leave out each file that the instructor has replaced. One that is merely gone stays."""
        everything = sorted(submissions, key=lambda submission: submission.files)
        related: dict[str, list[Submission]] = defaultdict(list)
        for one in everything:
            for clue in _clues(one):
                related[clue].append(one)
        standing = []
        for old in everything:
            last = max(last for _, last in self.arrivals[old.key].seen.values())
            rivals = (new for clue in _clues(old) for new in related[clue])
            if last == self.runs or not any(self._replaces(new, old, last) for new in rivals):
                standing.append(old)
        return standing

    def _replaces(self, new: Submission, old: Submission, old_last: int) -> bool:
        """Whether `new` was in the same folder or zip after `old` had gone, and succeeds it."""
        for place, (first, last) in self.arrivals[new.key].seen.items():
            if last > old_last and place in self.arrivals[old.key].seen:
                same_id = normal_id(new.typed) == normal_id(old.typed)
                if (
                    (old.account and new.account == old.account and new.typed)
                    or (new.files == old.files and (same_id or not old.typed))
                    or (old.typed and same_id and first <= old_last)  # one of a pair was removed
                ):
                    return True
        return False


def _clues(submission: Submission) -> set[str]:
    return {submission.files[0], submission.account, normal_id(submission.typed)} - {""}
