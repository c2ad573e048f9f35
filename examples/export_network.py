#!/usr/bin/env python3
"""`tenlay export`, from a clone in which nothing is built or installed."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent / "python"))
from tenlay.export import ExportError, command, export_network

__all__ = ["ExportError", "export_network"]

if __name__ == "__main__":
    command.main(sys.argv[1:], "export_network.py")
