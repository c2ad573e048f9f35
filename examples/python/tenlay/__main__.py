"""The command `tenlay`."""

import argparse
import os
import signal
import sys

import tenlay

COMMANDS = {
    "lab": "compare a model's layout strategies, here or on a board",
    "embed": "write a model as a header of constants for firmware",
    "check": "print each delegate's verdict on an operator",
    "export": "write a PyTorch module as a network file",
    "inspect": "print what an ExecuTorch program or bundle declares",
    "bundle": "make an ExecuTorch test bundle from .npy files",
}


def export(arguments: list[str]) -> int:
    try:
        from .export import command
    except ModuleNotFoundError as error:
        sys.exit(f"tenlay export: {error}. It needs PyTorch, which the extra tenlay[torch] installs.")
    command.main(arguments, "tenlay export")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="tenlay", description=tenlay.__doc__)
    for option, text, what in (
        ("--version", f"tenlay {tenlay.__version__}", "the version"),
        ("--include-dir", tenlay.get_include(), "the headers' folder"),
        ("--cmake-dir", tenlay.get_cmake_dir(), "the CMake package's folder"),
    ):
        parser.add_argument(option, dest="text", action="store_const", const=text, help=f"print {what}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    parser.exit_on_error = False
    try:
        given = parser.parse_args(sys.argv[1:2])
    except argparse.ArgumentError as error:
        sys.exit(f"tenlay: {error}")
    if given.text:
        print(given.text)
        return 0
    if given.command is None:
        sys.exit(parser.format_help().rstrip())
    if given.command == "export":
        return export(sys.argv[2:])

    from ._core import run_program

    # Python would hold these until the program returned.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return run_program(given.command, [os.fsencode(word) for word in sys.argv[2:]])


if __name__ == "__main__":
    sys.exit(main())
