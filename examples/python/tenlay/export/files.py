"""Writes a set of files, so that no input is lost and nothing half-written replaces a good file."""

import contextlib
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from .layers import ExportError, require


@contextlib.contextmanager
def noting_reads() -> Iterator[set[Path]]:
    """Gathers the files that Python opens to read, such as a model's checkpoint."""
    paths: set[Path] = set()
    listening = True

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if listening and event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_WRONLY:
            paths.add(Path(os.fsdecode(arguments[0])).absolute())

    sys.addaudithook(note)
    try:
        yield paths
    finally:
        listening = False  # A hook cannot be removed.


def imported_files() -> list[Path]:
    names = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return [Path(name) for name in names if isinstance(name, str)]


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ExportError(f"cannot write {path}: {error.strerror}") from error


def identity_of(path: Path) -> tuple[int, int] | None:
    """The same under every name of one regular file, and None for anything else."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    read = {identity_of(path): path for path in inputs}
    written: dict[str, Path] = {}
    for path in outputs:
        if identity := identity_of(path):
            require(identity not in read, f"writing {path} would overwrite the input {read.get(identity)}")
        if identity or not os.path.exists(path):
            target = os.path.realpath(path)
            require(target not in written, f"{path} and {written.get(target)} are one file, and both would be written")
            written[target] = path


def stream_of(path: Path) -> int | Path | None:
    """What to open if the path cannot be replaced: a descriptor such as that of /dev/stdout, a device or a pipe."""
    try:
        is_special = not stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return None
    name = path
    while os.path.realpath(name.parent) != os.path.realpath("/dev/fd") or not name.name.isdigit():
        if not name.is_symlink():
            return path if is_special else None
        name = name.parent / name.readlink()
    return int(name.name)


def remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    if not folder.is_dir():
        make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(remove_if_empty, folder)


def write_beside(target: Path, contents: bytes, undo: contextlib.ExitStack) -> Path:
    """The draft's name is short, since the target's may be as long as names can be."""
    if target.exists():
        os.close(os.open(target, os.O_WRONLY))  # Renaming would get round a file's being read-only.
    draft = target.with_name(f".{secrets.token_hex(6)}")
    with draft.open("xb") as file:
        undo.callback(draft.unlink, missing_ok=True)
        if target.exists():
            shutil.copymode(target, draft)
        file.write(contents)
        file.flush()
        os.fsync(file.fileno())
    return draft


def write_files(files: Sequence[tuple[Path, bytes]], folder: Path | None, inputs: Iterable[Path]) -> None:
    """Makes the folder, and replaces files only once all have been written. A symbolic link stays one."""
    check_apart((path for path, _ in files), inputs)
    with contextlib.ExitStack() as undo:
        if folder is not None:
            with blaming(folder):
                make_folder(Path(os.path.realpath(folder)), undo)
        streams, drafts = [], []
        for path, contents in files:
            with blaming(path):
                if (stream := stream_of(path)) is not None:
                    streams.append((path, stream, contents))
                else:
                    target = Path(os.path.realpath(path))
                    drafts.append((path, write_beside(target, contents, undo), target))
        for path, stream, contents in streams:
            with blaming(path):
                if stream == 1:
                    sys.stdout.flush()
                with open(stream, "wb", closefd=not isinstance(stream, int)) as file:
                    file.write(contents)
        for path, draft, target in drafts:
            with blaming(path):
                draft.replace(target)
        undo.pop_all()
