"""Reports what a Python task loads from this machine, and hides what `mr check` asks it to hide.

Python imports this file at its start, because `mr check` puts its folder first on PYTHONPATH.
It imports next to nothing itself, since the job may have a module with a standard name.
"""

import os
import site
import sys

HERE = os.path.dirname(__file__)
TASK_FOLDER = os.getcwd()
# These frameworks ship themselves, and expect the nodes to have the libraries that they use.
FRAMEWORKS = ("mrjob", "luigi")
OPENING_EVENTS = ("open", "os.listdir", "os.scandir", "sqlite3.connect")
STANDARD_LIBRARY = os.path.dirname(os.__file__)
PREFIXES = {sys.prefix, sys.base_prefix, sys.base_exec_prefix}

reported = set()
with open(os.path.join(HERE, "hidden.json"), encoding="utf-8") as listing:
    # A list of objects that hold only strings is the same in JSON and in Python.
    HIDDEN = eval(listing.read(), {"__builtins__": {}})
HIDDEN_MODULES = {item["path"] for item in HIDDEN if item["module"]}
HIDDEN_DATA = {item["path"] for item in HIDDEN if not item["module"]}
LOG = os.path.join(HERE, "loaded.jsonl")


def is_under(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def json_string(text: str) -> str:
    plain = (c if c >= " " and c not in '"\\' else "\\u" + format(ord(c), "04x") for c in text)
    return '"' + "".join(plain) + '"'


def report(origin: str, path: str, module: str = "") -> None:
    if HIDDEN or path in reported or is_under(path, TASK_FOLDER):
        return
    reported.add(path)
    fields = {"origin": origin, "path": path, "module": module}
    pairs = (json_string(name) + ":" + json_string(value) for name, value in fields.items())
    with open(LOG, "ab") as log:
        log.write(("{" + ",".join(pairs) + "}\n").encode("utf-8", "replace"))


def is_installed(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def is_pythons_own(path: str) -> bool:
    libraries = (os.path.join(prefix, "lib") for prefix in PREFIXES)
    return is_under(path, STANDARD_LIBRARY) or any(is_under(path, lib) for lib in libraries)


def package_origin(path: str, name: str) -> str:
    is_in_user_site = is_under(path, site.getusersitepackages())
    is_conda_environment = os.path.basename(os.path.dirname(sys.base_prefix)) == "envs"
    is_in_base = is_under(path, sys.base_prefix) or path.startswith(("/usr/", "/opt/homebrew/"))
    is_in_venv = sys.prefix != sys.base_prefix and is_under(path, sys.prefix)
    is_private = is_in_user_site or is_conda_environment or is_in_venv or not is_in_base
    return "private_package" if is_private and name not in FRAMEWORKS else "common_package"


def is_asked_by_library(depth: int) -> bool:
    """Whether a library imports a module for itself. Then only the library is worth naming."""
    frame = sys._getframe(depth)
    while frame.f_back and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    importer = frame.f_globals.get("__name__") or ""
    file = frame.f_code.co_filename
    is_library = is_installed(file) or is_pythons_own(file)
    return is_library or importer.split(".")[0] in FRAMEWORKS


class WatchingFinder:
    """Stands just before Python's own search of sys.path, and sees what that would find."""

    def __init__(self, path_finder: type) -> None:
        self.path_finder = path_finder

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if "." in name:
            return
        spec = self.path_finder.find_spec(name)
        if spec is None:
            return
        places = list(spec.submodule_search_locations or [spec.origin])
        place = os.path.abspath(places[0])
        if place in HIDDEN_MODULES:
            raise ModuleNotFoundError("No module named " + repr(name), name=name)  # hook
        if is_installed(place):
            if not is_asked_by_library(2):
                report(package_origin(place, name), place, name)
        elif not is_pythons_own(place):
            # A module in a zip file has no path of its own.
            archive = getattr(spec.loader, "archive", None)
            if archive in HIDDEN_MODULES:
                raise ModuleNotFoundError("No module named " + repr(name), name=name)  # hook
            report("module", archive or place, name)


def absolute(path: object) -> str:
    """The absolute form of a path, or nothing for a file descriptor."""
    if isinstance(path, (str, bytes, os.PathLike)):
        return os.path.abspath(os.fsdecode(path))
    return ""


def refuse_hidden(path: str) -> None:
    if path in HIDDEN_DATA:
        raise FileNotFoundError(2, "No such file or directory", path)  # hook


def on_event(event: str, arguments: tuple) -> None:
    if event not in OPENING_EVENTS:
        return
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT):
        return
    # The finder sees to what an import reads.
    caller = sys._getframe().f_back
    if caller is None or caller.f_code.co_filename.startswith(("<frozen imp", "<frozen zip")):
        return
    path = absolute(arguments[0])
    if not path or is_installed(path) or is_pythons_own(path):
        return
    # Libraries list the folders of sys.path, and read the source of modules for tracebacks.
    if path in sys.path or caller.f_globals.get("__name__") == "tokenize":
        return
    refuse_hidden(path)  # hook
    report("data", path)


def hide_from_stat() -> None:
    """Makes os.path.exists and its kin agree that the hidden files are missing."""
    real_stat = os.stat

    def stat(path: object, **options: object) -> os.stat_result:
        refuse_hidden(absolute(path))  # hook
        return real_stat(path, **options)

    os.stat = stat


def run_the_hidden_sitecustomize() -> None:
    """This file stands in front of any other of its name, which must still run."""
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this_module


def start() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    run_the_hidden_sitecustomize()
    names = [getattr(finder, "__name__", "") for finder in sys.meta_path]
    position = names.index("PathFinder")
    sys.meta_path.insert(position, WatchingFinder(sys.meta_path[position]))
    if HIDDEN_DATA:
        hide_from_stat()
    sys.addaudithook(on_event)


start()
