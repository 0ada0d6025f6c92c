"""Imports run one way: from the tooling to the topics, to the engine, to the helpers."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HELPERS = {"checks", "numerics"}
ENGINE = {"engine"}
TOPICS = {
    "coin",
    "eddington",
    "evidence",
    "likelihood",
    "malmquist",
    "parallax",
    "posterior",
    "selection",
}
TOOLING = {"catalogue", "data", "figures", "markup", "practice"}
LAYERS = [HELPERS, ENGINE, TOPICS, TOOLING]

FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted((ROOT / "lib").rglob("*.py"))
    if ".ipynb_checkpoints" not in path.parts and path != ROOT / "lib/__init__.py"
}
TREES = {module: ast.parse(path.read_bytes()) for module, path in FILES.items()}
each_module = pytest.mark.parametrize("module", FILES)


def part_of(module):
    return module.split(".")[1]


def layer_of(module):
    return next(level for level, parts in enumerate(LAYERS) if part_of(module) in parts)


def uses(module):
    """Each module that this one imports, even inside a function, with each name taken from it."""
    bound = {}
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            bound |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape these tests"
            for alias in node.names:
                if (whole := f"{node.module}.{alias.name}") in FILES:
                    bound[alias.asname or alias.name] = whole
                else:
                    yield node.module, alias.name
    yield from ((source, None) for source in bound.values())
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Attribute) and (source := bound.get(ast.unparse(node.value))):
            yield source, node.attr


def uses_of_lib(module):
    return {(source, name) for source, name in uses(module) if source.startswith("lib.")}


def public_names(module):
    """Those that the reference page lists."""
    body = TREES[module].body
    for node in body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            return set(ast.literal_eval(node.value))
    defined = (node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return {name for name in defined if not name.startswith("_")}


def test_every_part_of_lib_has_a_layer():
    assert {part_of(module) for module in FILES} <= set().union(*LAYERS)


def test_there_is_no_cycle():
    graph = {module: {source for source, _ in uses_of_lib(module)} for module in FILES}
    TopologicalSorter(graph).prepare()  # its error names the cycle


@each_module
def test_the_numerics_need_only_numpy_and_scipy(module):
    packages = {source.split(".")[0] for source, _ in uses(module)} - sys.stdlib_module_names
    assert "bayesbook" not in packages
    if part_of(module) not in TOOLING:
        assert packages <= {"lib", "numpy", "scipy"}


@each_module
def test_nothing_imports_from_a_higher_layer(module):
    assert not {source for source, _ in uses_of_lib(module) if layer_of(source) > layer_of(module)}


@each_module
def test_only_public_names_are_taken_from_another_part(module):
    for source, name in uses_of_lib(module):
        if part_of(source) == part_of(module):
            continue
        assert not (name or "").startswith("_"), f"{source}.{name} is private"
        if part_of(module) in TOPICS and part_of(source) in TOPICS:
            assert source == f"lib.{part_of(source)}", f"{source} is inside another topic"
            assert name is None or name in public_names(source), f"{source}.{name} is not public"
