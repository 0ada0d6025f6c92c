"""Seal each statement with a digest of its code, and of all the code behind the names it reads.

The kernel does this to cells in the order that they were run, and the grader to the saved cells
from top to bottom. If an answer gets the same seal from both, the saved code is what produced it.
Handouts depend on these rules, and those of `statements`; see docs/homework-formats.md.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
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
    view_of: tuple[str, ...] = ()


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
        self.belongs_to(student)

    def belongs_to(self, student: str) -> None:
        """From now on, whatever comes from `homework` is tied to this id."""
        self._values["homework"] = _Value(_digest(normal_id(student)))

    def copy(self) -> "Lineage":
        """A lineage in which to try a cell out."""
        twin = Lineage()
        twin._values, twin._parents = dict(self._values), self._parents
        return twin

    def seal(self, name: str) -> str:
        """The seal of a name's value: empty if nothing has set it, or UNANSWERED for `...`."""
        return self._values[name].seal if name in self._values else ""

    def follow(self, statement: Statement, failed: bool = False) -> str:
        """Note that a statement has run, or has been cut short, and return its seal."""
        # A function that is handed to another, as to `quad`, may be called there and then.
        at_once = statement.reads_later if statement.reads else set()
        read = sorted(self._reached(statement.reads | at_once))
        known = [self._values[name] for name in read if name in self._values]
        seal = self._join(statement.text, "failed" * failed, *(value.seal for value in known))
        reads_later = frozenset(statement.reads_later).union(*(v.reads_later for v in known))
        alters_later = frozenset(statement.alters_later).union(*(v.alters_later for v in known))

        altered = statement.alters.union(*(value.alters_later for value in known))
        viewed = [self._values[name].view_of for name in altered if name in self._values]
        for name in altered.union(*viewed, statement.may_set) - {"homework"}:
            old = self._values.get(name, _Value())
            joined = self._join(seal, old.seal)
            self._values[name] = _Value(
                joined, old.reads_later | reads_later, old.alters_later, old.view_of
            )

        source = self._values.get(statement.view_of)
        view_of = (statement.view_of, *source.view_of[:8]) if source else ()
        new = _Value(seal, reads_later, alters_later, view_of)
        if statement.text.endswith(f"={UNANSWERED}") and not statement.reads:
            new = _Value(UNANSWERED)
        elif statement.makes_data:
            new = _Value(seal)
        self._values |= dict.fromkeys(statement.sets - altered - {"homework"}, new)
        return seal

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
