"""What students do to notebooks, and what each of them is told."""

import copy
import html
import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesbook.course.record import read_record
from bayesbook.grading.files import HandedIn
from bayesbook.grading.sections import Sorter
from bayesbook.grading.submission import read_submission

FULL = ("ab1", "3", "written to mark")


def cell_with(notebook, text):
    return next(cell for cell in notebook["cells"] if text in cell["source"] and "outputs" in cell)


@pytest.fixture
def done(course):
    return course.notebook("ab1", words="Because.")


def test_hundred_students_get_their_own_numbers(course):
    for number in range(100):
        course.hand_in(f"{number}.ipynb", course.notebook(f"s{number}"))
        course.hand_in(f"blank{number}.ipynb", course.notebook(f"t{number}", "...", "..."))
        course.hand_in(f"copied{number}.ipynb", course.notebook(f"u{number}", "5000", "1e5"))
    scores = {row["student"]: row["score"] for row in course.grade()}
    assert {scores[f"s{number}"] for number in range(100)} == {"3"}
    assert {scores[f"t{number}"] for number in range(100)} == {""}
    assert sum(scores[f"u{number}"] == "0" for number in range(100)) > 90


@pytest.mark.parametrize(
    ("total", "product", "score", "hint"),
    [
        ("a + sum(b) + 0.0009", "a * np.prod(b) * 0.991", "3", "is right"),
        ("a + sum(b) - 0.0025", "a * np.prod(b)", "1", "Close, but"),
        ("a + sum(b)", "a * np.prod(b) * 1.011", "2", "Close, but"),
        ("a", "a * np.prod(b)", "1", "you left out"),
        ("a + sum(b)", "1 / a / np.prod(b)", "2", "upside down"),
        ("a + sum(b)", "b", "", "no number is recorded: 1b"),
        ("a + sum(b)", "...", "2", "No answer to 1b"),
    ],
)
def test_tolerances_and_hints(course, total, product, score, hint):
    assert course.outcome(course.notebook("ab1", total, product))[1] == score
    assert hint in course.feedback("ab1")


@pytest.mark.parametrize("name", ["Untitled (3).ipynb", "zz9.ipynb", "deep/er/é.ipynb.txt", "x"])
def test_renamed_file(course, done, name):
    course.hand_in(name, done)
    [row] = course.grade()
    assert (row["student"], row["score"], row["file"]) == ("ab1", "3", name)


def test_a_notebook_pasted_twice_counts_once(course, done):
    assert course.outcome({"cells": done["cells"] * 2}) == FULL


def test_shuffled_cells_keep_their_answers_for_the_marker(course, done):
    random.Random(0).shuffle(done["cells"])
    assert course.outcome(done) == ("ab1", "", "code changed; written to mark")
    assert course.rows("grades.csv")[0]["automatic"] == "3"


@pytest.mark.parametrize("text", ["STUDENT_ID = ", "homework.summary"])
def test_a_cell_that_no_answer_rests_on_can_be_deleted(course, done, text):
    done["cells"].remove(cell_with(done, text))
    assert course.outcome(done) == FULL


def test_an_answer_deleted_everywhere_is_reported(course, done):
    for text in ('"1b"', "homework.summary"):
        done["cells"].remove(cell_with(done, text))
    assert course.outcome(done) == ("ab1", "2", "incomplete; written to mark")


@pytest.mark.parametrize("place", [0, 99])
def test_two_cells_that_disagree_are_for_the_marker(course, done, place):
    later = cell_with(course.notebook("ab1", total="7"), '"1a"')
    done["cells"].insert(place, later)
    assert course.outcome(done) == ("ab1", "", "answered twice; written to mark")


def test_a_receipt_that_arrived_in_pieces(course, done):
    for cell in done["cells"]:
        text = "".join(line for output in cell.get("outputs", []) for line in output["text"])
        cell["outputs"] = [{"name": "stdout", "text": piece} for piece in (text[:15], text[15:])]
    assert course.outcome(done) == FULL


def test_id_changed_halfway(course, done):
    other = course.notebook("zz9")
    for text in ('"1b"', "homework.summary"):
        cell_with(done, text).update(cell_with(other, '"1b"'))
    assert course.outcome(done) == ("ab1", "", "id changed; written to mark")
    [row] = course.rows("grades.csv")
    assert row["automatic"] == "2" and "zz9" in row["notes"]
    assert "zz9" not in course.feedback("ab1")


def test_id_corrected_and_everything_run_again(course):
    stale = cell_with(course.notebook("ab2"), "homework.summary")
    corrected = course.notebook("ab1", words="Because.")
    corrected["cells"].append(stale)
    assert course.outcome(corrected) == FULL


def test_another_s_notebook_with_the_id_retyped(course, done):
    cell_with(done, "STUDENT_ID = ")["source"] = "STUDENT_ID = 'zz9'"
    assert course.outcome(done)[:2] == ("zz9", "")


@pytest.mark.parametrize("interrupted", [False, True])
def test_endless_loop_is_not_run(course, done, tmp_path, interrupted):
    trace = tmp_path / "ran"
    loop = {"cell_type": "code", "source": f"open({str(trace)!r}, 'w')\nwhile True: pass"}
    loop["outputs"] = [{"output_type": "error", "ename": "KeyboardInterrupt"}] * interrupted
    place = done["cells"].index(cell_with(done, '"1b"'))
    for cell in done["cells"][place:]:
        cell.update(outputs=[], execution_count=None)
    done["cells"].insert(place, loop)
    assert course.outcome(done) == ("ab1", "", "not finished; written to mark")
    assert course.rows("grades.csv")[0]["automatic"] == "2"
    assert not trace.exists()


def test_notebook_never_run(course):
    notebook = course.notebook("ab1", words="Unrun words.", run=False)
    assert course.outcome(notebook) == ("ab1", "", "not run; written to mark")
    assert "Unrun words." in (course.out / "written.html").read_text("utf-8")
    assert "The answer is" not in course.feedback("ab1")


def test_untouched_and_blank_handouts(course):
    course.hand_in("a.ipynb", (course.hw / "handout.ipynb").read_bytes())
    course.hand_in("b.ipynb", course.notebook("ab1", "...", "..."))
    assert course.brief() == [("ab1", "", "no answers"), ("", "", "not run; no id")]


def test_wrong_assignment(course, done):
    last_week = json.dumps(done).replace(read_record(course.hw).code, "hw1-00000000")
    course.hand_in("a.ipynb", last_week.encode())
    course.hand_in("b.ipynb", {"cells": []})
    assert course.brief() == [("ab1", "", "wrong assignment"), ("", "", "wrong assignment")]


def test_bad_files_do_not_stop_the_batch(course, done):
    bad = {
        "cut.ipynb": (json.dumps(done).encode()[:900], "corrupt"),
        "empty.ipynb": (b"", "corrupt"),
        "deep.ipynb": (b"[" * 100_000, "corrupt"),
        "odd.ipynb": (b'{"cells": [1, null]}', "corrupt"),
        "essay.pdf": (b"%PDF-1.7\n\xff\xfe", "not a notebook"),
        "list.json": (b"[1]", "not a notebook"),
    }
    for name, (content, _) in bad.items():
        course.hand_in(name, content)
    course.hand_in("good.ipynb", done)
    rows = {row["file"]: (row["score"], row["status"]) for row in course.grade()}
    assert rows == {"good.ipynb": FULL[1:]} | {name: ("", why) for name, (_, why) in bad.items()}


def test_any_json_in_any_place_gives_a_status(hw, course, done):
    record = read_record(hw)
    keys = st.sampled_from(["source", "outputs", "cell_type", "text", "name", "data", "ename"])
    leaves = st.none() | st.integers() | st.text() | st.just("stdout")
    junk = st.recursive(leaves, lambda x: st.lists(x) | st.dictionaries(keys, x), max_leaves=6)

    @given(st.integers(0, len(done["cells"]) - 1), keys, junk)
    def check(place, key, value):
        notebook = copy.deepcopy(done)
        notebook["cells"][place][key] = value
        file = HandedIn("a.ipynb", json.dumps(notebook).encode())
        found = read_submission(file, record, Sorter(record))
        assert "unreadable" not in found.holds
        assert found.holds or (found.student, len(found.numbers)) == ("ab1", 2)

    check()


def test_two_files_with_one_id(course, done):
    course.hand_in("a.ipynb", done)
    course.hand_in("b.ipynb", course.notebook("AB1", product="4321", words="My own words."))
    rows = course.grade()
    assert [(row["file"], row["score"], row["automatic"]) for row in rows] == [
        ("a.ipynb", "", "3"),
        ("b.ipynb", "", "2"),
    ]
    assert all("duplicate id" in row["status"] for row in rows)
    assert not any(work in course.feedback("ab1") for work in ("4321", "own words", "Because"))


def test_spare_copies_cost_nothing(course, done):
    course.hand_in("a.ipynb", course.notebook("ab1", run=False))
    course.hand_in("b.ipynb", done)
    course.hand_in("b (1).ipynb", done)
    [row] = course.grade()
    assert (row["score"], row["status"]) == ("3", "duplicate file; written to mark")
    assert len(row["file"].split(" | ")) == 3


@pytest.mark.parametrize("typed", [" ab1 ", "AB1", "00ab1", "ab\u00a01", "ａｂ１\u200b"])
def test_an_id_is_the_same_however_it_is_typed(course, done, typed):
    retyped = course.notebook(typed)
    assert cell_with(retyped, "inputs(1)")["outputs"] == cell_with(done, "inputs(1)")["outputs"]
    assert course.outcome(retyped)[1] == "3"
    assert "Score: 3" in course.feedback("ab1")


def test_students_text_stays_text_and_picks_no_path(course, tmp_path):
    ids = ["=1+1", "@SUM(A1)", "x;=2", "../../up", "/abs", "a/b", "ab", "<b>x</b>", "CON", "名前"]
    words = "</div></script><img src=x> \\frac{a}{b} \\nu \"\"\" ''' \ud83d"
    for number, student in enumerate(ids):
        course.hand_in(f"={number}.ipynb", course.notebook(student, words=words))
    assert [row["score"] for row in course.grade()] == ["3"] * len(ids)

    for sheet in ("grades.csv", "written-marks.csv"):
        cells = [cell for row in course.rows(sheet) for cell in row.values()]
        assert not any(bit.startswith(tuple("=@+-")) for cell in cells for bit in cell.split(";"))
    assert {path.name for path in tmp_path.iterdir()} == {"inbox", "marks"}
    pages = list((course.out / "feedback").iterdir())
    assert len(pages) == len(ids)
    shown = (row["work"]["1c"] for row in course.page()["rows"])
    for text in (*(page.read_text("utf-8") for page in pages), *shown):
        assert "<img" not in text and "<b>x" not in text
        assert '<img src=x> \\frac{a}{b} \\nu """' in html.unescape(text)


def test_nobody_s_feedback_shows_another_s_work(course):
    course.hand_in("a.ipynb", course.notebook("ann", total="111222", words="Ann's idea"))
    course.hand_in("b.ipynb", course.notebook("bob", total="333444", words="Bob's idea"))
    course.grade()
    ann = course.feedback("ann")
    assert "111222" in ann and "Ann" in ann
    assert not any(his in ann for his in ("333444", "Bob", "bob"))


@pytest.mark.parametrize("name", ["grades.csv", "feedback/student-ab1.html"])
def test_an_edited_file_is_never_overwritten(course, done, name, capsys):
    course.outcome(done)
    (course.out / name).write_text("Late: minus one.")
    assert course.command() == 1
    assert "has been edited" in capsys.readouterr().err
    (course.out / name).rename(course.out / "mine.txt")
    assert course.outcome(done) == FULL
    assert (course.out / "mine.txt").read_text() == "Late: minus one."


def test_other_folders_are_left_alone(course, done, capsys):
    course.outcome(done)
    marks = course.out
    for folder, why in ((course.hw, "already holds"), (course.inbox / "m", "among the sub")):
        course.out = folder
        assert course.command() == 1
        assert why in capsys.readouterr().err
    course.hw, course.out = Path(__file__).parent / "version1", marks
    assert course.command() == 1
    assert "holds the marks for hw1-" in capsys.readouterr().err
