"""Seeds over devices and hosts."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from operator import itemgetter
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from fantajax.errors import UserError
from fantajax.training.limits import free_memory, release_memory

# The lots that a core plays in one call. With more, the call's scratch memory passes 32 MiB, which
# glibc maps afresh every time, and page faults take a fifth of training.
CPU_LOTS = 48_000
LEAST_MAPPED = 3  # runs in one call: `vmap` over two saves less time than it takes to compile

# Lanes keep the cores busy. XLA would also split small loops among threads, which costs more than
# the loops do, and sum a long batch as a tree, which it does not vectorise.
CPU_OPTIONS: dict[str, Any] = {
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner,tree_reduction_rewriter"
}
# At its highest level, LLVM unrolls a loop over 32 auctions whole, and then never vectorises it.
OPTIMISATION_LEVEL = "xla_backend_optimization_level"


class Lanes:
    """Independent runs, one a lane, spread evenly; spare lanes repeat runs and are dropped."""

    def __init__(self, count: int) -> None:
        devices = jax.devices() if jax.process_count() > 1 else jax.devices()[:count]
        self.count, self.mesh = count, Mesh(np.array(devices), ("lanes",))
        self.per_device = -(-count // len(devices))
        self.size = self.per_device * len(devices)

    def map(
        self,
        function: Callable[..., Any],
        mapped: int,
        donate: tuple[int, ...] = (),
        cpu_options: dict[str, Any] = CPU_OPTIONS,
    ) -> Any:
        """Compile `function` over lanes of its first `mapped` arguments; the rest are shared."""

        def on_device(*arguments: Any) -> Any:
            if len(jax.tree.leaves(arguments[:mapped])[0]) == 1:  # `vmap` would only slow tracing
                own = jax.tree.map(itemgetter(0), arguments[:mapped])
                return jax.tree.map(itemgetter(None), function(*own, *arguments[mapped:]))
            return jax.vmap(lambda *own: function(*own, *arguments[mapped:]))(*arguments[:mapped])

        def everywhere(*arguments: Any) -> Any:
            lanes = PartitionSpec("lanes")
            specs = (lanes,) * mapped + (PartitionSpec(),) * (len(arguments) - mapped)
            return jax.shard_map(
                on_device, mesh=self.mesh, in_specs=specs, out_specs=lanes, check_vma=False
            )(*arguments)

        options = None
        if jax.default_backend() == "cpu":
            users_own = OPTIMISATION_LEVEL in os.environ.get("XLA_FLAGS", "")
            options = ({} if users_own else {OPTIMISATION_LEVEL: 1}) | cpu_options
        return jax.jit(everywhere, donate_argnums=donate, compiler_options=options)

    def spread(self, tree: Any) -> Any:
        """Host arrays with a leading axis of runs, onto the devices."""
        runs = np.arange(self.size) % self.count
        return self._place(jax.tree.map(lambda x: np.asarray(x)[runs], tree), "lanes")

    def shapes_for(self, one_run: Any) -> Any:
        """The shapes of a `map`'s argument, from those of a single run's."""
        by_lane = jax.vmap(lambda tree: tree, None, axis_size=self.size)
        return self.shapes_of(jax.eval_shape(by_lane, one_run))

    def shapes_of(self, results: Any) -> Any:
        """The shapes of a `map`'s results, as the arguments of another."""
        sharding = NamedSharding(self.mesh, PartitionSpec("lanes"))
        return jax.tree.map(
            lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=sharding), results
        )

    def share(self, tree: Any) -> Any:
        return self._place(jax.device_get(tree))

    def gather(self, tree: Any) -> Any:
        """Every run's arrays, on every host."""
        if jax.process_count() > 1:
            tree = multihost_utils.process_allgather(tree, tiled=True)
        return jax.tree.map(lambda x: np.asarray(x)[: self.count], tree)

    def _place(self, tree: Any, *axes: str) -> Any:
        sharding = NamedSharding(self.mesh, PartitionSpec(*axes))

        def place(x: Any) -> jax.Array:
            return jax.make_array_from_callback(np.shape(x), sharding, lambda at: np.asarray(x)[at])

        return jax.tree.map(place, tree)

    def require_memory(self, bytes_per_device: float) -> None:
        devices = self.mesh.local_devices
        free: float
        if devices[0].platform == "cpu":
            needed, free = bytes_per_device * len(devices), free_memory()
        else:
            stats = devices[0].memory_stats() or {}  # some allocators keep none
            needed, free = bytes_per_device, stats.get("bytes_limit") or np.inf
        if needed > free:
            raise UserError(
                f"this run would not fit in memory: it needs about {needed / 2**30:,.1f} GiB, and "
                f"{free / 2**30:,.1f} GiB are free. Use fewer seeds, or a smaller buffer, batch, "
                "network or lockstep"
            )

    def __str__(self) -> str:
        hosts = f" on {jax.process_count()} hosts" if jax.process_count() > 1 else ""
        return f"{self.mesh.size} x {self.mesh.local_devices[0].device_kind}{hosts}"


class Shifts:
    """Runs that take turns on one set of lanes. Device arrays come in a list, a tree per shift."""

    def __init__(self, count: int, lots_per_run: int) -> None:
        everyone = Lanes(count)
        share = everyone.per_device
        if jax.default_backend() == "cpu":
            fitting = range(LEAST_MAPPED, CPU_LOTS // lots_per_run + 1)
            share = max((n for n in fitting if everyone.per_device % n == 0), default=1)
        shifts, size = everyone.per_device // share, min(share * everyone.mesh.size, count)
        self.count, self.lanes = count, Lanes(size)
        self.runs = np.arange(shifts * size).reshape(shifts, size) % count

    def spread(self, tree: Any) -> list[Any]:
        return [self.lanes.spread(jax.tree.map(itemgetter(runs), tree)) for runs in self.runs]

    def gather(self, trees: Iterable[Any]) -> Any:
        return jax.tree.map(lambda *x: np.concatenate(self.lanes.gather(x))[: self.count], *trees)


def stack_agents(agents: Sequence[Any]) -> Any:
    """With an axis of runs. They may differ only in their traced settings."""
    return jax.tree.map(lambda *x: np.array(x, np.float32), *agents)


def compile_soon(lowered: Any) -> Future[Any]:
    """In the background: it leaves Python free, and is mostly one core's work."""

    def work() -> Any:
        program = lowered.compile()
        release_memory()
        return program

    thread = ThreadPoolExecutor(1)
    future = thread.submit(work)
    thread.shutdown(wait=False)
    return future


def is_leader() -> bool:
    """One process writes the run folder and talks to W&B."""
    return jax.process_index() == 0


def highest_on_any_host(*numbers: int) -> list[int]:
    """Lets the processes take one decision, whichever of them saw the cause."""
    if jax.process_count() == 1:
        return list(numbers)
    return multihost_utils.process_allgather(np.array(numbers, np.int32)).max(0).tolist()


def wait_for_hosts() -> None:
    if jax.process_count() > 1:
        multihost_utils.sync_global_devices("fantajax")
