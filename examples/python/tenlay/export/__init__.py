"""Lowers PyTorch's graphs to tenlay's networks. It needs the extra `tenlay[torch]`."""

from .layers import ExportError
from .network_file import export_network

__all__ = ["ExportError", "export_network"]
