import pytest

from bayesbook.errors import BookError
from bayesbook.grading.roster import Roster

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (55)
,,,,,Manual Posting
    Points Possible,,,,,5.00
"Lee, Ann",101,00123,alee,A,
"Ray, Bob",102,00456,bray,A,
"Student, Test",999,,0f3a,A,
"""
CLASS = [("00123", "Ann Lee"), ("00456", "Bob Ray")]


def read(tmp_path, text, handed_in=("123",), **options):
    (tmp_path / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    people = Roster(tmp_path / "roster.csv", set(handed_in), **options).people
    return [(person.student, person.name) for person in people]


def test_roster_adds_names_and_shows_who_is_missing(course, tmp_path):
    (tmp_path / "roster.csv").write_text(CANVAS + "=Cy,103,,,A,\n")
    course.hand_in("a.ipynb", course.notebook("123"))
    course.hand_in("b.ipynb", course.notebook("465"))
    rows = course.grade("--roster", tmp_path / "roster.csv")
    assert [(row["student"], row["name"], row["score"], row["status"]) for row in rows] == [
        ("00123", "Lee, Ann", "3", "incomplete"),
        ("00456", "Ray, Bob", "", "not handed in"),
        ("465", "", "3", "incomplete; not on roster"),
        ("", "'=Cy", "", "no id on roster"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "First name,Last name,ID number,Email address\nAnn,Lee,00123,\nBob,Ray,00456,\n",
        "\ufeffASTR 301, spring\r\n\r\nName;Student_ID\r\nAnn Lee; 00123\r\n;\r\nBob Ray;00456",
        "Student\nid\tname\n00123\tAnn Lee\nid\tname\n00456\tBob Ray\n00456\tBob Ray\n",
        "Quiz,id,name\n5.00,,Points Possible\n4,00123,Ann Lee\n3,00456,Bob Ray\n",
        "Vorname,Nachname,ID-Nummer,Institution,E-Mail-Adresse\nAnn,Lee,00123,,\nBob,Ray,00456,,\n",
        "OrgDefinedId,Last Name,First Name\n#00123,Lee,Ann\n#00456,Ray,Bob",
        "Name,SID,Email,Total Score\nAnn Lee,00123,a@example.edu,\nBob Ray,00456,b@example.edu,\n",
        "Name,Matrikel\nAnn Lee,00123\nBob Ray,00456\n",
        "student,name\n'00123,Ann Lee\n00456.0,Bob Ray\nPoints Possible,\nTotal,2\n",
    ],
)
def test_forms_of_roster(tmp_path, text):
    assert read(tmp_path, text) == CLASS


def test_the_id_column_is_the_one_that_students_used(tmp_path):
    assert read(tmp_path, CANVAS, ["alee"])[1][0] == "bray"
    assert read(tmp_path, CANVAS, ["101"])[1][0] == "102"
    own = "Matrikel,Name\n00123,Ann Lee\n00456,Bob Ray\n"
    assert read(tmp_path, own, id_column="matrikel") == CLASS


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Matrikel,Wer\n123,Ann\n", "--id-column"),
        ("id,name\n", "no students"),
        ("id,name\n123,Ann\n0123,Bob\n", "line 3: Bob and Ann share"),
        ("id,name\n1.23457E+11,Ann\n", "line 2: a spreadsheet has rounded"),
        ('id,name\n123,"Ann\n456,Bob\n', "unexpected end"),
        ("name,id\nLee, Ann,123\n", "line 2: it has more cells"),
        (b"id,name\n123,Ren\xe9\n", "CSV UTF-8"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused(tmp_path, text, complaint):
    with pytest.raises(BookError, match=complaint):
        read(tmp_path, text)


@pytest.mark.parametrize("options", [(), ("--id-column", "SIS Login ID")])
def test_a_roster_that_matches_nobody_stops_the_command(course, tmp_path, capsys, options):
    (tmp_path / "roster.csv").write_text(CANVAS)
    course.hand_in("a.ipynb", course.notebook("s777"))
    assert course.command("--roster", tmp_path / "roster.csv", *options) == 1
    said = capsys.readouterr().err
    assert "matches nobody" in said and "s777" in said and ("alee" if options else "00123") in said
    assert not (course.out / "grades.csv").exists()
    assert course.brief() == [("s777", "3", "incomplete")]


def test_the_roster_is_remembered(course, tmp_path):
    (tmp_path / "roster.csv").write_text(CANVAS)
    course.hand_in("a.ipynb", course.notebook("alee"))
    before = course.grade("--roster", tmp_path / "roster.csv", "--id-column", "SIS Login ID")
    (tmp_path / "roster.csv").unlink()
    assert course.grade(source=False) == before and len(before) == 2
