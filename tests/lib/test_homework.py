import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lib.practice.homework import Homework, pack
from lib.practice.lineage import Lineage, seal_of_run
from lib.practice.receipts import Receipt, read_receipts, tidy_id
from lib.practice.statements import read_statements

PACKED = pack([{"parts": [f"{n}a", f"{n}b"], "inputs": [{"k": n}]} for n in (1, 2)])


@given(st.text(max_size=20), st.floats(allow_nan=False, allow_infinity=False))
def test_a_receipt_reads_back_exactly(typed, value):
    assume(0 < len(tidy_id(typed)) <= 100)
    receipt = Receipt("hw-1", tidy_id(typed), "2027-01-02T10:00:00.000000Z", "12c", value)
    assert read_receipts(f"no line break here{receipt}\n") == [receipt]


def test_a_blank_id_is_explained():
    with pytest.raises(ValueError, match="Type your student id"):
        Homework("  ", "hw-1", PACKED)


def test_summary_says_what_is_missing(capsys):
    homework = Homework(123, "hw-1", PACKED)
    for part, value in {"1a": "12/25", "1b": ..., "2a": float("nan"), "2b": [1, 2]}.items():
        homework.answer(part, value)
    assert capsys.readouterr().out.count("NOT recorded") == 2
    homework.summary()
    printed = capsys.readouterr().out
    assert "Recorded 1a = 0.48 " in printed and "last started: 1b, 2a, 2b." in printed


def seal(*cells):
    lineage = Lineage("ab1")
    return [lineage.follow(one) for cell in cells for one in read_statements(cell)][-1]


@pytest.mark.parametrize(
    ("run", "saved"),
    [
        (["x = 1 + 2", "f(x)"], ["\n\n# Why.\nx=1 +  2  # three\n\nf( x )"]),
        (["x = 1", "y = 2", "f(x, y)"], ["y = 2; x = 1; print(x); z = x; f(x, y)"]),
        (["x = 5", "x = 1", "x = 1", "f(x)"], ["x = 1", "f(x)"]),
        (["k = 1", "def g(): return k", "g()"], ["def g(): return k", "k = 1", "g()"]),
        (["k = 1", "def g(k): return k", "g(2)"], ["def g(k): return k", "g(2)"]),
        (["i = 1", "f([i for i in b])"], ["f([i for i in b])"]),
        (
            ["t = 0\nfor i in b:\n    t += i"] * 2 + ["f(t)"],
            ["t = 0\nfor i in b:\n    t += i\nf(t)"],
        ),
        (["if c: x = 1\nelse: x = 2"] * 2 + ["f(x)"], ["if c: x = 1\nelse: x = 2", "f(x)"]),
        (["%matplotlib inline\nx = 1", "f(x)"], ["x = 1", "!ls\nf(x)"]),
        (["from s import a, b", "f(a)", "from s import a", "f(a)"], ["from s import a, c", "f(a)"]),
        (["import scipy.stats as s", "f(s)"], ["from scipy import stats as s", "f(s)"]),
        (["for k in b:\n    if k: x = k"] * 2 + ["f(x)"], ["for k in b:\n    if k: x = k", "f(x)"]),
        (
            ["k = 1", "def g(): return k", "z = g()", "k = 2", "f(z)"],
            ["k = 1", "def g(): return k", "z = g()", "f(z)"],
        ),
        (
            ["x = g()", "def h(p):\n    p = p.copy()\n    p[0] = 1", "h(x)", "f(x)"],
            ["x = g()", "f(x)"],
        ),
        (["%%time\nx = 1", "f(x)"], ["%time x = 1", "f(x)"]),
        (["x = 1", "plt.rcParams['a'] = x", "np.sort(x)", "f(x, np)"], ["x = 1", "f(x, np)"]),
        (
            ["k = 1", "g = lambda: k", "z = integrate.quad(g)[0]", "k = 2", "f(z)"],
            ["k = 1", "g = lambda: k", "z = integrate.quad(g)[0]", "f(z)"],
        ),
    ],
)
def test_what_cannot_change_a_value_leaves_its_seal_alone(run, saved):
    assert seal(*run) == seal(*saved)


@pytest.mark.parametrize(
    ("start", "one", "other"),
    [
        ("", "x = 1", "x = 2"),
        ("", "x = 'a #b'", "x = 'a #c'"),
        ("", "x = 'a b'", "x = 'ab'"),
        ("x = 1", "x *= 2", "x *= 2; x *= 2"),
        ("x = [1]", "", "x.append(1)"),
        ("x = [1]", "", "x[0] = 2"),
        ("x = g()", "", "rng.shuffle(x)"),
        ("x = g()", "", "for p in (x, y): p /= 2"),
        ("x = g()", "", "for i, p in enumerate([x]): p[0] = 2"),
        ("x = g(); w = np.asarray(x)", "", "w *= 2"),
        ("x = g(); w, u = x, 1", "", "w *= 2"),
        ("x = g()", "", "np.multiply(x, 2, out=x)"),
        ("x = g()\ndef h(p): p[0] = 1", "", "h(x)"),
        ("def h(): return lambda: k\nx = h()", "k = 1", "k = 2"),
        ("", "x = comb(1)", "from math import *\nx = comb(1)"),
        ("x = g(); y = x[1:]; z = y", "", "z -= 1"),
        ("x = [1]\ndef g(): x.append(2)", "g()", "g(); g()"),
        ("x = 1\ndef g():\n    global x\n    x = 2", "", "g()"),
        ("def x(): return h()\ndef h(): return k", "k = 1", "k = 2"),
        ("g = lambda: k\nx = np.vectorize(g)", "k = 1", "k = 2"),
        ("class x:\n    def g(self): return k", "k = 1", "k = 2"),
        ("", "k = 1; x = quad(lambda t: k)", "k = 2; x = quad(lambda t: k)"),
        ("", "x = 1\nif c: x = 3", "x = 2\nif c: x = 3"),
        ("", "x = 1\ntry: x = g()\nexcept E: pass", "x = 2\ntry: x = g()\nexcept E: pass"),
        ("", "for i in b:\n    y = i\n    x = y", "for i in b:\n    y = i\nx = y"),
        ("", "if a:\n  if b:\n    y = 1\n    x = 2", "if a:\n  if b:\n    y = 1\n  x = 2"),
        ("", "from numpy import log as x", "from numpy import log10 as x"),
        ("", "x = 1", "x = (1"),
        ("x = 1", "", "del x"),
        ("", "(x := 1)", "(x := 2)"),
    ],
)
def test_what_can_change_a_value_changes_its_seal(start, one, other):
    assert seal(start, one, "f(x)") != seal(start, other, "f(x)")


def test_seals_are_the_same_in_every_python():
    """A student's Python need not be the grader's, and a handout outlives a release."""
    cells = ["a, b = homework.inputs(1)", "def g(x):\n    return f'{x:.{a}f}' + 'é'", "g(b)  # c"]
    assert (seal(*cells), seal_of_run(cells)) == ("54921bcf0468", "3f03e0bfd64b")
