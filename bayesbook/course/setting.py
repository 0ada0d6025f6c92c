"""Turn problems into a record, by drawing a table of variants for each."""

import hashlib
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from bayesbook.course.drawing import FailedCheck, Variant, draw_variant
from bayesbook.course.problem import Code, Problem
from bayesbook.course.prose import Prose
from bayesbook.course.record import NumberPart, SetProblem, Slip, WrittenPart
from bayesbook.plain.markdown import parse

VARIANTS = 256
# A rare unlucky draw must neither reach a student nor stop the instructor. Many are a fault.
MOST_FAILED_CHECKS = 12


def random_numbers(salt: str, problem: Problem) -> np.random.Generator:
    """The generator from which one assignment draws one problem."""
    digest = hashlib.sha256(f"{salt}\n{problem.path.stem}".encode()).digest()
    return np.random.default_rng(list(digest))


def draw_table(problem: Problem, salt: str, size: int = VARIANTS) -> list[Variant]:
    """Variants that pass the problem's checks."""
    rng = random_numbers(salt, problem)
    table: list[Variant] = []
    failures = 0
    with tqdm(desc=problem.path.stem, total=size, delay=2, leave=False, disable=None) as progress:
        while len(table) < size:
            try:
                table.append(draw_variant(problem, rng))
                progress.update()
            except FailedCheck:
                failures += 1
                if failures > MOST_FAILED_CHECKS:
                    raise
    return table


def set_problem(
    problem: Problem, number: int, table: Sequence[Variant], prose: Prose
) -> SetProblem:
    """A problem and its variants, as the record keeps them."""
    numbers, written, file = [], [], problem.path
    for label, part in problem.labelled(number).items():
        question = prose.html(part.question, file)
        solution = prose.html([b for b in part.solution if not isinstance(b, Code)], file)
        section = prose.section(part.section, file)
        if not part.name:
            rubric = prose.html(part.rubric, file)
            written.append(WrittenPart(label, part.points, question, rubric, solution, section))
            continue
        expected = [variant.expected[part.name] for variant in table]
        slips = [
            Slip(prose.html(parse(hint), file), [variant.slips[part.name][i] for variant in table])
            for i, (hint, _) in enumerate(part.slips)
        ]
        margins = (part.tolerance, part.absolute)
        numbers.append(NumberPart(label, part.points, question, *margins, expected, slips, section))
    inputs = [variant.inputs for variant in table]
    return SetProblem(file.stem, problem.title, inputs, numbers, written)
