"""What a marks folder remembers: every file handed in, the marker's changes, and the roster.

The grades, pages and uploads are made afresh from these on each run (docs/homework-formats.md).
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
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
    whose: str = ""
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

    def still_standing(
        self, submissions: Iterable[Submission], owned: Set[str]
    ) -> list[Submission]:
        """Leave out each file that the instructor has replaced. One that is merely gone stays.

        The files come back oldest first. `owned` has the keys of those that the marker has placed.
        """
        by_key = {submission.key: submission for submission in submissions}
        everything = [by_key[key] for key in self.arrivals]
        related: dict[str, list[Submission]] = defaultdict(list)
        for one in everything:
            for clue in _clues(one):
                related[clue].append(one)
        standing, predecessors = [], {}
        for old in everything:
            is_here = any(last == self.runs for _, last in self.arrivals[old.key].seen.values())
            rivals = [] if is_here else [new for clue in _clues(old) for new in related[clue]]
            is_blank = not (old.typed or old.texts or old.key in owned)
            if new := next((new for new in rivals if self._replaces(new, old, is_blank)), None):
                predecessors[new.key] = old
            else:
                standing.append(old)
        self._file_marks(everything, predecessors)
        return standing

    def _replaces(self, new: Submission, old: Submission, is_blank: bool) -> bool:
        """Whether `new` was in the same folder or zip after `old` had gone, and succeeds it."""
        old_seen = self.arrivals[old.key].seen
        old_last = max(last for _, last in old_seen.values())
        same_id = old.typed and normal_id(new.typed) == normal_id(old.typed)
        same_place = new.files == old.files or (old.account and new.account == old.account)
        for source, (first, last) in self.arrivals[new.key].seen.items():
            one_of_a_pair = same_id and first <= old_last
            succeeds = one_of_a_pair or (same_place and (same_id or is_blank))
            if succeeds and last > old_last and source in old_seen:
                return True
        return False

    def _file_marks(self, files: list[Submission], predecessors: dict[str, Submission]) -> None:
        """Give each file, once and for all, the name that its marks are filed under."""
        taken = {arrival.whose for arrival in self.arrivals.values()}
        for file in files:
            arrival, earlier = self.arrivals[file.key], predecessors.get(file.key)
            if not arrival.whose and earlier and earlier.typed:
                arrival.whose = earlier.whose
            if not arrival.whose:
                own = normal_id(file.typed) or file.files[0]
                arrival.whose = f"{own}\n{file.key}" if own in taken else own
                taken.add(arrival.whose)
            file.whose = arrival.whose


def _clues(submission: Submission) -> set[str]:
    return {submission.files[0], submission.account, normal_id(submission.typed)} - {""}
