"""Times contenders beside one another."""

import platform
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

Name = TypeVar("Name")


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return f"{fields['model name']}, model {fields['model']}" if "model name" in fields else platform.machine()


def median_seconds(contenders: Mapping[Name, Callable[[], object]], passes: int) -> dict[Name, float]:
    """Each contender runs for about 0.1 s in its turn. Its time is the median of its best turn."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(passes):
        for name, run in contenders.items():
            time.sleep(0.1)  # The last one's idle threads spin for a while.
            times: list[float] = []
            while len(times) < 3 or sum(times) < 0.1:
                start = time.perf_counter()
                run()
                times.append(time.perf_counter() - start)
            best[name] = min(best[name], statistics.median(times))
    return best
