"""What students do in a real kernel, what the notebook tells them, and the grade that follows."""

import pytest

from bayesbook.course.assign import assign
from lib.practice.receipts import WRITTEN_PROMPT
from tests.homework import BOOK, Course
from tests.students import RealKernel

START = ("STUDENT_ID = ", "Homework(")
LAST = "homework.summary"
WORKING = {
    "total_1": "a_1 + sum(b)",
    "product_1": "a_1 * np.prod(b)",
    "total_2": "product_2(a_2)",
    "half": "total_2 / 2",
}
RIGHT = ("ab1", "5", "written to mark")
FLAGGED = ("ab1", "", "code changed; written to mark")


@pytest.fixture
def student(course2):
    """Everything is typed, and right. Nothing has been run."""
    student = course2.student("ab1", RealKernel)
    for name, working in WORKING.items():
        student.edit(f"{name} = ...", f"{name} = {working}")
    for label in ("1c", "2c"):
        student.edit(WRITTEN_PROMPT, f"My {label}.", within=f"Your answer to {label}")
    yield student
    student.restart()


def doubts(course):
    return set(course.page()["rows"][0]["doubts"])


def test_clean_work_is_not_flagged_and_the_last_cell_knows_its_limits(course2, student):
    student.run_all()
    said = student.printed(LAST)
    assert "Every number has been recorded" in said and "Check:" not in said
    assert "cannot see your written answers (1c, 2c), an edit that you have not run" in said
    assert course2.outcome(student.saved()) == RIGHT


@pytest.mark.parametrize("correction", ["sum(b)", "sum(c)", "sum(b"])
@pytest.mark.parametrize("run_it", [False, True])
def test_a_slip_corrected(course2, student, correction, run_it):
    student.edit("sum(b)", "b[0]")
    student.run_all()
    cell = student.edit("b[0]", correction)
    if run_it:
        student.run(cell)
    worked = run_it and correction == "sum(b)"
    assert course2.outcome(student.saved()) == (RIGHT if worked else FLAGGED)
    assert doubts(course2) == (set() if worked else {"1a"})


def test_a_correction_that_a_later_part_has_not_seen(course2, student):
    student.edit("product_2(a_2)", "a_2", within="total_2 =")
    student.run_all()
    student.run(student.edit("total_2 = a_2", "total_2 = product_2(a_2)"), LAST)
    assert "Check: 2b uses an earlier value of 2a" in student.printed(LAST)
    assert course2.outcome(student.saved()) == FLAGGED
    assert doubts(course2) == {"2b"}


def test_problems_in_any_order(course2, student):
    student.run(*START, "inputs(1)", "inputs(2)", "def product_2", '"2a"', '"1a"', '"2b"', '"1b"')
    assert course2.outcome(student.saved()) == RIGHT


def test_two_of_the_book_s_problems_that_use_one_name(tmp_path):
    assign(BOOK, ["08-two-surveys", "13-blue-and-yellow"], tmp_path / "hw", variants=2)
    course = Course(tmp_path / "hw", tmp_path)
    student = course.student("ab1", RealKernel)
    working = "1 / (n_first + 1) / stats.binom.pmf(k_first, n_first, predicted_1)"
    student.edit("b21_first = ...", f"b21_first = {working}")
    student.edit("predicted_2 = ...", "predicted_2 = 0.01")
    student.run(*START, "inputs(1)", "inputs(2)", '"2d"', '"1a"')
    student.restart()
    assert course.outcome(student.saved()) == ("ab1", "1", "incomplete")


def test_a_name_of_the_student_s_own_that_another_problem_took(course2, student):
    student.add("scale = a_1", below="inputs(1)")
    student.add("scale = a_2", below="inputs(2)")
    student.edit("a_1 * np.prod", "scale * np.prod")
    student.run_all()
    student.run('"1b"', LAST)
    assert "Check: 1b uses a name that was last set from problem 2's" in student.printed('"1b"')
    assert course2.outcome(student.saved()) == FLAGGED


@pytest.mark.parametrize("steps", [START, START[:1]])
def test_an_id_corrected_after_the_inputs(course2, student, steps):
    student.set_id("ab2")
    student.run(*START, "inputs(1)")
    student.set_id("ab1")
    student.run(*steps, *student.cells[student.place("inputs(1)") + 1 :])
    assert 'Check: 1a rests on the numbers for the id "ab2"' in student.printed(LAST)
    assert course2.outcome(student.saved())[:2] == ("ab1", "")
    assert doubts(course2) == ({"1a", "1b"} if steps == START else {"1a", "1b", "2a", "2b"})
    student.run_all()
    assert course2.outcome(student.saved()) == RIGHT


def test_a_restart_and_one_answer_run_into_a_name_error(course2, student):
    student.run_all()
    student.restart()
    student.run(*START, '"1b"', LAST)
    said = student.printed(LAST)
    assert "since the kernel last started: 1a, 1b, 2a, 2b" in said and "still there" in said
    assert course2.outcome(student.saved()) == ("ab1", "", "not finished; written to mark")
    assert doubts(course2) == {"1b"}
    assert "NameError" in course2.page()["rows"][0]["work"]["1b"]


def test_a_value_left_over_from_a_cell_that_now_fails(course2, student):
    student.add("rest = b[0]", below="inputs(1)")
    student.edit("sum(b)", "rest")
    student.run_all()
    student.run(student.edit("rest = b[0]", "rest = sun(b)"), '"1a"')
    assert "Check: 1a uses a name from a cell that failed" in student.printed('"1a"')
    assert course2.outcome(student.saved()) == FLAGGED


def test_magics_plots_and_a_loop_over_the_parts_are_clean_work(course2, student):
    student.edit("total_1 =", "%%time\ntotal_1 =")
    student.edit("product_1 =", "%matplotlib inline\nproduct_1 =")
    student.add("%%capture\nunused = 1\nprint(unused)", below="inputs(2)")
    student.edit('homework.answer("2a", total_2)', "")
    loop = 'for part, x in {"2a": total_2, "2b": half}.items():\n    homework.answer(part, x)'
    student.edit('homework.answer("2b", half)', loop)
    student.add("plt.hist(b); plt.show(); oops", below="My 2c.")
    student.run(*student.cells)
    assert "Check:" not in student.printed(LAST)
    assert course2.outcome(student.saved()) == RIGHT
    [picture] = (course2.out / "pictures").iterdir()
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert picture.name in course2.page()["rows"][0]["work"]["2c"]


def test_run_all_with_no_id_says_one_thing(student):
    student.set_id("")
    student.run_all()
    assert student.printed("Homework(").startswith("Type your student id")
    assert len(student.printed("Homework(")) < 150


def write_below(student):
    student.edit("My 1c.", WRITTEN_PROMPT)
    student.add("First half.\n\nSecond half.", "Your answer to 1c", "markdown")


def write_in_its_place(student):
    student.cell("My 1c.")["source"] = "First half. Second half."


def split_the_cell(student):
    student.add("Second half.", student.edit("My 1c.", "First half."), "markdown")


def write_above_the_label(student):
    cell = student.edit("My 1c.", "Second half.")
    cell["source"] = "First half.\n" + cell["source"]


def write_in_the_question(student):
    student.edit("My 1c.", "Second half.")
    student.cell("### 1c")["source"] += "\nFirst half."


def write_comments_in_code(student):
    student.add("# First half.\n# Second half.", student.edit("My 1c.", WRITTEN_PROMPT))


def merge_with_the_next_problem(student):
    student.edit(
        "My 1c.", "First half. Second half.\n\n" + student.delete("## Problem 2")["source"]
    )


def move_it_to_the_end(student):
    student.cells.append(student.delete(student.edit("My 1c.", "First half. Second half.")))


def use_the_old_magic(student):
    student.delete("My 1c.")
    student.add("# First half.\n%%written 1c\nSecond half.", LAST)


@pytest.mark.parametrize(
    "habit",
    [
        *(write_below, write_in_its_place, split_the_cell, write_above_the_label),
        *(write_in_the_question, write_comments_in_code, merge_with_the_next_problem),
        *(move_it_to_the_end, use_the_old_magic),
    ],
)
def test_words_reach_the_marker_wherever_they_are_typed(course2, student, habit):
    habit(student)
    student.run_all()
    assert course2.outcome(student.saved()) == RIGHT
    work = course2.page()["rows"][0]["work"]
    assert "First half." in work["1c"] and "Second half." in work["1c"]
    assert not any(
        ours in work["1c"] for ours in ("Why is", "Problem 2", "Replace this", "Your ans")
    )
    assert set(work) == {"1a", "1b", "1c", "2a", "2b", "2c"}


def test_words_with_nothing_to_say_where_they_belong(course2, student):
    student.edit("My 1c.", WRITTEN_PROMPT)
    student.add("It is drawn from a higher range.", LAST, "markdown")
    student.run_all()
    assert course2.outcome(student.saved()) == ("ab1", "", "words elsewhere; written to mark")
    assert "higher range" in course2.page()["rows"][0]["work"]["closing"]


@pytest.mark.parametrize("roster", ["", "id,name\ns1001,Ann Lee\ns1002,Bob Ray\n"])
def test_the_id_of_a_classmate_who_handed_in_nothing(course2, student, tmp_path, roster):
    student.set_id("s1002")
    student.run_all()
    course2.hand_in("s1001.ipynb", student.saved())
    (tmp_path / "roster.csv").write_text(roster)
    rows = course2.brief(*["--roster", tmp_path / "roster.csv"] * bool(roster))
    if roster:
        assert rows == [("s1001", "", "wrong id; written to mark"), ("s1002", "", "not handed in")]
    else:
        assert rows == [("s1002", "", "wrong id; written to mark")]
    assert "My 1c" not in course2.feedback("s1002")

    course2.mark("s1001.ipynb", "owner", "s1001")
    assert course2.brief()[0] == ("s1001", "5", "settled; written to mark")


@pytest.mark.parametrize("unseen", ["np.copyto(b, 2 * b)", "exec('a_1 = 7')"])
def test_a_change_that_the_code_does_not_show(course2, student, unseen):
    student.add(unseen, below="inputs(1)")
    student.run_all()
    assert "Check: 1a uses a value that was changed in place" in student.printed('"1a"')
    student.delete(unseen)
    assert course2.outcome(student.saved()) == FLAGGED


def test_after_a_restart_and_run_all_any_style_is_clean(course2, student):
    student.edit(
        'homework.answer("1a", total_1)', 'def f():\n    homework.answer("1a", total_1)\nf()'
    )
    student.add("np.copyto(b, b[::-1].copy())", below="inputs(1)")
    student.add("print(b)", below=LAST)
    student.run_all()
    assert course2.outcome(student.saved()) == RIGHT


@pytest.mark.parametrize(
    ("cell", "comment"),
    [('"1b"', "1c: it is larger"), (LAST, "It is larger"), ('"1b"', "so " * 30)],
)
def test_an_answer_in_a_comment_under_another_part(course2, student, cell, comment):
    student.edit("My 1c.", WRITTEN_PROMPT)
    student.cell(cell)["source"] += f"\n# {comment}"
    student.run_all()
    assert course2.outcome(student.saved()) == ("ab1", "", "words elsewhere; written to mark")


def test_what_is_added_to_the_first_cells_is_shown(course2, student):
    student.cell("Homework(")["source"] += "\ndef helper(): pass"
    student.cell("STUDENT_ID = ")["source"] += "  # worked with Bob"
    student.run_all()
    assert course2.outcome(student.saved()) == RIGHT
    opening = course2.page()["rows"][0]["work"]["opening"]
    assert "with Bob" in opening and "def helper" in opening and "import" not in opening
