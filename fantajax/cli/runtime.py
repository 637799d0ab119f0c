"""Set JAX up for speed. Commands do this before their first array; the library never does."""

import gc
import os
import subprocess
import sys
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import jax

from fantajax.errors import UserError
from fantajax.storage import cache_folder
from fantajax.training.limits import usable_cores

# XLA would hand small reductions to YNNPACK, whose overhead would be much of a step.
CPU_FLAGS = (
    "--xla_cpu_experimental_ynn_fusion_type=individual_dot",
    "--xla_cpu_prefer_vector_width=512",
)
REPEATABLE_FLAG = "--xla_gpu_deterministic_ops=true"
NEWEST_TESTED_JAX = (0, 12, 1)
MAX_CPU_DEVICES = 64
MAX_CACHE_BYTES = 2**30
UNREADABLE_ENTRY = "Error reading persistent compilation cache entry for "  # JAX's warning


def configure(repeatable: bool = False, cpu_only: bool = False) -> None:
    """One CPU device for each core, and compiled programs kept on disk. The user's settings win.

    `cpu_only` is for light work, since JAX takes three quarters of a GPU's memory as it starts.
    """
    own = _own_flags()
    wanted = (*CPU_FLAGS, *[REPEATABLE_FLAG] * repeatable)
    added = [flag for flag in wanted if flag.partition("=")[0] not in own and _xla_accepts(flag)]
    os.environ["XLA_FLAGS"] = " ".join([*added, own])
    if cpu_only and not jax.config.values["jax_platforms"]:
        jax.config.update("jax_platforms", "cpu")
    if gpus := os.environ.get("JAX_LOCAL_DEVICE_IDS"):  # JAX reads it only when it joins hosts
        if not all(number.strip().isdecimal() for number in gpus.split(",")):
            raise UserError(f"write JAX_LOCAL_DEVICE_IDS as 0,1 and not as {gpus!r}")
        for maker in ("cuda", "rocm"):
            jax.config.update(f"jax_{maker}_visible_devices", gpus)
    if jax.config.values["jax_num_cpu_devices"] < 0 and "device_count" not in own:
        with suppress(RuntimeError):  # a program that calls `main` may have made an array already
            jax.config.update("jax_num_cpu_devices", min(usable_cores(), MAX_CPU_DEVICES))
    if not jax.config.values["jax_compilation_cache_dir"]:
        use_cache(cache_folder() / "compiled")
    gc.set_threshold(100_000, 20, 100)  # tracing makes many objects and little garbage
    if "JAX_TRACEBACK_IN_LOCATIONS_LIMIT" not in os.environ:  # which only a profile would show
        jax.config.update("jax_traceback_in_locations_limit", 0)


def _own_flags() -> str:
    """XLA reads a value that does not begin with a dash as the name of a file of flags."""
    value = os.environ.get("XLA_FLAGS", "")
    if not value.strip() or value.lstrip().startswith("-"):
        return value
    try:
        return Path(value).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UserError(f"XLA_FLAGS is neither flags nor a file of them: {error}") from error


def _xla_accepts(flag: str) -> bool:
    """XLA aborts on a flag that it has dropped, so a newer one is tried once, in a subprocess."""
    if jax.__version_info__ <= NEWEST_TESTED_JAX:
        return True
    verdict = cache_folder() / "flags" / f"{jax.__version__}{flag}"
    with suppress(OSError):
        return verdict.read_text("utf-8") == "0"
    trial = [sys.executable, "-c", "import jax; jax.numpy.ones(2).sum()"]
    variables = os.environ | {"XLA_FLAGS": flag, "JAX_PLATFORMS": "cpu"}
    status = subprocess.run(trial, env=variables, capture_output=True).returncode
    with suppress(OSError):
        verdict.parent.mkdir(parents=True, exist_ok=True)
        verdict.write_text(str(status), "utf-8")
    return status == 0


def use_cache(folder: Path) -> None:
    """Keep compiled programs there, and drop those used least lately that pass the limit.

    JAX's own limit reads every entry at each write, and a kill can leave it unable to write again.
    """
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    warnings.filterwarnings("always", UNREADABLE_ENTRY)
    warnings.showwarning = partial(_discard_unreadable, folder, warnings.showwarning)
    with suppress(OSError):  # another command is at it too
        entries, kept = {file: file.stat() for file in folder.glob("*-cache")}, 0
        for file in sorted(entries, key=lambda file: -entries[file].st_atime):
            kept += entries[file].st_size
            if kept > MAX_CACHE_BYTES:
                file.unlink()


def _discard_unreadable(folder: Path, show: Any, warning: Warning | str, *details: Any) -> None:
    """JAX writes an entry in place and never replaces it, so a torn one would stay for ever."""
    if not str(warning).startswith(UNREADABLE_ENTRY):
        return show(warning, *details)
    program = str(warning).split("'")[1]
    for file in folder.glob(f"{program}-*-cache"):
        file.unlink(missing_ok=True)


def join_hosts() -> None:
    """JAX finds its peers under SLURM and Open MPI; elsewhere three variables name them."""
    count, index = (os.environ.get(f"JAX_{name}") for name in ("NUM_PROCESSES", "PROCESS_ID"))
    # JAX's preemption service would take SIGTERM for itself, and training would never hear of it.
    jax.config.update("jax_enable_preemption_service", False)
    try:
        jax.distributed.initialize(
            num_processes=int(count) if count else None, process_id=int(index) if index else None
        )
    except ValueError as error:
        raise UserError(
            "--distributed needs SLURM, or JAX_COORDINATOR_ADDRESS, JAX_NUM_PROCESSES and "
            f"JAX_PROCESS_ID ({error})"
        ) from error
