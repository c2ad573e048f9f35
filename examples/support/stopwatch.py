"""Times contenders beside one another."""

import platform
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return f"{fields['model name']}, model {fields['model']}" if "model name" in fields else platform.machine()


def time_turn(run: Callable[[], object], seconds: float) -> float:
    """The median of the runs that fill that long, and of at least three."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def let_threads_rest() -> None:
    """A runtime's idle threads spin for a while."""
    time.sleep(0.1)


def median_seconds(contenders: Mapping[str, Callable[[], object]], passes: int) -> dict[str, float]:
    """Each contender runs for about 0.1 s in its turn. Its time is the median of its best turn."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(passes):
        for name, run in contenders.items():
            let_threads_rest()
            best[name] = min(best[name], time_turn(run, 0.1))
    return best
