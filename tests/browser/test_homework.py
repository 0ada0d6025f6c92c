"""The whole round: a handout done in stock JupyterLab, graded, and marked in the browser."""

import shutil

from playwright.sync_api import expect

from bayesbook.course.assign import assign
from tests.homework import BOOK, Course

WORDS = r'''It's "not" odds: $\frac{1}{p} \neq B_{21}$ """ <img src=x> 100%'''
WORKING = {
    "p_value": "stats.binom.sf(n_inside - 1, n_flares, window)",
    "b21": "1 / (n_flares + 1) / stats.binom.pmf(n_inside, n_flares, window)",
}


def retype(tab, old, new):
    editor = tab.locator(".jp-Cell .cm-content", has_text=old)
    editor.click()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(new)


def test_homework_from_handout_to_marks(lab, tab, tmp_path_factory):
    desk = tmp_path_factory.mktemp("instructor")
    assign(BOOK, ["08-flare-phases"], desk / "hw1", variants=16)
    course = Course(desk / "hw1", desk)
    shutil.copy(course.hw / "handout.ipynb", lab.folder)

    notebook = lab.open("lab/tree/handout.ipynb")
    retype(notebook, 'STUDENT_ID = ""', 'STUDENT_ID = " 007AB "')
    for label, (name, working) in zip(("1a", "1b"), WORKING.items(), strict=True):
        retype(notebook, f"{name} = ...", f'homework.answer("{label}", {working})')
    notebook.locator(".jp-RenderedMarkdown", has_text="Replace this line").dblclick()
    retype(notebook, "Replace this line", WORDS)
    lab.command("notebook:run-all-cells")
    last = notebook.locator(".jp-OutputArea").last
    expect(last).to_contain_text("last started: 1c.", timeout=60_000)
    lab.command("docmanager:save")
    assert course.brief(source=lab.folder) == [("007AB", "3", "incomplete; written to mark")]

    tab.goto((course.out / "written.html").as_uri())
    expect(tab.locator(".words")).to_contain_text('""" <img src=x> 100%')
    expect(tab.locator(".words math mfrac")).to_be_visible()
    tab.get_by_label("Mark for 1d, of 3").fill("2.5")
    tab.get_by_label("Comment on 1d").fill('-0.5, for "odds"')
    tab.reload()
    expect(tab.get_by_role("status")).to_have_text("0 to do. 2 to save.")
    with tab.expect_download() as saved:
        tab.get_by_role("button", name="Save the marks").click()
    saved.value.save_as(course.out / saved.value.suggested_filename)

    assert course.brief(source=lab.folder) == [("007AB", "5.5", "incomplete")]
    tab.goto((course.out / "feedback/student-7ab.html").as_uri())
    expect(tab.locator("main")).to_contain_text('Comment: -0.5, for "odds"')

    # An edit that is saved, but not run.
    retype(notebook, '"1a"', 'homework.answer("1a", 0.5)')
    lab.command("docmanager:save")
    assert course.brief(source=lab.folder)[0][1:] == ("", "incomplete; code changed")
