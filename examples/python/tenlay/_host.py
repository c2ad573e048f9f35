"""What the compiled programs ask of Python. Words and paths come and go as bytes, and a ValueError is the user's."""

import argparse
import codecs
import os
import re
import subprocess
from pathlib import Path
from typing import Any, NoReturn

COUNTS: dict[str, Any] = {"optional": "?", "rest": "*", "flag": 0, "list": "+"}
NO_OPTION = "\0"  # Marks a negative number, since argparse takes some for options.


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}; see --help")


def byte_count(text: str) -> str:
    """Such as 65536 for 64K or 64KiB."""
    parts = re.fullmatch(r"(\d+) *(?:([kmgt])i?)?b?", text.strip().lower())
    if parts is None:
        raise argparse.ArgumentTypeError(f"{text.removeprefix(NO_OPTION)!r} is no size such as 65536, 64K or 1MiB")
    return str(int(parts[1]) * 1024 ** " kmgt".index(parts[2] or " "))


def parse(
    program: str, purpose: str, notes: str, known: list[tuple[str, str, str, str]], words: list[bytes]
) -> list[tuple[int | None, bytes]] | None:
    """Each value with its argument's index, or with None if it has none. Options keep their order. None after help."""
    found: list[tuple[int | None, str]] = []

    class Note(argparse.Action):
        def __call__(self, _parser: Any, _names: Any, values: Any, _option: Any = None) -> None:
            each = [""] if self.nargs == 0 else values if isinstance(values, list) else [values]
            found.extend((self.const, value) for value in each if value is not None)

    parser = Parser(program, None, purpose, notes, [], argparse.RawDescriptionHelpFormatter, allow_abbrev=False)
    for index, (kind, name, value_name, description) in enumerate(known):
        action = parser.add_argument(
            name,
            action=Note,
            nargs=COUNTS.get(kind),
            type=byte_count if kind == "bytes" else str,
            default=[] if kind == "rest" else None,
            metavar=value_name or None,
            help=description.replace("%", "%%"),
        )
        action.const = index
    try:
        marked = [re.sub(r"^(?=-\.?\d)", NO_OPTION, os.fsdecode(word)) for word in words]
        found += [(None, word) for word in parser.parse_known_intermixed_args(marked)[1]]
    except SystemExit:
        return None
    return [(index, os.fsencode(value.removeprefix(NO_OPTION))) for index, value in found]


def as_utf8(text: bytes, path: bytes) -> bytes:
    if not text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return text
    try:
        return text.decode("utf-16").encode()
    except UnicodeDecodeError as error:
        raise ValueError(f"{os.fsdecode(path)}: its UTF-16 is damaged or cut short") from error


def source_folder() -> bytes:
    return os.fsencode(Path(__file__).resolve().parent)


def exits_with_zero(command: list[bytes], folder: bytes, log: bytes) -> bool:
    nowhere = subprocess.DEVNULL
    with open(log, "wb") as errors:
        try:
            return subprocess.run(command, cwd=folder, stdin=nowhere, stdout=nowhere, stderr=errors).returncode == 0
        except OSError as error:
            errors.write(os.fsencode(str(error)))
            return False
