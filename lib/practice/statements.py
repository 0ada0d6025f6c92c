"""Read a cell of code, without running it: which names does each statement use, and set?"""

import ast
import re
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

# Strings are kept as they are. Comments, blank lines and spaces go, but indentation stays.
_STRING = r"""(?s:\"\"\".*?\"\"\"|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_LAYOUT = re.compile(rf"({_STRING}|\n[ \t]+(?=[^\s#])|\n(?=[^\s#]))|#.*|[ \t]+|\n")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:%time +|[%!].*)")
_IN_PLACE = {
    *("add", "append", "clear", "discard", "extend", "fill", "insert", "pop", "put", "remove"),
    *("resize", "reverse", "setdefault", "sort", "update"),
}
_NO_COPY = {
    *("asanyarray", "asarray", "atleast_1d", "atleast_2d", "enumerate", "items", "ravel"),
    *("reshape", "squeeze", "transpose", "values", "view", "zip"),
}
_WRAPPERS = {"cache", "frompyfunc", "lru_cache", "partial", "vectorize"}


@dataclass
class Statement:
    """One statement at the top level of a cell, with what a loop or a branch holds."""

    text: str = ""
    last_line: int = 0
    reads: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    may_set: set[str] = field(default_factory=set)
    alters: set[str] = field(default_factory=set)  # in place, as x[0] = 1 does
    # A function looks its names up when it is called, which may be many cells later.
    reads_later: set[str] = field(default_factory=set)
    alters_later: set[str] = field(default_factory=set)
    imports: dict[str, str] = field(default_factory=dict)  # each name's origin
    # After y = x, or y = x[:3], to alter y is to alter x. So it is for a function's argument.
    views: dict[str, set[str]] = field(default_factory=dict)
    passes: dict[str, set[str]] = field(default_factory=dict)  # by function
    alters_arguments: bool = False
    makes_data: bool = False  # and so no function, unless one that it calls makes functions
    makes_functions: bool = False
    # Each call of `answer` or `inputs`: the method, its literal first argument, and the name after.
    calls: list[tuple[str, str, str]] = field(default_factory=list)


@lru_cache(maxsize=1024)
def read_statements(cell: str) -> tuple[Statement, ...]:
    """The statements of a cell. One that is not Python counts as a single statement."""
    if re.match(r"\s*%%(?!time\b|capture\b)", cell):  # the rest is not Python, or sets nothing
        return ()
    source = re.sub(r"\A(?:[ \t]*\n)+", "", cell)  # as IPython does, before it numbers the lines
    for code in (source, _MAGIC.sub(r"\1pass;", source.lstrip())):
        try:
            with warnings.catch_warnings(action="ignore"):
                return _split(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    words, assigned = re.findall(r"\w+", source), re.findall(r"(?m)^[ \t]*(\w+) *=", source)
    return (Statement(source.strip(), source.count("\n") + 1, set(words), set(assigned)),)


def _split(code: str) -> tuple[Statement, ...]:
    raw = code.encode()  # the parser counts columns in bytes
    line_starts = [0, *(match.end() for match in re.finditer(b"\n", raw))]
    statements, start = [], 0
    for node in ast.parse(code).body:
        line = node.end_lineno or 1
        end = line_starts[line - 1] + (node.end_col_offset or 0)
        text = "".join(filter(None, _LAYOUT.split(raw[start:end].decode())))
        statement = Statement(text.strip(";\n \t"), line)
        _Names(statement).visit(node)
        statement.makes_data = isinstance(node, ast.Assign) and _is_data(node.value)
        if isinstance(node, ast.Import | ast.ImportFrom):
            statement.imports = _origins(node)
        statements.append(statement)
        start = end
    return tuple(statements)


def _origins(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    origins = {}
    for alias in node.names:
        name = alias.asname or alias.name.partition(".")[0]
        origins[name] = module + (alias.name if alias.asname else name)
    return origins


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _viewed(node: ast.AST) -> set[str]:
    """The names whose memory a value may share, as x[1:] and np.asarray(x) share x's."""
    match node:
        case ast.Name(id=name):
            return {name} - {"np", "plt"}
        case ast.Attribute(value=whole) | ast.Subscript(value=whole) | ast.Starred(value=whole):
            return _viewed(whole)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return set().union(*map(_viewed, parts))
        case ast.Call(func=function, args=arguments) if _called(node) in _NO_COPY:
            return set().union(*map(_viewed, [function, *arguments])) - _NO_COPY
    return set()


def _is_data(value: ast.expr) -> bool:
    """Whether this is arithmetic, or the result of a call, such as integrate.quad(f, 0, 1)[0]."""
    match value:
        case ast.Subscript(value=ast.Call() as part) | ast.ListComp(elt=part):
            return _is_data(part)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return all(map(_is_data, parts))
        case ast.Call():
            return _called(value) not in _WRAPPERS
    return isinstance(value, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Constant)


class _Names(ast.NodeVisitor):
    """Fills in a Statement, visiting its parts in the order in which Python runs them."""

    def __init__(self, statement: Statement):
        self.found = statement
        self.declared_global: set[str] = set()
        self.defined: set[str] = set()  # functions
        self.altered: set[str] = set()  # including names that the statement itself has set

    def _visit_all(self, *nodes: ast.AST | None) -> None:
        for node in filter(None, nodes):
            self.visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> None:
        self.visit(node.left)
        self.visit(node.right)

    def visit_Constant(self, node: ast.Constant) -> None:
        pass

    def visit_Name(self, node: ast.Name) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.found.sets.add(node.id)
        elif node.id not in self.found.sets:
            self.found.reads.add(node.id)

    def visit_alias(self, node: ast.alias) -> None:
        self.found.sets.add(node.asname or node.name.partition(".")[0])

    def visit_Global(self, node: ast.Global) -> None:
        self.declared_global.update(node.names)

    def visit_Assign(self, node: ast.Assign) -> None:
        self._visit_all(node.value, *node.targets)
        for target in node.targets:
            self._share(target, node.value)

    def _share(self, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Name(id=name), _:
                self.found.views[name] = self._with_views(_viewed(value)) - {name}
            case ast.Tuple(elts=names), ast.Tuple(elts=values) if len(names) == len(values):
                for pair in zip(names, values, strict=True):
                    self._share(*pair)
            case ast.Tuple(elts=names), _:
                for one in names:
                    self._share(one, value)

    def _with_views(self, names: set[str]) -> set[str]:
        return names.union(*(self.found.views.get(name, ()) for name in names))

    def visit_Return(self, node: ast.Return) -> None:
        self._visit_all(node.value)
        returns_its_own = getattr(node.value, "id", "") in self.defined
        self.found.makes_functions |= returns_its_own or isinstance(node.value, ast.Lambda)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> None:
        self._visit_all(node.value, node.value and node.target)

    visit_NamedExpr = visit_AnnAssign

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._alter(node.target)
        self._visit_all(node.value, node.target)

    def visit_Subscript(self, node: ast.Subscript | ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Load):
            self._alter(node)
        self._visit_all(node.value, getattr(node, "slice", None))

    visit_Attribute = visit_Subscript

    def _alter(self, node: ast.AST) -> None:
        names = self._with_views(_viewed(node))
        self.altered |= names
        self.found.reads |= names - self.found.sets
        self.found.alters |= names - self.found.sets

    def visit_Call(self, node: ast.Call) -> None:
        match node.func, node.args:
            case ast.Attribute(attr="answer" | "inputs" as method), arguments:
                first, second, *_ = *arguments, None, None
                literal = str(first.value) if isinstance(first, ast.Constant) else ""
                given = second.id if isinstance(second, ast.Name) else ""
                self.found.calls.append((method, literal, given))
            case ast.Attribute(attr="shuffle"), [shuffled, *_]:
                self._alter(shuffled)
            case ast.Attribute(value=target, attr=method), _ if method in _IN_PLACE:
                self._alter(target)
            case ast.Name(id=function), arguments:
                passed = self._with_views(set().union(*map(_viewed, arguments)))
                self.found.passes.setdefault(function, set()).update(passed - self.found.sets)
        for keyword in node.keywords:
            if keyword.arg == "out":
                self._alter(keyword.value)
        self._visit_all(node.func, *node.args, *node.keywords)

    def visit_For(self, node: ast.For) -> None:
        self._visit_all(node.iter, node.target)
        self._share(node.target, node.iter)
        self._visit_all(*node.body, *node.orelse)

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self._either(node.body, node.orelse)

    def visit_Try(self, node: ast.Try) -> None:
        self._either([*node.body, *node.orelse], *(handler.body for handler in node.handlers))
        self._visit_all(*node.finalbody)

    def _either(self, *branches: list[ast.stmt]) -> None:
        before, afters = self.found.sets, []
        for branch in branches:
            self.found.sets = set(before)
            self._visit_all(*branch)
            afters.append(self.found.sets)
        self.found.sets = set.intersection(*afters)
        self.found.may_set |= set.union(*afters) - self.found.sets

    def visit_ListComp(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
    ) -> None:
        outside = set(self.found.sets)
        for loop in node.generators:
            self._visit_all(loop.iter, loop.target, *loop.ifs)
        self._visit_all(*(getattr(node, part, None) for part in ("elt", "key", "value")))
        self.found.sets = outside

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._visit_all(*node.decorator_list)
        self._function(node.args, *node.body)
        self.defined.add(node.name)
        self.found.sets.add(node.name)

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self._function(node.args, ast.Return(node.body))

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all(*node.decorator_list, *node.bases)
        self._function(ast.arguments([], [], None, [], [], None, []), *node.body)
        self.found.makes_functions = True
        self.found.sets.add(node.name)

    def _function(self, arguments: ast.arguments, *body: ast.AST) -> None:
        self._visit_all(*arguments.defaults, *arguments.kw_defaults)
        inside = _Names(Statement(sets=parameters(arguments)))
        inside._visit_all(*body)
        found = inside.found
        local = (found.sets | found.may_set) - inside.declared_global
        self.found.reads_later |= (found.reads | found.reads_later) - local
        self.found.alters_later |= (found.alters | inside.declared_global) - local
        self.found.alters_arguments |= bool(
            inside.altered & parameters(arguments) - set(found.views)
        )
        self.found.makes_functions |= found.makes_functions


def parameters(arguments: ast.arguments) -> set[str]:
    """The names that a function takes."""
    return {node.arg for node in ast.iter_child_nodes(arguments) if isinstance(node, ast.arg)}
