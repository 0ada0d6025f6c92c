"""`bayesbook assign`: write a handout, its key and its record."""

import hashlib
import os
import re
import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

import lib
from bayesbook.book import Book
from bayesbook.course import privacy
from bayesbook.course.catalogue import choose_problems
from bayesbook.course.notebooks import SAMPLE_STUDENT, lay_out
from bayesbook.course.problem import read_problem
from bayesbook.course.prose import Prose
from bayesbook.course.record import FILE, HANDOUT, Record
from bayesbook.course.renaming import keep_apart
from bayesbook.course.setting import VARIANTS, draw_table, set_problem
from bayesbook.errors import BookError
from bayesbook.grading.saved import read_saved
from bayesbook.writing import write_all


def assign(
    book: Book,
    wanted: Sequence[str],
    out: Path,
    private: Sequence[Path] = (),
    *,
    salt: str | None = None,
    variants: int = VARIANTS,
) -> Record:
    """Set these chapters and problems, in the new folder `out`. A `salt` repeats the draws."""
    privacy.refuse_if_published(out)
    privacy.refuse_if_used(out)
    paths = choose_problems(wanted, [book.root / "problems", *private])
    problems = [read_problem(path) for path in paths]
    keep_apart(problems)

    salt = salt or secrets.token_hex()
    name = re.sub(r"[^\w-]+", "_", out.resolve().name, flags=re.ASCII)
    prose = Prose(book)
    record = Record(
        f"{name}-{hashlib.sha256(salt.encode()).hexdigest()[:8]}",
        [
            set_problem(problem, number, draw_table(problem, salt, variants), prose)
            for number, problem in enumerate(problems, start=1)
        ],
    )
    key = nbformat.writes(_run(lay_out(book, record, problems, key=True)))
    _refuse_unless_full_marks(key, record)
    handout = lay_out(book, record, problems, key=False)
    given = (cell.source for cell in handout.cells if "Homework(" not in cell.source)
    record = replace(record, handout=list(given))
    files = {
        ".gitignore": f"{privacy.IGNORE_ALL}!{HANDOUT}\n",
        FILE: record.to_json(),
        "key.ipynb": key,
        HANDOUT: nbformat.writes(handout),
    }
    out.mkdir(parents=True, exist_ok=True)
    write_all({out / file: text.encode() for file, text in files.items()})
    return record


def _refuse_unless_full_marks(key: str, record: Record) -> None:
    """A solution that is random, or that another problem disturbs, would mark good work wrong."""
    given = {receipt.part: receipt.value for receipt in read_saved(key.encode()).receipts}
    for problem in record.problems:
        for part in problem.numbers:
            expected = part.expected[record.variant(part.label, SAMPLE_STUDENT)]
            if part.label not in given or not part.near(given[part.label], expected):
                raise BookError(
                    f"{problem.name}.md: the solution to part ({part.label[-1]}) gave {expected} "
                    f"alone, but {given.get(part.label)} in the key; it must not vary"
                )


def _run(key: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Run the key with the Python and the `lib` that drew the variants."""
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    search = filter(None, [str(Path(lib.__file__).parents[1]), os.environ.get("PYTHONPATH")])
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search)}
    environment.pop("MPLBACKEND", None)  # so that figures appear in the notebook
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(key, manager, timeout=300, record_timing=False)
        client.extra_arguments = ["--log-level=ERROR"]
        try:
            return client.execute(cwd=folder, env=environment, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise BookError(f"the key does not run:\n{error}") from None
