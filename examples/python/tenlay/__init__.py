"""Tensor layouts and CPU kernels for inference: run a model, plan it, time it, and ask what delegates make of it."""

import importlib
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._core import Error, Model, __version__, set_isa_limit

__all__ = ["Error", "Model", "__version__", "get_cmake_dir", "get_include", "load", "set_isa_limit"]

_FOLDER = Path(__file__).resolve().parent


def get_include() -> str:
    """The folder to put on a C++ compiler's include path."""
    return str(_FOLDER / "include")


def get_cmake_dir() -> str:
    """What to set `tenlay_DIR` to, so that `find_package(tenlay)` finds the same headers."""
    return str(_FOLDER / "share" / "cmake" / "tenlay")


def load(
    path: str | os.PathLike[str],
    weights: str | os.PathLike[str] | None = None,
    *,
    threads: int = 1,
    litert: bool = False,
) -> "Model":
    """Reads a .tflite file, or a network file with its folder of `weights`, and packs its weights.

    With `litert`, a .tflite file's fully connected layers round as LiteRT's do, and not as TensorFlow Lite Micro's.
    """
    from ._core import Model

    model = Model(os.fsencode(path), os.fsencode(weights or ""), threads, litert)
    if model.has_seeded_weights and os.path.exists(path):
        warnings.warn(f"{os.fspath(path)} has random weights, since no folder of them was given", stacklevel=2)
    return model


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The compiled module loads when it is first needed, since the exporter also runs from a clone."""
        if name not in __all__:
            raise AttributeError(f"module 'tenlay' has no attribute '{name}'")
        return getattr(importlib.import_module("._core", __name__), name)
