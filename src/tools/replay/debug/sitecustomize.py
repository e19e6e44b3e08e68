"""Puts pdb on the terminal for a task whose stdin and stdout carry records.

Python imports a module of this name as it starts, and mr puts this folder on PYTHONPATH. So the
script is started by its own command, whatever that is.
"""

from __future__ import annotations

import importlib
import os
import pdb
import signal
import sys
from types import FrameType, TracebackType
from typing import Any

# mr reads the files that this module leaves in its folder.
FOLDER = os.path.dirname(os.path.abspath(__file__))


def leave_mark(name: str) -> bool:
    """Returns whether the mark is new."""
    try:
        os.close(os.open(os.path.join(FOLDER, name), os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


class TerminalPdb(pdb.Pdb):
    """A pdb that leaves the task's stdin and stdout alone."""

    def __init__(self, role: str) -> None:
        keyboard = os.fdopen(os.open("/dev/tty", os.O_RDONLY), errors="replace")
        screen = os.fdopen(os.open("/dev/tty", os.O_WRONLY), "w", 1, errors="backslashreplace")
        own_modules = [__name__, "importlib._bootstrap*"]
        super().__init__(stdin=keyboard, stdout=screen, skip=own_modules, nosigint=True)
        self.role = role
        self.has_failed = False
        self.is_at_prompt = False

    def await_script(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Traces the start of Python, until the main module is about to run."""
        if frame.f_globals.get("__name__") != "__main__" or frame.f_code.co_name != "<module>":
            return None
        sys.settrace(None)
        # A wrapper's own `python -c` is not the task, and a combiner runs once for each partition.
        if frame.f_code.co_filename == "<string>" or not leave_mark(self.role):
            return None
        hide_from_children()
        self.message(f"The {self.role} is at its start. Type c to go on, h for help or q to quit.")
        self.set_trace(frame)
        return self.trace_dispatch

    def stop_in_caller(self, *, header: str | None = None, **_options: Any) -> None:
        if header is not None:
            self.message(header)
        self.set_trace(sys._getframe(1))

    def interrupt(self, _signal: int, frame: FrameType | None) -> None:
        if self.is_at_prompt:
            raise KeyboardInterrupt
        self.message("\nInterrupted. Type c to go on.")
        self.set_trace(frame)

    def post_mortem(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.settrace(None)
        sys.__excepthook__(kind, error, trace)
        if trace is None:
            return
        self.has_failed = True
        self.message(f"The {self.role} has failed here. Look at its variables, and type q to end.")
        self.reset()
        self.interaction(None, trace)

    def interaction(self, frame: FrameType | None, trace: Any) -> None:
        self.is_at_prompt = True
        try:
            super().interaction(frame, trace)
        finally:
            self.is_at_prompt = False

    def do_interact(self, argument: str) -> None:
        records_in = sys.stdin
        records_out = sys.stdout
        sys.stdin = self.stdin
        sys.stdout = self.stdout
        try:
            super().do_interact(argument)
        finally:
            sys.stdin = records_in
            sys.stdout = records_out

    def set_quit(self) -> None:
        """Ends the process, since a script may catch the exception by which pdb would."""
        if not self.has_failed:
            leave_mark("quit")
        os._exit(1)


def hide_from_children() -> None:
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    others = [entry for entry in entries if entry != FOLDER]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
    else:
        os.environ.pop("PYTHONPATH", None)


def import_the_hidden_module() -> None:
    """Restores sys.path, and runs the sitecustomize that Python would have found."""
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
    this_module = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this_module


def pass_breakpoint(*_arguments: Any, **_options: Any) -> None:
    pass


def install() -> None:
    import_the_hidden_module()
    role = os.environ.get("MR_DEBUGGED_ROLE")
    if not role:
        pdb.set_trace = pass_breakpoint
        return
    leave_mark("python")
    debugger = TerminalPdb(role)
    # breakpoint() calls this function too.
    pdb.set_trace = debugger.stop_in_caller
    sys.excepthook = debugger.post_mortem
    signal.signal(signal.SIGINT, debugger.interrupt)
    sys.settrace(debugger.await_script)


install()
