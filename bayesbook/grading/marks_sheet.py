"""`written-marks.csv`: the written answers' marks, for those who would rather use a spreadsheet.

Each row says which revision of its marks it was written from. A cell that still says what it said
then is not an edit, so a copy that has been open since yesterday undoes nothing.
"""

from collections import defaultdict
from pathlib import Path

from bayesbook.errors import BookError
from bayesbook.grading.marks import FIELDS, Change, Marks
from bayesbook.grading.sheets import FOR_EXCEL, Sheet, as_cell, csv_text, read_sheet
from bayesbook.writing import write_whole

FILE = "written-marks.csv"
COLUMNS = ["part", "student", "mark", "out of", "comment", "code", "revision"]


class MarksSheet:
    """The file as it stands. Opening it takes its edits into `marks`."""

    def __init__(self, path: Path, marks: Marks):
        self._path, self._marks = path, marks
        self._as_read = self._on_disk()
        self._sheet = Sheet(COLUMNS, {}, ",", COLUMNS, {}, [])
        if self._as_read is not None:
            needed = {"part", "mark", "code"}
            self._sheet = read_sheet(path, needed.issubset, "'part', 'mark' and 'code'")
            self._take_edits(path.stat().st_mtime_ns // 1_000_000)

    def _on_disk(self) -> bytes | None:
        return self._path.read_bytes() if self._path.exists() else None

    def _take_edits(self, saved_at: int) -> None:
        edits: dict[tuple[str, str], list[Change]] = defaultdict(list)
        for line, row in self._sheet.rows.items():
            code = row["code"].lower()
            try:
                for field in row.keys() & FIELDS:
                    edits[code, field] += self._edit(row, field, saved_at)
                if len({edit.value for edit in edits[code, "mark"]}) > 1:
                    raise ValueError("an earlier row gives this answer a different mark")
            except ValueError as error:
                raise BookError(f"{self._path}, line {line}: {error}") from None
        for (code, _), changes in sorted(edits.items()):
            if changes:
                self._marks.add(code, changes[-1])

    def _edit(self, row: dict[str, str], field: str, saved_at: int) -> list[Change]:
        marks, code, label = self._marks, row["code"].lower(), row["part"].lower()
        if not code or label not in marks.record.written:
            if row["mark"]:
                raise ValueError("a mark needs the part and the code that grading gave its row")
            return []
        value, numbered = marks.checked(label, field, row[field]), row.get("revision", "")
        revision = int(numbered) if numbered.isdecimal() else 0
        said = marks.latest(code, field, revision)
        for change in marks.changes.get(code, []):
            if (change.field, change.revision) == (field, revision):
                said = change
        # Without a revision, a blank may only mean that this copy is older than the mark.
        if value.split() == said.value.split() or not (value or numbered):
            return []
        # An edit comes after what it replaces, whatever the clocks say.
        return [Change(field, value, max(saved_at, said.time + 1), revision)]

    def update(self, answers: dict[str, tuple[str, str]]) -> None:
        """Bring the marks up to date, and add rows for new codes, given their part and student.

        The marker's own columns, order and separator stay.
        """
        sheet = self._sheet
        added = [column for column in ("comment", "revision") if column not in sheet.columns]
        columns = sheet.columns + added
        table = [
            self._filled(cells + [""] * len(added), columns, sheet.rows[line])
            for line, cells in sheet.cells.items()
        ]
        present = {row["code"].lower() for row in sheet.rows.values()}
        for code, (label, student) in answers.items():
            if code not in present:
                out_of = f"{self._marks.record.written[label].points:g}"
                row = {"part": label, "student": student, "out of": out_of, "code": code}
                cells = [as_cell(row.get(column, "")) for column in columns]
                table.append(self._filled(cells, columns, row))
        # If it has been saved since we read it, its edits wait for the next run.
        if table != list(sheet.cells.values()) and self._on_disk() == self._as_read:
            body = csv_text([sheet.headings + added, *table], sheet.delimiter)
            text = FOR_EXCEL + "\r\n".join([*sheet.title, body])
            write_whole(self._path, text.encode(errors="replace"), durable=True)

    def _filled(self, cells: list[str], columns: list[str], row: dict[str, str]) -> list[str]:
        code, label = row["code"].lower(), row["part"].lower()
        if code and label in self._marks.record.written:
            for field in FIELDS:
                value = self._marks.value(code, field)
                if value != self._marks.checked(label, field, row.get(field, "")):
                    comma = field == "mark" and self._sheet.delimiter == ";"
                    cells[columns.index(field)] = as_cell(
                        value.replace(".", ",") if comma else value
                    )
            cells[columns.index("revision")] = str(len(self._marks.changes.get(code, [])))
        return cells
