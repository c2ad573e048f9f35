"""Compiles the backend's header against the installed ExecuTorch, once, and loads it into that runtime."""

import ctypes
import hashlib
import os
import shlex
import string
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from executorch.extension.pybindings import portable_lib

from .. import get_include

KERNELS = Path(__file__).with_name("libtenlay_compiled_kernels.a")
LIBRARIES = Path(portable_lib.__file__).parents[2] / "lib"


def executorch_flags() -> list[str]:
    """Those of its pkg-config file, since pkg-config itself may be missing."""
    folders = {"libdir": LIBRARIES, "includedir": LIBRARIES.with_name("include")}
    lines = (line.partition(":") for line in (LIBRARIES / "pkgconfig" / "executorch.pc").read_text().splitlines())
    words = [word for field, _, value in lines if field in ("Cflags", "Libs") for word in value.split()]
    return [string.Template(word).substitute(folders) for word in words]


def cached_library(command: list[str]) -> Path:
    """Its name depends on all that it is made from."""
    digest = hashlib.sha256(repr(command).encode())
    for path in [KERNELS, LIBRARIES / "libexecutorch.so", *sorted(Path(get_include()).rglob("*.hpp"))]:
        digest.update(path.read_bytes())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "tenlay" / f"executorch-{digest.hexdigest()[:24]}.so"


def built_library() -> Path:
    header = Path(get_include(), "tenlay", "interop", "executorch_backend.hpp")
    command = [*shlex.split(os.environ.get("CXX") or "c++"), "-std=c++17", "-O1", "-shared", "-fPIC", "-s"]
    command += ["-fvisibility=hidden", "-DTENLAY_SEPARATE_KERNELS", f"-I{get_include()}", "-include", str(header)]
    command += ["-x", "c++", os.devnull, "-x", "none", str(KERNELS), *executorch_flags()]
    library = cached_library(command)
    if not library.exists():
        print("tenlay: compiling its backend for this ExecuTorch, which is done once", file=sys.stderr, flush=True)
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            draft = Path(folder, library.name)
            subprocess.run([*command, "-o", draft], check=True, stderr=subprocess.PIPE, text=True, errors="replace")
            draft.replace(library)
    return library


def register() -> None:
    """A failure is only a warning, since a program can be lowered without the runtime."""
    if "TenlayBackend" in portable_lib._get_registered_backend_names():
        return
    try:
        ctypes.CDLL(str(built_library()))
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error.stderr[-2000:] if isinstance(error, subprocess.CalledProcessError) else error
        warnings.warn(
            "tenlay can lower programs here, but not run them. That needs a C++ compiler, which CXX may name, and a "
            f"cache to write to, which XDG_CACHE_HOME may name: {cause}",
            stacklevel=2,
        )
