import csv
import os

import pytest


@pytest.fixture
def marked(course):
    """Two students graded once. Call it to type the first one's mark, as a spreadsheet saves it."""
    course.hand_in("a.ipynb", course.notebook("007", words="First thoughts."))
    course.hand_in("b.ipynb", course.notebook("008", words="First thoughts."))
    course.grade()
    rows = course.rows("written-marks.csv")

    def enter(mark, delimiter=",", comment=""):
        rows[0].update(mark=mark, comment=comment, student="7", mine="-1")
        with (course.out / "written-marks.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, [*reversed(rows[0])], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(reversed(rows))

    return enter


def scores(course):
    return [(row["score"], row["status"]) for row in course.grade()]


@pytest.mark.parametrize(
    ("mark", "delimiter"), [("1.5", ","), ("1,5", ";"), (" 1,500 ", "\t"), ("1.5E+00", ",")]
)
def test_marks_survive_a_spreadsheet_and_regrading(course, marked, mark, delimiter):
    marked(mark, delimiter, comment="Good; but <why>?\nSay more.")
    course.hand_in("late.ipynb", course.notebook("009", words="Late."))
    expected = [("4.5", "ok"), ("3", "written to mark"), ("3", "written to mark")]
    assert scores(course) == scores(course) == expected
    with (course.out / "written-marks.csv").open(newline="", encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file, delimiter=delimiter))
    assert [row["student"] for row in table] == ["008", "7", "009"]
    assert (next(iter(table[1])), table[1]["mine"], table[1]["mark"]) == ("mine", "-1", mark)
    assert "Good; but &lt;why&gt;?" in course.feedback("7")
    assert "Good" not in course.feedback("8")


def test_a_changed_answer_does_not_keep_its_mark(course, marked):
    marked("2")
    course.hand_in("a.ipynb", course.notebook("007", words="Second thoughts."))
    assert scores(course)[0] == ("3", "changed since marked; written to mark")
    course.hand_in("a.ipynb", course.notebook("7", words="First  thoughts.\n"))
    assert scores(course)[0] == ("5", "ok")


def test_zero_is_a_mark(course, marked):
    marked("0")
    assert scores(course)[0] == ("3", "ok")


@pytest.mark.parametrize("mark", ["2.5", "-1", "good", "1/2", "50%", "nan", "01-May"])
def test_a_doubtful_mark_is_refused(course, marked, mark, capsys):
    marked(mark)
    assert course.command() == 1
    assert f"line 3: the mark {mark!r}" in capsys.readouterr().err


def test_a_spreadsheet_that_stays_open_can_change_its_mind(course, marked):
    for mark, score in (("1", "4"), ("2", "5"), ("1", "4"), ("", "3")):
        marked(mark)
        assert scores(course)[0][0] == score


def test_a_stale_spreadsheet_undoes_nothing(course, marked):
    marked("1")
    course.hand_in("late.ipynb", course.notebook("009", words="Late."))
    course.grade()
    for student, mark in (("007", "2"), ("008", "0.5"), ("009", "1.5")):
        course.mark(student, "1c", mark)
    course.grade()
    marked("1", comment="Typed in yesterday's copy.")
    assert scores(course) == [("5", "ok"), ("3.5", "ok"), ("4.5", "ok")]
    assert "yesterday" in course.feedback("7")
    marks = {row["student"]: row["mark"] for row in course.rows("written-marks.csv")}
    assert marks == {"7": "2", "008": "0.5", "009": "1.5"}


def test_a_deleted_sheet_comes_back_with_its_marks(course, marked):
    marked("1", comment="=1+1")
    course.grade()
    (course.out / "written-marks.csv").unlink()
    assert scores(course)[0] == ("4", "ok")
    first = course.rows("written-marks.csv")[0]
    assert (first["mark"], first["comment"]) == ("1", "'=1+1")


def test_two_rows_that_disagree_are_refused(course, marked, capsys):
    marked("1")
    path = course.out / "written-marks.csv"
    path.write_text(path.read_text() + path.read_text().splitlines()[-1].replace(",1,", ",2,"))
    assert course.command() == 1
    assert "line 4: an earlier row" in capsys.readouterr().err


def test_an_older_edit_in_a_copy_of_the_sheet_loses_to_a_newer_mark(course, marked):
    course.mark("007", "1c", "2")
    course.grade()
    marked("1")
    os.utime(course.out / "written-marks.csv", (1e9, 1e9))
    assert scores(course)[0] == ("5", "ok")
