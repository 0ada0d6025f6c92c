"""Keep the problems of one handout from overwriting each other's names.

They share a kernel. So a name that the handout sets for one problem, and that another problem or
its solution sets too, gets its problem's number: `sigma` becomes `sigma_2`.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from bayesbook.course.problem import Code, Problem
from lib.practice.statements import parameters, read_statements

_Named = ast.Name | ast.FunctionDef | ast.ClassDef


def keep_apart(problems: Sequence[Problem]) -> None:
    """Rename, in place, the names that these problems would share."""
    given = [
        {*problem.inputs, *(part.name for part in problem.parts), *_set_by(problem.story)}
        for problem in problems
    ]
    used = [
        names.union(*(_set_by(part.solution) for part in problem.parts))
        for names, problem in zip(given, problems, strict=True)
    ]
    taken = set().union(*used)
    for place, problem in enumerate(problems):
        shared = given[place] & set().union(*used[:place], *used[place + 1 :]) - {"", "_"}
        renames = {}
        for name in sorted(shared):
            renames[name] = f"{name}_{place + 1}"
            while renames[name] in taken:
                renames[name] += "_"
        _rename(problem, renames)


def _set_by(pieces: Sequence[object]) -> Iterator[str]:
    for code in (piece for piece in pieces if isinstance(piece, Code)):
        for statement in read_statements(code.source):
            if not statement.imports:  # which give every problem the same thing
                yield from statement.sets | statement.may_set


def _rename(problem: Problem, renames: dict[str, str]) -> None:
    def renamed(piece: Any) -> Any:
        if isinstance(piece, Code):
            return replace(piece, source=_in_code(piece.source, renames))
        for node in piece.walk():
            if node.type == "code_inline":
                node.token.content = _in_code(node.content, renames)
        return piece

    problem.inputs = [renames.get(name, name) for name in problem.inputs]
    problem.draw = renamed(problem.draw)
    for pieces in (problem.checks, problem.story):
        pieces[:] = map(renamed, pieces)
    for part in problem.parts:
        part.name = renames.get(part.name, part.name)
        part.slips = [(hint, renamed(code)) for hint, code in part.slips]
        for texts in (part.question, part.solution, part.second_method, part.rubric):
            texts[:] = map(renamed, texts)


def _in_code(source: str, renames: dict[str, str]) -> str:
    """The code with its variables renamed; not its keywords, attributes or parameters."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # words in backticks, or a fault that running it will report
        return source
    lines = source.encode().split(b"\n")
    for node in sorted(_uses(tree, set(renames)), key=lambda node: -node.col_offset):
        field = "id" if isinstance(node, ast.Name) else "name"
        old, line, column = getattr(node, field), lines[node.lineno - 1], node.col_offset
        rest = re.sub(rf"\b{old}\b", renames[old], line[column:].decode(errors="ignore"), count=1)
        lines[node.lineno - 1] = line[:column] + rest.encode()
        setattr(node, field, renames[old])
    edited = b"\n".join(lines).decode(errors="ignore")
    # Python 3.11 misplaces names in a long f-string. Rewriting it whole loses the comments.
    return edited if ast.dump(ast.parse(edited)) == ast.dump(tree) else ast.unparse(tree)


def _uses(node: ast.AST, names: set[str]) -> Iterator[_Named]:
    if isinstance(node, _Named) and (node.id if isinstance(node, ast.Name) else node.name) in names:
        yield node
    inside = names
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        inside = names - parameters(node.args)
    for child in ast.iter_child_nodes(node):
        yield from _uses(child, names if isinstance(child, ast.arguments) else inside)
