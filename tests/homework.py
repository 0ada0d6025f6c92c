"""An instructor's desk: a folder of submissions, and the means to fill, grade and mark it."""

import csv
import json
import re
import time
from pathlib import Path

from bayesbook.book import Book
from bayesbook.cli import main
from lib.practice.receipts import WRITTEN_PROMPT
from tests.students import QuickKernel, Student

BOOK = Book(Path(__file__).parents[1])
PRIVATE = Path(__file__).parent / "bayesbook" / "private"


class Course:
    def __init__(self, hw, folder):
        self.hw, self.inbox, self.out = hw, folder / "inbox", folder / "marks"
        self.inbox.mkdir()

    def student(self, typed, kernel=QuickKernel):
        student = Student(self.hw / "handout.ipynb", kernel)
        student.set_id(typed)
        return student

    def notebook(self, typed, total="a + sum(b)", product="a * np.prod(b)", words="", run=True):
        """The handout of the problem "Sums", filled in, run and saved."""
        student = self.student(typed)
        student.edit("total = ...", f"total = {total}")
        student.edit("product = ...", f"product = {product}")
        student.edit(WRITTEN_PROMPT, words or WRITTEN_PROMPT)
        if run:
            student.run(*student.cells)
        return student.saved()

    def hand_in(self, name, notebook):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode())
        return path

    def words(self, *more, source=None):
        sources = [] if source is False else [source or self.inbox]
        return [str(word) for word in ["grade", self.hw, *sources, "--out", self.out, *more]]

    def command(self, *more, source=None):
        return main(self.words(*more, source=source))

    def grade(self, *more, source=None):
        """The rows of grades.csv."""
        assert self.command(*more, source=source) == 0
        return self.rows("grades.csv")

    def brief(self, *more, source=None):
        rows = self.grade(*more, source=source)
        return [(row["student"], row["score"], row["status"]) for row in rows]

    def outcome(self, notebook):
        """The student, score and status that one notebook gets."""
        self.hand_in("work.ipynb", notebook)
        [row] = self.brief()
        return row

    def rows(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def feedback(self, student):
        return (self.out / "feedback" / f"student-{student}.html").read_text("utf-8")

    def page(self):
        """What the marking page knows."""
        text = (self.out / "written.html").read_text("utf-8")
        return json.loads(re.search(r'id="class">(.*?)</script>', text)[1])

    def mark(self, who, part, value, field="mark"):
        """Put a file in the folder, as the marking page saves one. `who` is an id or a file."""
        page = self.page()
        [row] = [row for row in page["rows"] if who in (row["student"], *row["files"])]
        now = time.time_ns()
        change = {"code": row["codes"][part], "part": part, "field": field, "value": value}
        saved = {key: page[key] for key in ("format", "assignment")}
        saved["changes"] = [change | {"time": now // 10**6 + 1}]
        (self.out / f"marks-{now}.json").write_text(json.dumps(saved))
