"""Late work, runs at once, failed writes, and the marker's decisions."""

import errno
import json
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "bayesbook"]


@pytest.fixture
def marked(course):
    """A class of five, graded, with the first student's words marked."""
    for number in range(5):
        course.hand_in(f"s{number}.ipynb", course.notebook(f"s{number}", words="Because."))
    course.grade()
    course.mark("s0", "1c", "1,5")
    assert course.brief()[0] == ("s0", "4.5", "ok")
    return course


def elsewhere(course, name, notebook):
    path = course.inbox.parent / name
    path.write_text(json.dumps(notebook))
    return path


def test_late_work_adds_to_the_class_even_when_the_rest_is_gone(marked):
    before, pages = marked.brief(), {p: p.read_bytes() for p in marked.out.glob("feedback/*")}
    for path in marked.inbox.iterdir():
        path.unlink()
    # Each arrives by email, under the same name.
    for student in ("t1", "t2"):
        rows = marked.brief(source=elsewhere(marked, "handout.ipynb", marked.notebook(student)))
    marked.hand_in("handout.ipynb", marked.notebook("t3"))
    assert rows == [*before, ("t1", "3", "incomplete"), ("t2", "3", "incomplete")]
    assert marked.brief() == [*rows, ("t3", "3", "incomplete")] == marked.brief(source=False)
    assert len(pages) == 5 and all(path.read_bytes() == page for path, page in pages.items())


def test_a_file_that_is_replaced_or_removed_from_a_pair_stops_counting(marked):
    marked.hand_in("s1.ipynb", marked.notebook("s1", total="1", words="Because."))
    marked.hand_in("s2 again.ipynb", marked.notebook("s2", total="1", words="Because."))
    assert [row[1] for row in marked.brief()] == ["4.5", "1", "", "", "3", "3"]
    (marked.inbox / "s2.ipynb").unlink()
    assert [row[1] for row in marked.brief()] == ["4.5", "1", "1", "3", "3"]
    late = elsewhere(marked, "late.ipynb", marked.notebook("t1"))
    assert [row[1] for row in marked.brief(source=late)] == ["4.5", "1", "1", "3", "3", "3"]


def test_a_second_file_from_elsewhere_is_the_marker_s_choice(marked):
    late = elsewhere(marked, "late.ipynb", marked.notebook("s0", total="1", words="Because."))
    both = [("s0", "", "duplicate id"), ("s0", "", "duplicate id; written to mark")]
    assert marked.brief(source=late)[:2] == both
    marked.mark("late.ipynb", "accept", "yes")
    assert marked.brief()[:2] == both
    marked.mark("late.ipynb", "aside", "yes")
    assert marked.brief()[:2] == [("s0", "4.5", "ok"), ("s1", "3", "written to mark")]
    marked.mark("late.ipynb", "aside", "")
    marked.mark("s0.ipynb", "aside", "yes")
    assert marked.brief()[0] == ("s0", "1", "written to mark")


def test_a_changed_mark_stands_until_the_answer_changes(course):
    assert course.outcome(course.notebook("ab1", total="7"))[1] == "1"
    course.mark("ab1", "1a", "1.5")
    course.mark("ab1", "1a", "Nearly, but $a < b$.", "comment")
    assert course.brief() == [("ab1", "2.5", "incomplete")]
    assert "changed this mark" in course.feedback("ab1") and "<mo>&lt;" in course.feedback("ab1")
    assert course.outcome(course.notebook("ab1", total="7"))[1] == "2.5"
    assert course.outcome(course.notebook("ab1"))[1:] == ("", "incomplete; changed since marked")


@pytest.mark.parametrize(
    ("part", "value", "score"), [("accept", "yes", "1"), ("1a", "2", "3"), ("total", "0", "0")]
)
def test_ways_to_settle_a_flagged_row(course, part, value, score):
    assert course.outcome(course.notebook("ab1", total="oops"))[1] == ""
    course.mark("ab1", part, value)
    assert course.brief() == [("ab1", score, "incomplete; settled")]
    assert course.outcome(course.notebook("ab1", total="oops + 1", product="7"))[1] == ""


def test_a_score_for_an_absent_student_gives_no_answers_and_yields_to_their_work(marked, tmp_path):
    (tmp_path / "roster.csv").write_text("id\ns0\ns1\ns2\ns3\ns4\nt1\n")
    marked.grade("--roster", tmp_path / "roster.csv")
    marked.mark("t1", "total", "0")
    assert marked.brief()[-1] == ("t1", "0", "settled")
    assert "answer is" not in marked.feedback("t1")
    marked.hand_in("t1.ipynb", marked.notebook("t1"))
    assert marked.brief()[-1] == ("t1", "3", "incomplete")


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [("hw1-", "hw2-", "it is for hw2-"), ('"1,5"', '"7"', "from 0 to 2"), ("}]}", "", "Expecting")],
)
def test_a_saved_file_that_cannot_be_trusted_stops_the_run(marked, capsys, old, new, why):
    [saved] = marked.out.glob("marks-*.json")
    saved.write_text(saved.read_text().replace(old, new))
    assert marked.command() == 1
    assert why in capsys.readouterr().err
    saved.unlink()
    assert marked.brief()[0] == ("s0", "4.5", "ok")


def test_runs_at_once_each_add_their_work_and_double_nothing(course):
    notebooks = [course.notebook(f"s{number}", words="Because.") for number in range(6)]
    paths = [elsewhere(course, f"s{n}.ipynb", notebook) for n, notebook in enumerate(notebooks)]
    runs = [subprocess.Popen([*COMMAND, *course.words(source=path)]) for path in paths]
    assert [run.wait() for run in runs] == [0] * 6
    for sheet in ("grades.csv", "written-marks.csv"):
        assert sorted(row["student"] for row in course.rows(sheet)) == [f"s{n}" for n in range(6)]


@pytest.mark.parametrize("limit", [0, 100, 1000, 3000, 9000, 20_000])
def test_a_full_disk_costs_no_marks_and_the_next_run_works(marked, limit):
    resource = pytest.importorskip("resource")
    marked.hand_in("t1.ipynb", marked.notebook("t1", words="Late."))
    marked.mark("s1", "1c", "2")
    cut_short = subprocess.run(
        [*COMMAND, *marked.words()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert cut_short.returncode == 1 and "File too large" in cut_short.stderr
    assert [row[1] for row in marked.brief()] == ["4.5", "5", "3", "3", "3", "3"]
    assert not list(marked.out.rglob("*.partial"))


@pytest.mark.parametrize("first_run", [True, False])
def test_whichever_write_fails_the_next_run_works(course, tmp_path, monkeypatch, first_run):
    course.hand_in("a.ipynb", course.notebook("ab1", words="Because."))
    late, replace = (
        elsewhere(course, "b.ipynb", course.notebook("cd2", words="Late.")),
        Path.replace,
    )
    for allowed in count():
        course.out, writes = tmp_path / f"marks{allowed}", count()
        if not first_run:
            course.grade()
            course.mark("ab1", "1c", "2")

        def failing(draft, path, writes=writes, allowed=allowed):
            if next(writes) == allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            return replace(draft, path)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", failing)
            if course.command(source=late) == 0:
                break
        expected = ["3"] if first_run else ["5", "3"]
        assert [row[1] for row in course.brief(source=late)] == expected
    assert allowed > 7


def test_a_lost_copy_is_named_and_can_be_put_back(marked, capsys):
    next(marked.out.glob("kept/*.ipynb")).unlink()
    assert marked.command(source=False) == 1
    assert "It is the copy of s" in capsys.readouterr().err
    assert len(marked.grade()) == 5


def test_two_files_with_one_id_never_share_a_mark(course):
    for name in ("ann.ipynb", "bob.ipynb"):
        course.hand_in(name, course.notebook("ab1", words=f"By {name}."))
    course.grade()
    for part, value in (("owner", "cd2"), ("1a", "0")):
        course.mark("bob.ipynb", part, value)
    course.mark("bob.ipynb", "1a", "Copied.", "comment")
    course.hand_in("ann.ipynb", course.notebook("ab1", words="Sent again."))
    assert [row[:2] for row in course.brief()] == [("ab1", "3"), ("cd2", "1")]
    assert "Copied" in course.feedback("cd2") and "Copied" not in course.feedback("ab1")


@pytest.mark.parametrize("name", ["astro_301_2027_{}.ipynb", "ASTR301_{}.ipynb", "handout.ipynb"])
def test_a_file_s_name_alone_replaces_and_accuses_nobody(course, name):
    for number, person in enumerate(("ann", "bob", "cy")):
        path = course.hand_in(name.format(person), course.notebook(f"ab10{number}"))
        assert [row[1] for row in course.brief()] == ["3"] * (number + 1)
        path.unlink()


def test_a_file_with_no_id_that_was_placed_is_not_replaced(course):
    course.outcome(b"cut off")
    for part, value in (("owner", "ann"), ("total", "4")):
        course.mark("work.ipynb", part, value)
    course.hand_in("work.ipynb", course.notebook("bob"))
    assert [row[:2] for row in course.brief()] == [("ann", "4"), ("bob", "3")]


def test_a_late_penalty_outlasts_a_new_copy_and_a_change_is_flagged(marked):
    marked.mark("s0", "total", "2")
    for name in ("s0.ipynb", "A copy.ipynb"):
        marked.hand_in(name, marked.notebook("s0", words="Because."))
        assert marked.brief()[0][:2] == ("s0", "2")
    (marked.inbox / "A copy.ipynb").unlink()
    marked.grade()
    marked.hand_in("s0.ipynb", marked.notebook("s0", total="1", words="Because."))
    assert marked.brief()[0] == ("s0", "", "changed since marked")


def test_a_folder_copied_without_its_hidden_files(marked, tmp_path):
    before = marked.brief()
    marked.out = shutil.copytree(marked.out, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    assert marked.brief(source=False) == before
