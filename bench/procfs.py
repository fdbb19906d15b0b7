"""Reads what a running process costs. One that has just ended costs nothing."""

import os
import re
from pathlib import Path


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


def _mib(pid: int, file: str, key: str) -> float:
    match = re.search(rf"^{key}:\s+(\d+) kB", _read(Path(f"/proc/{pid}/{file}")), re.MULTILINE)
    return int(match[1]) / 1024 if match else 0


def family(pid: int) -> list[int]:
    """The process and its descendants."""
    children = _read(Path(f"/proc/{pid}/task/{pid}/children")).split()
    return [pid, *(member for child in children for member in family(int(child)))]


def family_memory_mib(pid: int) -> float:
    """With the pages that they share counted once."""
    return sum(_mib(member, "smaps_rollup", "Pss") for member in family(pid))


def descriptor_count(pid: int) -> int:
    try:
        return len(list(Path(f"/proc/{pid}/fd").iterdir()))
    except OSError:
        return 0


def own_memory_mib(pid: int) -> float:
    return _mib(pid, "status", "VmRSS")


def own_peak_memory_mib(pid: int) -> float:
    return _mib(pid, "status", "VmHWM")


def own_cpu_seconds(pid: int) -> float:
    after_name = _read(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split()
    user_and_system = after_name[11:13]
    return sum(map(int, user_and_system)) / os.sysconf("SC_CLK_TCK")
