"""Leaves behind a copy of a Python that has just started, from which `mr` forks later tasks.

Python imports this file at its start, because `mr` puts its folder first on PYTHONPATH. The copy
stays inside that import. Each fork of it returns from the import, and Python then runs the task's
script as it always does. Only built-in modules are imported, since the job may have one with a
standard name. `interpreter.rs` describes the messages.
"""

import _thread
import io
import os
import sys

import mr_quick_exit

HERE = os.path.dirname(__file__)
MR_PID, REQUESTS_FD, REPLIES_FD = os.environ.pop("MR_INTERPRETER").split()
STREAM_MODES = (os.O_RDONLY, os.O_WRONLY, os.O_WRONLY)
NUMBER_BYTES = 4


def hide_this_folder() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    sys.path_importer_cache.pop(HERE, None)
    del sys.modules[mr_quick_exit.__name__]
    others = [folder for folder in os.environ.pop("PYTHONPATH").split(os.pathsep) if folder != HERE]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)


def pipe_of_mr(descriptor: str) -> str:
    return "/proc/" + MR_PID + "/fd/" + descriptor


def reply(replies: io.FileIO, number: int) -> None:
    replies.write(number.to_bytes(NUMBER_BYTES, "little", signed=True))


def next_request(requests: io.BufferedReader) -> bytes:
    """The request is empty once the job has ended."""
    length = int.from_bytes(requests.read(NUMBER_BYTES), "little")
    return requests.read(length)


def point_stream_at(stream: int, path: str) -> None:
    descriptor = os.open(path, STREAM_MODES[stream])
    os.dup2(descriptor, stream)
    os.close(descriptor)


def status_at_exit(task: int) -> int:
    """Leaves the task unreaped, so that its id stays its own while `mr` ends its group."""
    ending = os.waitid(os.P_PID, task, os.WEXITED | os.WNOWAIT)
    assert ending
    return ending.si_status << 8 if ending.si_code == os.CLD_EXITED else ending.si_status


def become_a_task(request: bytes) -> None:
    os.setpgid(0, 0)
    descriptors, *variables = request.split(b"\0")
    for stream, descriptor in enumerate(descriptors.decode().split()):
        point_stream_at(stream, pipe_of_mr(descriptor))
    for variable in variables:
        name, _, value = variable.partition(b"=")
        os.environb[name] = value


def serve(requests: io.BufferedReader, replies: io.FileIO) -> None:
    """Returns only in a task."""
    request = next_request(requests)
    while request:
        task = os.fork()
        if task == 0:
            become_a_task(request)
            reply(replies, os.getpid())
            return
        reply(replies, -status_at_exit(task))
        request = next_request(requests)
        os.waitpid(task, 0)
    os._exit(0)


def become_the_copy(requests: io.BufferedReader, replies: io.FileIO) -> None:
    """Returns only in a task. The copy is forked twice, so that the first task has no child."""
    try:
        os.setsid()
        if os.fork():
            os._exit(0)
        for stream in range(len(STREAM_MODES)):
            point_stream_at(stream, os.devnull)
        mr_quick_exit.prepare()
        serve(requests, replies)
        mr_quick_exit.watch_script()
    except BaseException:
        # Python would report the error and go on to run the script, outside any task.
        os._exit(1)


def leave_a_copy() -> None:
    # A wrapper that stays as the parent, or a thread, would be missing from the later tasks.
    if os.getppid() != int(MR_PID) or _thread._count():
        return
    with open(pipe_of_mr(REQUESTS_FD), "rb") as requests, io.FileIO(pipe_of_mr(REPLIES_FD), "w") as replies:
        helper = os.fork()
        if helper == 0:
            become_the_copy(requests, replies)
        else:
            os.waitpid(helper, 0)
            reply(replies, 0)


def hides_another_sitecustomize() -> bool:
    return any(finder.find_spec(__name__, None) for finder in sys.meta_path)


hide_this_folder()
hides_another = hides_another_sitecustomize()
try:
    leave_a_copy()
except OSError:
    pass  # Without a copy, each task starts its own Python.
if hides_another:
    # That one is the user's code, so each task runs it.
    del sys.modules[__name__]
    __import__(__name__)
