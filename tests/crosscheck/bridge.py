"""Calls bridge.cpp. Tensors go both ways as DLPack capsules."""

import ctypes
import os

_library = ctypes.CDLL(os.environ["TENLAY_MODULES"] + "/libcrosscheck_bridge.so")
_library.bridge_error.restype = ctypes.c_char_p
_CAPSULE_NAME = b"dltensor_versioned"
_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class RefusedError(Exception):
    pass


class Exported:
    """A tensor from tenlay, for one call of numpy.from_dlpack or torch.from_dlpack."""

    def __init__(self, pointer):
        self._pointer = pointer

    def __dlpack__(self, **_):
        return _new_capsule(self._pointer, _CAPSULE_NAME, None)

    def __dlpack_device__(self):
        return (1, 0)


def integers(values):
    return (ctypes.c_int64 * len(values))(*values)


def call(name, *arguments, returns_tensor=False):
    """Arguments that speak DLPack are lent for the call."""
    capsules = []

    def lend(argument):
        if not hasattr(argument, "__dlpack__"):
            return argument
        capsules.append(argument.__dlpack__(max_version=(1, 0)))
        return ctypes.c_void_p(_open_capsule(capsules[-1], _CAPSULE_NAME))

    function = getattr(_library, "bridge_" + name)
    function.restype = ctypes.c_void_p if returns_tensor else ctypes.c_bool
    result = function(*map(lend, arguments))
    if not result:
        raise RefusedError(_library.bridge_error().decode())
    return Exported(result) if returns_tensor else None


def view(name, tensor, numbers=()):
    return call("view", name.encode(), tensor, integers(numbers), len(numbers), returns_tensor=True)
