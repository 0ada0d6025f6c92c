"""Seal each statement with a digest of its code, and of all the code behind the names it reads.

The kernel does this to cells in the order that they were run, and the grader to the saved cells
from top to bottom. If an answer gets the same seal from both, the saved code is what produced it.
Handouts depend on these rules, and those of `statements`; see docs/homework-formats.md.
"""

import builtins
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

from lib.practice.receipts import normal_id
from lib.practice.statements import Statement

UNANSWERED = "..."


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:12]


def seal_of_run(cells: Iterable[str]) -> str:
    """One digest for whole cells in order. It settles a top-to-bottom run without parsing it."""
    return reduce(_digest, filter(None, map(str.strip, cells)), "")


@dataclass(frozen=True)
class _Value:
    seal: str = ""
    reads_later: frozenset[str] = frozenset()
    alters_later: frozenset[str] = frozenset()
    views: frozenset[str] = frozenset()
    alters_arguments: bool = False
    makes_functions: bool = False
    set_by: str = ""  # the statement that last may have set it


class Lineage:
    """Where each name's present value came from.

    >>> from lib.practice.statements import read_statements
    >>> def seal(cell):
    ...     lineage = Lineage()
    ...     return [lineage.follow(statement) for statement in read_statements(cell)][-1]
    >>> seal("k = 7; n = 10; k / n") == seal("n = 10  # tosses \\nk=7; other = 1; k / n")
    True
    >>> seal("k = 7; n = 10; k / n") == seal("k = 6; n = 10; k / n")
    False
    """

    def __init__(self, student: str = ""):
        self._values: dict[str, _Value] = {}
        self._parents: dict[str, tuple[str, ...]] = {}
        self._starred: frozenset[str] = frozenset()  # the modules in `from module import *`
        self.belongs_to(student)

    def belongs_to(self, student: str) -> None:
        """From now on, whatever comes from `homework` is tied to this id."""
        self._values["homework"] = _Value(_digest(normal_id(student)))

    def copy(self) -> "Lineage":
        """A lineage in which to try a cell out."""
        twin = Lineage()
        twin._values, twin._parents = dict(self._values), self._parents
        twin._starred = self._starred
        return twin

    def seal(self, name: str) -> str:
        """The seal of a name's value: empty if nothing has set it, or UNANSWERED for `...`."""
        return self._values[name].seal if name in self._values else ""

    def snapshot(self) -> dict[str, object]:
        """For each name, an object that is replaced whenever a statement sets or alters it."""
        return dict(self._values)

    def disturb(self, name: str) -> None:
        """Note that a value has changed in a way that its code does not show."""
        old = self._values[name]
        self._values[name] = replace(old, seal=self._join(old.seal, "disturbed"))

    def follow(self, statement: Statement, failed: bool = False) -> str:
        """Note that a statement has run, or has been cut short, and return its seal."""
        if statement.imports and not failed:  # the same thing, however often it is imported
            origins = dict(statement.imports)
            self._starred |= {origins.pop("*")} if "*" in origins else set()
            self._values |= {name: _Value(_digest(origin)) for name, origin in origins.items()}
            return ""
        # A function that is handed to another, as to `quad`, may be called there and then.
        at_once = statement.reads_later if statement.reads else set()
        read = self._reached(statement.reads | at_once)
        known = [self._values[name] for name in sorted(read) if name in self._values]
        unknown = self._starred and any(self._is_unknown(name) for name in read)
        starred = sorted(self._starred) if unknown else []
        seal = self._join(statement.text, "failed" * failed, *(v.seal for v in known), *starred)

        new = _Value(
            seal,
            frozenset(statement.reads_later).union(*(value.reads_later for value in known)),
            frozenset(statement.alters_later).union(*(value.alters_later for value in known)),
            alters_arguments=statement.alters_arguments,
            makes_functions=statement.makes_functions,
        )
        altered = self._altered(statement, known)
        for name in (altered | statement.may_set) - {"homework"}:
            old = self._values.get(name, _Value())
            if name in altered or old.set_by != seal:  # to set it twice is to set it once
                later = old.reads_later | new.reads_later
                joined = self._join(seal, old.seal)
                self._values[name] = replace(old, seal=joined, reads_later=later, set_by=seal)

        if statement.text.endswith(f"={UNANSWERED}") and not statement.reads:
            new = _Value(UNANSWERED)
        elif statement.makes_data and not any(value.makes_functions for value in known):
            new = _Value(seal)
        for name in statement.sets - altered - {"homework"}:
            views = self._with_views(statement.views.get(name, ())) - {name}
            self._values[name] = replace(new, views=frozenset(views)) if views else new
        return seal

    def _is_unknown(self, name: str) -> bool:
        return name not in self._values and not hasattr(builtins, name)

    def _altered(self, statement: Statement, read: list[_Value]) -> set[str]:
        altered = statement.alters.union(*(value.alters_later for value in read))
        for function, arguments in statement.passes.items():
            if function in self._values and self._values[function].alters_arguments:
                altered |= arguments
        return self._with_views(altered)

    def _with_views(self, names: Iterable[str]) -> set[str]:
        return set(names).union(*(self._values[n].views for n in names if n in self._values))

    def _join(self, *parents: str) -> str:
        seal = _digest(*parents)
        self._parents[seal] = parents
        return seal

    def _reached(self, names: set[str]) -> set[str]:
        """These names, and those that the functions among them read."""
        reached = set(names)
        while names:
            later = (self._values[name].reads_later for name in names if name in self._values)
            names = set().union(*later) - reached
            reached |= names
        return reached

    def ancestors(self, seal: str) -> set[str]:
        """A seal, and every seal that went into it."""
        found, fresh = {seal}, {seal}
        while fresh:
            fresh = set().union(*(self._parents.get(child, ()) for child in fresh)) - found
            found |= fresh
        return found
