from typing import Any, Literal, TypedDict, type_check_only

__version__: str
BLOB_VERSION: int

_Strategy = Literal["legacy", "explicit", "nhwc_io", "fused", "streamed"]

@type_check_only
class Side(TypedDict):
    """An input or an output. A stored integer q stands for scale * (q - zero_point)."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    scale: float
    zero_point: int

@type_check_only
class Step(TypedDict):
    """A layer or a layout copy, with its result. The shape is logical: N,C,H,W for an image."""

    name: str
    operator: str
    kernel: str
    shape: tuple[int, ...]
    dtype: str
    channels_last: bool

@type_check_only
class TimedStep(Step):
    microseconds: float

@type_check_only
class Plan(TypedDict):
    strategy: _Strategy
    arena_bytes: int
    peak_live_bytes: int
    transposes: int
    bytes_moved: int
    steps: list[Step]

@type_check_only
class Verdict(TypedDict):
    name: str
    operator: str
    outcome: Literal["accepted", "needs_rewriting", "rejected", "no_rule"]
    rule: str
    message: str
    partition: int | None

class Error(RuntimeError):
    """tenlay refused a file, a tensor or a setting. The message names the cause."""

class Model:
    """What `tenlay.load` returns. Threads may share one."""

    def __init__(self, path: bytes, weights: bytes, threads: int, litert: bool) -> None: ...
    def __call__(self, *args: Any) -> Any:
        """Reads NumPy arrays or DLPack tensors where they lie. Returns a new NumPy array, or a tuple of several."""

    @property
    def inputs(self) -> list[Side]: ...
    @property
    def outputs(self) -> list[Side]: ...
    @property
    def has_seeded_weights(self) -> bool: ...
    def plan(self, strategy: _Strategy = "nhwc_io") -> Plan: ...
    def times(self, strategy: _Strategy = "nhwc_io", runs: int = 15) -> list[TimedStep]:
        """The median of each step of that plan, on seeded inputs."""

    def verdicts(self, target: str) -> list[Verdict]:
        """Where a toolchain, such as "ethos-u55", would put each of the file's operators."""

def set_isa_limit(tier: str) -> None:
    """Caps the instruction set of the models that are loaded from here on, at a tier such as "avx2"."""

def run_program(command: str, arguments: list[bytes]) -> int: ...
def outputs_of_text(text: str) -> list[Side]:
    """Checks a network that has no arrays yet."""

def check_blob(blob: bytes) -> None: ...
def checksum(data: bytes) -> int: ...
