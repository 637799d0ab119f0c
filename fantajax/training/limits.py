"""The memory and cores that this process may take, within a container or a SLURM job."""

import ctypes
import math
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def free_memory() -> int:
    """In bytes."""
    limits = _limits("memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min([psutil.virtual_memory().available, *(size for (size,) in limits)])


def release_memory() -> None:
    """Compiling frees hundreds of megabytes, which glibc would keep for that thread alone."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def usable_cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = _limits("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min([visible or 1, *(math.ceil(time / period) for time, period in quotas if time > 0)])


def _limits(controller: str, version_2: list[str], version_1: list[str]) -> Iterator[list[int]]:
    """The numbers in those files, for the process's cgroup and all above it, such as its job's."""
    for line in OWN_CGROUPS.read_text("utf-8").splitlines() if OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        root, files = (CGROUPS / controller, version_1) if controllers else (CGROUPS, version_2)
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield [int(x) for file in files for x in (root / group / file).read_bytes().split()]
