"""What earlier releases stored still opens. Never regenerate the files that these tests read."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.homework import Course
from tests.students import RealKernel, Student

VERSION_1, VERSION_2 = (Path(__file__).parent / f"version{number}" for number in (1, 2))
FIRST, SECOND = (VERSION_1 / name for name in ("submission.json", "second-submission.json"))
MARKED = [("00Ab12", "3.5", "ok"), ("cd34", "5", "ok")]


@pytest.fixture
def old(tmp_path):
    return Course(shutil.copytree(VERSION_1, tmp_path / "old"), tmp_path)


@pytest.fixture
def old_marks(old):
    with zipfile.ZipFile(VERSION_1 / "marks.zip") as archive:
        archive.extractall(old.out)
    old.hand_in("ab12.ipynb", FIRST.read_bytes())
    old.hand_in("cd34.ipynb", SECOND.read_bytes())
    return old


def test_a_version_1_assignment_keeps_its_grades(old, capsys):
    assert old.outcome(FIRST.read_bytes()) == ("00Ab12", "2", "written to mark")
    assert old.rows("written-marks.csv")[0]["code"] == "wc18dd07d1efe-afc45f2e2dd1"

    record = old.hw / "assignment.json"
    record.write_text(record.read_text().replace('"version": 1', '"version": 3'))
    assert old.command() == 1
    assert "upgrade" in capsys.readouterr().err


def test_a_version_1_folder_keeps_its_marks_and_comments(old_marks):
    assert old_marks.brief() == MARKED == old_marks.brief(source=False)
    assert "Say why." in old_marks.feedback("ab12")


def test_late_work_adds_to_a_version_1_folder(old_marks):
    page = old_marks.feedback("cd34")
    for _ in range(2):
        rows = old_marks.brief(source=old_marks.inbox / "ab12.ipynb")
        assert rows == [MARKED[0], ("cd34", "5", "ok; graded earlier")]
        assert old_marks.feedback("cd34") == page
    assert old_marks.brief() == MARKED


def test_a_tab_from_version_1_erases_nothing(old_marks):
    old_marks.grade()
    stale = "part,student,mark,out of,comment,code\n1c,00Ab12,,2,,wc18dd07d1efe-afc45f2e2dd1\n"
    (old_marks.out / "written-marks.csv").write_text(stale)
    assert old_marks.brief() == MARKED


def test_words_that_version_1_missed_are_shown_and_its_mark_stays(old_marks):
    student = Student(FIRST)
    student.cells = json.loads(FIRST.read_bytes())["cells"]
    student.add("And a second half.", "%%written 1c", "markdown")
    old_marks.hand_in("ab12.ipynb", student.saved())
    assert old_marks.brief()[0] == ("00Ab12", "3.5", "more words found")
    assert "second half" in old_marks.page()["rows"][0]["work"]["1c"]


@pytest.mark.parametrize(
    "output",
    [
        lambda printed: [{"name": "stdout", "text": [*printed, "Careful: a may be left over"]}],
        lambda printed: [{"ename": "NameError", "evalue": ""}],
    ],
)
def test_the_doubts_that_a_version_1_notebook_shows_are_flagged(old, output):
    notebook = json.loads(FIRST.read_bytes())
    cell = notebook["cells"][7]
    cell["outputs"] = output(cell["outputs"][0]["text"])
    assert old.outcome(notebook) == ("00Ab12", "", "code changed; written to mark")


def test_a_version_1_handout_still_runs(old):
    student = Student(FIRST, RealKernel)
    student.run_all()
    student.restart()
    assert "Every number has been recorded" in student.printed("homework.summary")
    assert old.outcome(student.saved()) == ("00Ab12", "2", "written to mark")


def test_version_2_files_keep_their_meaning(tmp_path):
    with zipfile.ZipFile(VERSION_2 / "class.zip") as archive:
        archive.extractall(tmp_path)
    course = Course(tmp_path / "hw2", tmp_path)
    expected = [
        ("fresh", "6.5", "written to mark"),
        ("stale", "", "code changed; written to mark"),
        ("unordered", "8", "ok"),
    ]
    assert course.brief(source=False) == expected
    student = Student(tmp_path / "hw2/key.ipynb")
    student.run_all()
    course.hand_in("key.ipynb", student.saved())
    assert ("sample-student", "5", "written to mark") in course.brief()
