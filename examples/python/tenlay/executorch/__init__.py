"""tenlay as an ExecuTorch backend. Importing this registers it with ExecuTorch's Python runtime.

to_edge_transform_and_lower(exported, partitioner=[TenlayPartitioner()]).to_executorch()
"""

from .backend import TenlayBackend
from .partitioner import Refusal, TenlayPartitioner
from .runtime import register

__all__ = ["Refusal", "TenlayBackend", "TenlayPartitioner"]

register()
