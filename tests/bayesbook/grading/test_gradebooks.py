"""From a platform's zip and export to the files that it takes back.

The importers here restate the rules in each platform's source, named in their docstrings.
"""

import csv
import io
import re
import zipfile

import pytest

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (54),HW 1 (55),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,5.00,(read only)
"Lée, Ann",101,00123,alee,A,9,,90
"Ray, Bob",102,00456,bray,A,8,1,80
"Roe, Cy",103,00789,croe,A,7,4,70
"Student, Test",999,,0f3a,A,,,
"""
CANVAS_FILES = ["leeann_LATE_101_9001_hw_1_2.ipynb", "raybob_102_103_handout.ipynb"]
MOODLE_FILES = [f"{who}_assignsubmission_file/hw.ipynb" for who in ("Ann Lée_7", "Bob Ray_8")]
ENGLISH = ("Participant ", "Identifier", "Grade", "Last modified (grade)")
GERMAN = ("Teilnehmer/in", "ID", "Bewertung", "Zuletzt geändert (Bewertung)")
MADE_UP = ("Persona ", "Aa", "Dd", "Gg (y)")  # a language that we know no word of
WORKSHEETS = {
    ENGLISH: """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 7","Ann Lée",ann@example.edu,Submitted,,100.00,Yes,"Monday, 4 January 2027, 9:00",-,
"Participant 8","Bob Ray",bob@example.edu,Submitted,,100.00,Yes,"Monday, 4 January 2027, 9:00",-,
"Participant 9","Cy Roe",cy@example.edu,"No submission",,100.00,Yes,-,-,Old
""",
    GERMAN: """\
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar
Teilnehmer/in7;Ann Lée;ann@example.edu;Abgegeben;;100,00;Ja;-;-;
Teilnehmer/in8;Bob Ray;bob@example.edu;Abgegeben;;100,00;Ja;-;-;
Teilnehmer/in9;Cy Roe;cy@example.edu;Keine Abgabe;;100,00;Ja;-;-;
""",
    MADE_UP: """\
Aa,Bb,Cc,Dd,Ee,Ff,Gg (x),Gg (y)
Persona 7,Ann Lée,,,100.00,Y,-,-
Persona 8,Bob Ray,,,100.00,Y,-,-
Persona 9,Cy Roe,,,100.00,Y,-,-
""",
}


def graded(course, roster, names, *options, typed=("123", "456"), extra=()):
    """Ann gets 3 of 5 and Bob gets 1. Returns the rows of grades.csv."""
    work = [course.notebook(typed[0]), course.notebook(typed[1], total="1")]
    for name, content in (*zip(names, work, strict=True), *extra):
        course.hand_in(name, content)
    with zipfile.ZipFile(course.inbox.parent / "class.zip", "w") as archive:
        for path in course.inbox.rglob("*"):
            archive.write(path, path.relative_to(course.inbox))
    (path := course.inbox.parent / "roster.csv").write_text(roster, "utf-8")
    return course.grade("--roster", path, *options, source=archive.filename)


def uploaded(course):
    return list(csv.reader(io.StringIO((course.out / "upload.csv").read_bytes().decode("utf-8"))))


def returned(course):
    with zipfile.ZipFile(course.out / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def canvas_imports(table):
    """lib/gradebook_importer.rb: each assignment's id or new title, its points, and its grades."""
    header, *rows = table
    assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
    about_students = 3
    if re.search(r"SIS\s+Login\s+ID", header[2]):
        about_students += 1
    elif re.search(r"SIS\s+User\s+ID", header[2]) and re.search(r"SIS\s+Login\s+ID", header[3]):
        about_students += 2
    assert "Section" in header[about_students - 1]
    found = {}
    for place, title in list(enumerate(header))[about_students:]:
        [points] = [row[place] for row in rows if "Points Possible" in row[0]]
        students = [row for row in rows if "Points Possible" not in row[0]]
        assert all(row[1] in ("101", "102", "103") for row in students)
        known = re.fullmatch(r".* \((\d+)\)", title)
        found[known[1] if known else title] = points, {row[1]: row[place] for row in students}
    return found


def canvas_returns(name):
    """infer_comment_context_from_filename, in the assignment's model: the user and attachment."""
    pieces = name.rpartition("/")[2].split("_")
    assert not pieces[-1].startswith("link") and not name.startswith("._")
    return tuple([piece for piece in pieces if piece.isdigit()][:2])


def moodle_imports_worksheet(table, language, maximum=100):
    """mod/assign/feedback/offline/importgradeslib.php and locallib.php."""
    prefix, identifier, grade, modified = language
    header, *rows = table
    assert {identifier, grade, modified} <= set(header)
    assert not any("Feedback" in heading for heading in header), "it would replace the comments"
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert all(record[modified] == "-" for record in records)
    grades = {record[identifier][len(prefix) :]: float(record[grade]) for record in records}
    return {who: value for who, value in grades.items() if 0 <= value <= maximum}


def moodle_returns(name):
    """mod/assign/feedback/file/importziplib.php: the participant, and the file's name."""
    folder, _, file = name.partition("/")
    _, participant, *plugin = folder.split("_", 4)
    assert plugin[:2] == ["assignsubmission", "file"] and not file.startswith((".", "~"))
    return participant, file


@pytest.mark.parametrize(
    "roster",
    [
        CANVAS,
        CANVAS.replace("Student,ID,SIS User ID", "STUDENT,id,sis user id"),
        CANVAS.replace(",", ";").replace("5.00", "5,00"),
        "Astronomy 301\n\n" + CANVAS,
        CANVAS.replace("Student,", "LastName,FirstName,", 1)
        .replace("\n,", "\n,,")
        .replace("Possible", "Possible,")
        .replace('"Student, Test"', "Student,Test")
        .replace(", ", '","'),
    ],
    ids=["as exported", "case", "semicolons", "title", "split names"],
)
def test_canvas(course, roster):
    graded(course, roster, CANVAS_FILES)
    assert canvas_imports(uploaded(course)) == {"55": ("5", {"101": "3", "102": "1"})}
    pages = {canvas_returns(name): page for name, page in returned(course).items()}
    assert set(pages) == {("101", "9001"), ("102", "103")}
    assert "Score: 3" in pages["101", "9001"] and "Score: 1" in pages["102", "103"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), {"hw1": ("5", {"101": "3", "102": "1"})}),
        (("--score-column", "quiz"), {"54": ("10", {"101": "6", "102": "2"})}),
    ],
)
def test_canvas_gets_a_new_column_or_the_one_named(course, options, expected, capsys):
    graded(course, CANVAS.replace("HW 1", "Odds"), CANVAS_FILES, *options)
    assert canvas_imports(uploaded(course)) == expected
    assert ("scaled from 5 points to its 10" in capsys.readouterr().out) == bool(options)


def test_an_unknown_score_column_lists_those_that_there_are(course, capsys):
    graded(course, CANVAS, CANVAS_FILES)
    assert course.command("--score-column", "Final") == 1
    assert "'HW 1 (55)'" in capsys.readouterr().err


def test_only_final_scores_of_known_students_go_up(course):
    extra = [
        ("roecy_103_9003_a.ipynb", course.notebook("789", words="Not marked yet.")),
        ("auditor.ipynb", course.notebook("555")),
    ]
    graded(course, CANVAS, CANVAS_FILES, extra=extra)
    assert set(canvas_imports(uploaded(course))["55"][1]) == {"101", "102"}
    assert len(returned(course)) == 2
    course.mark("00789", "1c", "0.25")
    course.grade(source=False)
    assert canvas_imports(uploaded(course))["55"][1]["103"] == "3.25"
    assert len(returned(course)) == 3


def test_the_platform_says_whose_a_file_is(course):
    extra = [("raybob_102_9005_notes.pdf", b"%PDF")]
    rows = graded(course, CANVAS, CANVAS_FILES, typed=("789", "bray"), extra=extra)
    assert [(row["student"], row["score"], row["status"]) for row in rows] == [
        ("00123", "", "incomplete; wrong id"),
        ("00456", "", "incomplete; duplicate file; other file"),
        ("00789", "", "not handed in"),
    ]
    # Ann uploaded it for Cy, so it must not go back to her.
    course.mark(CANVAS_FILES[0], "owner", "789")
    course.mark("00456", "accept", "yes")
    course.grade(source=False)
    assert canvas_imports(uploaded(course))["55"][1] == {"102": "1", "103": "3"}
    assert list(map(canvas_returns, returned(course))) == [("102", "103")]


def test_a_resubmission_in_a_new_download_replaces_the_first(course):
    graded(course, CANVAS, CANVAS_FILES)
    (course.inbox / CANVAS_FILES[0]).unlink()
    graded(course, CANVAS, ["leeann_101_9009_hw-1.ipynb", CANVAS_FILES[1]])
    assert canvas_imports(uploaded(course))["55"][1] == {"101": "3", "102": "1"}
    assert ("101", "9009") in map(canvas_returns, returned(course))


@pytest.mark.parametrize("language", WORKSHEETS)
@pytest.mark.parametrize("typed", [("123", "456"), ("ann", "bob"), ("ann", "456")])
@pytest.mark.parametrize("folder_ending", ["file/", "file_/", "file_"])
def test_moodle_worksheet(course, language, typed, folder_ending):
    names = [name.replace("file/", folder_ending) for name in MOODLE_FILES]
    rows = graded(course, WORKSHEETS[language], names, typed=typed)
    assert [row["name"] for row in rows] == ["Ann Lée", "Bob Ray", "Cy Roe"]
    assert moodle_imports_worksheet(uploaded(course), language) == {"7": 60, "8": 20}
    pages = {moodle_returns(name): page for name, page in returned(course).items()}
    assert set(pages) == {("7", "feedback.html"), ("8", "feedback.html")}
    assert "Score: 3" in pages["7", "feedback.html"]


def test_two_uploads_of_one_id_are_flagged_where_the_roster_has_no_ids(course):
    rows = graded(course, WORKSHEETS[ENGLISH], MOODLE_FILES, typed=("123", "123"))
    assert ["wrong id" in row["status"] for row in rows] == [True, True, False]


@pytest.mark.parametrize(
    ("roster", "names", "own_files", "expected"),
    [
        pytest.param(
            "Vorname,Nachname,ID-Nummer,Institution,E-Mail-Adresse,Aufgabe: Quiz (Punkte)\n"
            "Ann,Lée,00123,,a@example.edu,9\nBob,Ray,00456,,b@example.edu,-\n",
            MOODLE_FILES,
            {},
            "Vorname,Nachname,ID-Nummer,E-Mail-Adresse,hw1\n"
            "Ann,Lée,00123,a@example.edu,3\nBob,Ray,00456,b@example.edu,1",
            id="Moodle's gradebook",
        ),
        pytest.param(
            "Last Name,First Name,Username,Student ID,Availability,HW1 [Total Pts: 10 Score] |77\n"
            "Lée,Ann,alee,00123,Yes,\nRay,Bob,bray,00456,Yes,\n",
            [f"HW1_{who}_attempt_2027-01-04-09-00-00_handout.ipynb" for who in ("alee", "bray")],
            {"HW1_alee_attempt_2027-01-04-09-00-00.txt": b"Name: Ann Lee (alee)"},
            "Last Name,First Name,Username,Student ID,HW1 [Total Pts: 10 Score] |77\n"
            "Lée,Ann,alee,00123,6\nRay,Bob,bray,00456,2",
            id="Blackboard",
        ),
        pytest.param(
            "OrgDefinedId,Last Name,First Name,Quiz Points Grade,End-of-Line Indicator\n"
            "#00123,Lée,Ann,9,#\n#00456,Ray,Bob,,#\n",
            [f"31-77 - {who} - Jan 4, 2027 900 AM/hw.ipynb" for who in ("Ann Lée", "Bob Ray")],
            {"index.html": b"<html>"},
            "OrgDefinedId,Last Name,First Name,hw1 Points Grade,End-of-Line Indicator\n"
            "#00123,Lée,Ann,3,#\n#00456,Ray,Bob,1,#",
            id="Brightspace",
        ),
        pytest.param(
            "Name,SID,Status\nAnn Lée,00123,Ungraded\nBob Ray,00456,Ungraded\n",
            [f"assignment_9_export/submission_{number}/hw.ipynb" for number in (456, 457)],
            {
                "assignment_9_export/submission_metadata.yml": b"submission_456:\n  :submitters:\n"
                b"  - :name: Ann\n    :sid: '00123'\n"
            },
            "Name,SID,hw1\nAnn Lée,00123,3\nBob Ray,00456,1",
            id="Gradescope",
        ),
    ],
)
@pytest.mark.parametrize("swapped", [False, True])
def test_other_exports(course, roster, names, own_files, expected, swapped):
    typed = ("456", "123") if swapped else ("123", "456")
    rows = graded(course, roster, names, typed=typed, extra=own_files.items())
    if swapped:
        assert "wrong id" in next(row["status"] for row in rows if row["file"] == names[0])
        return
    assert [(row["student"], row["name"], row["score"], row["status"]) for row in rows] == [
        ("00123", "Ann Lée", "3", "incomplete"),
        ("00456", "Bob Ray", "1", "incomplete"),
    ]
    assert uploaded(course) == list(csv.reader(expected.splitlines()))


def test_excel_can_read_the_accents_in_the_grades(course):
    graded(course, CANVAS, CANVAS_FILES)
    assert (course.out / "grades.csv").read_bytes().startswith("\ufeffstudent,".encode())


def test_a_maximum_that_cannot_be_read_stops_the_upload(course, tmp_path, capsys):
    graded(course, CANVAS.replace("Points P", "Points\u00a0P").replace("5.00", "10"), CANVAS_FILES)
    assert canvas_imports(uploaded(course))["55"] == ("10", {"101": "6", "102": "2"})
    (tmp_path / "roster.csv").write_text(CANVAS.replace("5.00", "about 10"), "utf-8")
    assert course.command("--roster", tmp_path / "roster.csv", source=False) == 1
    assert "'about 10', not a plain number" in capsys.readouterr().err
