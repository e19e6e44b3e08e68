"""Ends a forked task at once, where Python's own shutdown would have no effect.

That shutdown takes every object apart, and in a fork it copies most of the interpreter's memory to
do so. It is left out only if the script has run to its end, its threads and `atexit` functions are
done, and nothing is left that could write or remove anything. Any other task ends as usual.
"""

import io
import os
import sys

TYPE_CHECKING = False  # Importing `typing` for this would load several modules.
if TYPE_CHECKING:
    from types import FrameType

MODULES_AT_START = set(sys.modules)

import atexit  # noqa: E402
import gc  # noqa: E402

# A task that imports these must not find them loaded, as `has_only_plain_modules` asks for that.
for name in set(sys.modules) - MODULES_AT_START:
    del sys.modules[name]

STANDARD_MODULES: "frozenset[str]" = getattr(sys, "stdlib_module_names", frozenset())
# Their objects write something as they are freed, but have no `__del__`. And `gc` can hide objects.
MODULES_WITH_HIDDEN_WORK = {"_ctypes", "_curses", "_dbm", "_gdbm", "_sqlite3", "_tkinter", "gc"}
RETURN_INSTRUCTION = compile("", "", "exec").co_code[-2]

script_frames: "list[FrameType]" = []


def prepare() -> None:
    """Sets the interpreter's own objects aside, so that only the task's are searched later."""
    # A function that is registered already would run after ours.
    if hasattr(gc, "freeze") and atexit._ncallbacks() == 0:
        gc.freeze()
        atexit.register(exit_if_nothing_is_left)


def watch_script() -> None:
    if sys.getprofile() is None:
        sys.setprofile(note_script_frame)


def note_script_frame(frame: "FrameType", event: str, argument: object) -> None:
    if frame.f_globals is vars(sys.modules["__main__"]):
        sys.setprofile(None)
        script_frames.append(frame)


def has_run_to_its_end() -> bool:
    """False after an exception or `sys.exit`, whose exit code only Python knows."""
    if not script_frames:
        return False
    frame = script_frames.pop()
    return frame.f_code.co_code[frame.f_lasti] == RETURN_INSTRUCTION


def has_only_plain_modules() -> bool:
    """Whether no foreign machine code is loaded, which may have work of its own to do at the end."""
    for name in set(sys.modules) - MODULES_AT_START:
        is_standard = name.partition(".")[0] in STANDARD_MODULES
        if not is_standard and not str(getattr(sys.modules[name], "__file__", "")).endswith(".py"):
            return False
    return MODULES_WITH_HIDDEN_WORK.isdisjoint(sys.modules)


def has_work_at_its_end(item: object) -> bool:
    if type(item) in (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.FileIO):
        return not item.closed  # type: ignore[attr-defined]
    return hasattr(type(item), "__del__")


def is_nothing_left() -> bool:
    if not has_run_to_its_end() or not has_only_plain_modules():
        return False
    return not any(map(has_work_at_its_end, gc.get_objects()))


def exit_if_nothing_is_left() -> None:
    try:
        if is_nothing_left():
            for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
                stream.flush()  # type: ignore[union-attr]
            os._exit(0)
    except Exception:
        pass  # The usual shutdown meets the same trouble, and reports it.
    gc.unfreeze()
