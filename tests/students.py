"""Simulated students, who edit and run a handout as Jupyter would let them."""

import builtins
import copy
import io
import json
import sys
from contextlib import redirect_stdout
from functools import cache

from IPython.core.interactiveshell import InteractiveShell
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import output_from_msg
from traitlets.config import Config


class RealKernel:
    def __init__(self):
        self.manager, self.client = start_new_kernel(extra_arguments=["--log-level=ERROR"])

    def run(self, source):
        outputs = []

        def keep(message):
            if message["msg_type"] in ("stream", "error", "display_data", "execute_result"):
                outputs.append(output_from_msg(message))

        self.client.execute_interactive(source, output_hook=keep, stop_on_error=False, timeout=120)
        return outputs

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


@cache
def _shell():
    class Quiet(InteractiveShell):
        def showtraceback(self, *_, **__):
            pass

        showsyntaxerror = showtraceback

    main = sys.modules["__main__"]
    shell = Quiet(config=Config({"HistoryManager": {"enabled": False}}))
    sys.modules["__main__"] = main
    del builtins.__IPYTHON__  # or astropy would look for a shell in every other test
    return shell


class QuickKernel:
    """IPython in this process, wiped clean. Only one can be in use at a time."""

    def __init__(self):
        shell = _shell()
        shell.user_ns.clear()
        shell.init_user_ns()
        shell.meta.clear()
        shell.history_manager.input_hist_raw[1:] = []
        shell.events.callbacks.update(pre_run_cell=[], post_run_cell=[])

    def run(self, source):
        InteractiveShell._instance = _shell()
        try:
            with redirect_stdout(io.StringIO()) as printed:
                result = _shell().run_cell(source, store_history=True)
        finally:
            InteractiveShell._instance = None
        outputs = [{"output_type": "stream", "name": "stdout", "text": printed.getvalue()}]
        if error := result.error_before_exec or result.error_in_exec:
            name = type(error).__name__
            outputs.append({"output_type": "error", "ename": name, "evalue": str(error)})
        return outputs

    def close(self):
        pass


class Student:
    """Cells are named by any text in them. Like Colab, the saved file has no ids or metadata."""

    def __init__(self, handout, kernel=QuickKernel):
        stored = json.loads(handout.read_bytes())["cells"]
        self.cells = [new_cell("".join(cell["source"]), cell["cell_type"]) for cell in stored]
        self._start, self._kernel = kernel, None

    def cell(self, text):
        if isinstance(text, dict):
            return text
        code_first = sorted(self.cells, key=lambda cell: cell["cell_type"] != "code")
        return next(cell for cell in code_first if text in cell["source"])

    def place(self, text):
        wanted = self.cell(text)
        return next(place for place, cell in enumerate(self.cells) if cell is wanted)

    def edit(self, old, new, within=None):
        cell = self.cell(within or old)
        assert old in cell["source"]
        cell["source"] = cell["source"].replace(old, new)
        return cell

    def set_id(self, student):
        self.cell("STUDENT_ID = ")["source"] = f'STUDENT_ID = "{student}"'

    def add(self, source, below, kind="code"):
        self.cells.insert(self.place(below) + 1, cell := new_cell(source, kind))
        return cell

    def delete(self, text):
        return self.cells.pop(self.place(text))

    def run(self, *texts):
        self._kernel = self._kernel or self._start()
        for cell in map(self.cell, texts):
            if cell["cell_type"] == "code":
                cell["outputs"] = self._kernel.run(cell["source"])

    def restart(self):
        if self._kernel:
            self._kernel.close()
        self._kernel = None

    def run_all(self):
        """As the menu does it: from the top, as far as the first error."""
        failed = False
        for cell in self.cells:
            if not failed:
                self.run(cell)
                failed = any("ename" in output for output in cell.get("outputs", []))

    def printed(self, text):
        outputs = self.cell(text)["outputs"]
        shown = (one.get("text") or "\n".join(one.get("traceback", [])) for one in outputs)
        return " ".join("".join(shown).split())

    def saved(self):
        return {"cells": copy.deepcopy(self.cells), "nbformat": 4, "nbformat_minor": 0}


def new_cell(source, kind="code"):
    return {"cell_type": kind, "source": source} | ({"outputs": []} if kind == "code" else {})
