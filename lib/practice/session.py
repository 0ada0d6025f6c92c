"""Follow the cells that a kernel runs, so that each answer can be sealed with its code."""

import sys
import traceback
import zlib
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from lib.practice.lineage import Lineage, seal_of_run
from lib.practice.statements import read_statements


@dataclass
class _Running:
    source: str
    info: object
    before: dict[str, tuple[object, object]] = field(default_factory=dict)
    # The seals of its calls, in order, by method and first argument; and of the values passed.
    calls: dict[tuple[str, str], list[tuple[str, str]]] = field(default_factory=dict)


class Session:
    """What one kernel has run since it started. Outside IPython it knows nothing."""

    def __init__(self, shell: Any = None):
        self.shell = shell
        self.lineage = Lineage()
        self.failures: set[str] = set()
        self.disturbed: set[str] = set()
        self.memory: dict[str, Any] = {}  # for whatever must outlive the set-up cell's next run
        self._cells: list[str] = []
        self._running: _Running | None = None
        if shell is not None:
            *earlier, present = shell.history_manager.input_hist_raw
            for source in earlier:
                self._follow(source)
            self._running = _Running(present, None)
            shell.events.register("pre_run_cell", self._before)
            shell.events.register("post_run_cell", self._after)

    @classmethod
    def of_this_kernel(cls) -> "Session":
        """The same session however often it is asked for, since the kernel's names last too."""
        ipython = sys.modules.get("IPython")
        if not (shell := ipython and ipython.get_ipython()):
            return cls()
        if "homework_session" not in shell.meta:
            shell.meta.homework_session = cls(shell)
        return shell.meta.homework_session

    def seals_of_call(self, method: str, argument: object) -> tuple[str, str]:
        """The seal of the statement that is making this call, and of the name that it passes."""
        calls = self._running.calls if self._running else {}
        waiting = calls.get((method, str(argument))) or calls.get((method, "")) or [("", "")]
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def seal_of_run(self) -> str:
        """The seal of every cell so far, and of the one that is running."""
        return seal_of_run([*self._cells, self._running.source]) if self._running else ""

    def _before(self, info: Any) -> None:
        if self._running:  # a magic such as %%capture is running the rest of its own cell
            return
        self._running = _Running(info.raw_cell, info, self._state())
        trial = self.lineage.copy()
        for statement in read_statements(info.raw_cell):
            seal = trial.follow(statement)
            for method, argument, name in statement.calls:
                waiting = self._running.calls.setdefault((method, argument), [])
                waiting.append((seal, trial.seal(name)))

    def _after(self, result: Any) -> None:
        running = self._running
        if not running or (result and running.info and result.info is not running.info):
            return
        self._running = None
        if result and result.success:
            self._follow(running.source)
        else:
            self._cells.append("failed")
            if not (result and result.error_before_exec):
                self._follow(running.source, self._failed_line(result))
        # Reading the code can miss a change: one made by a library, say, or by `exec`.
        for name, (origin, fingerprint) in self._state().items():
            old_origin, old_fingerprint = running.before.get(name, (None, None))
            if origin is old_origin and fingerprint != old_fingerprint:
                self.lineage.disturb(name)
                self.disturbed.add(self.lineage.seal(name))

    def _state(self) -> dict[str, tuple[object, object]]:
        names, origins = self.shell.user_ns, self.lineage.snapshot()
        return {name: (origin, _fingerprint(names.get(name))) for name, origin in origins.items()}

    def _failed_line(self, result: Any) -> int:
        frames = traceback.walk_tb(result.error_in_exec.__traceback__ if result else None)
        return next((line for frame, line in frames if frame.f_globals is self.shell.user_ns), 1)

    def _follow(self, source: str, failed_at: float = float("inf")) -> None:
        self._cells.append(source)
        for statement in read_statements(source):
            failed = statement.last_line >= failed_at
            seal = self.lineage.follow(statement, failed)
            if failed:
                self.failures.add(seal)


def _fingerprint(value: object) -> object:
    """Something that changes when data do. Of a large array, only a sample is read."""
    if isinstance(value, np.ndarray):
        return zlib.crc32(np.asarray(value).flat[:: value.size // 10_000 + 1].tobytes())
    if isinstance(value, list | set | dict):
        items = value.values() if isinstance(value, dict) else value
        return len(value), hash(tuple(map(id, islice(items, 10_000))))
    return hash(value) if isinstance(value, int | float) and value == value else None  # not NaN
