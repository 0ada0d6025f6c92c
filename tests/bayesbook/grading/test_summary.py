from bs4 import BeautifulSoup

from lib.practice.receipts import WRITTEN_PROMPT


def test_summary_gives_each_part_s_score_its_slip_and_what_to_teach(course2):
    right = ("a_1 + sum(b)", "product_2(a_2)")
    working = [right, ("a_1", "..."), ("a_1", "-product_2(a_2)"), ("1e9", "-product_2(a_2)")]
    for number, (first, second) in enumerate([*working, ("oops", "oops")]):
        student = course2.student(f"pupil{number}")
        student.edit("total_1 = ...", f"total_1 = {first}")
        student.edit("product_1 = ...", "product_1 = a_1 * np.prod(b)")
        student.edit("total_2 = ...", f"total_2 = {second}")
        student.edit(WRITTEN_PROMPT, "Because.")
        student.run(*student.cells)
        course2.hand_in(f"{number}.ipynb", student.saved())
    course2.grade()
    for student, mark in (("pupil0", "2"), ("pupil1", "1")):
        course2.mark(student, "1c", mark)
        course2.mark(student, "1c", f"Worth {mark}.", "comment")
    course2.grade()

    page = BeautifulSoup((course2.out / "summary.html").read_text("utf-8"), "html.parser")
    part = {label: page.find(id=f"part-{label}").text for label in ("1a", "1b", "1c", "2a")}
    assert "the 4 notebooks that have a score, of 5 rows" in page.text and "pupil" not in page.text
    assert "Mean 0.50 of 2, over 4 marked. Full marks: 1. No answer: 0." in part["1a"]
    assert "slip (2):SECRET hint" in part["1a"] and "recognise: 1." in part["1a"]
    assert "Mean 1.00 of 1" in part["1b"] and "slip" not in part["1b"]
    assert "Mean 1.50 of 2, over 2 marked" in part["1c"] and "(1):Worth 1." in part["1c"]
    assert "No answer: 1." in part["2a"] and "the sign is not" in part["2a"]
    to_teach = [item.text for item in page.ol.find_all("li")]
    assert any(item.startswith("Chapter 8: ") and "2a (25%)" in item for item in to_teach)
    assert not any("1b" in item or "1c" in item for item in to_teach)
