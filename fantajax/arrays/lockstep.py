"""`vmap`, with the mapped axis last in every array on the way.

`jax.vmap` moves that axis to the front as it goes, which leaves a few teams or roles in the inner
loop of each kernel. With the auctions there instead, the same loops run in whole vectors. So this
traces a function for one auction, and evaluates it again with one more axis on each value that
depends on the auction. A primitive that has no rule here is left to `jax.vmap`.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array, lax
from jax.extend import core

from fantajax.arrays.compile_hints import in_any_lane, once

MOST_SELECTED = 4  # rows of a table, up to which choosing among all beats a gather

_ELEMENTWISE = frozenset(
    """abs add and asinh bitcast_convert_type convert_element_type div eq erf exp floor ge gt
    integer_pow le log log1p logistic lt max min mul ne neg not or population_count pow rem round
    rsqrt shift_left shift_right_arithmetic shift_right_logical sign sqrt square sub tanh
    xor""".split()  # noqa: SIM905
)
_REDUCTIONS = frozenset(f"reduce_{name}" for name in ("and", "max", "min", "or", "prod", "sum"))
_HINTS = ("once", "in_any_lane")


def in_lockstep(function: Callable[..., Any], *arguments: Any) -> Any:
    """`jax.vmap(function)(*arguments)`."""
    return jax.tree.map(lambda x: jnp.moveaxis(x, -1, 0), vmap_last(function, 0)(*arguments))


def vmap_last(function: Callable[..., Any], in_axes: Any = -1) -> Callable[..., Any]:
    """`jax.vmap(function, in_axes, out_axes=-1)`."""

    def mapped(*arguments: Any) -> Any:
        tree: Any
        leaves, tree = jax.tree.flatten(arguments)
        axes = tree.flatten_up_to(jax.tree.broadcast(in_axes, arguments, lambda x: x is None))
        own = {i: jnp.moveaxis(leaves[i], x, -1) for i, x in enumerate(axes) if x is not None}

        def in_one_lane(own: dict[int, Array]) -> Any:
            return function(*tree.unflatten(own.get(i, x) for i, x in enumerate(leaves)))

        one_lane = {i: jax.ShapeDtypeStruct(x.shape[:-1], x.dtype) for i, x in own.items()}
        traced, results = jax.make_jaxpr(in_one_lane, return_shape=True)(one_lane)
        [lanes] = {x.shape[-1] for x in own.values()}
        in_all = _in_all(traced, [*own.values()], lanes)
        return jax.tree.unflatten(jax.tree.structure(results), in_all)

    return mapped


class _Operand(struct.PyTreeNode):
    array: Any
    shape: tuple[int, ...] = struct.field(pytree_node=False)  # in one lane

    @property
    def identity(self) -> Hashable:
        """Equal only for equal values."""
        if self.shape or isinstance(self.array, Array):
            return id(self.array)
        return jax.typeof(self.array), np.asarray(self.array).tobytes()

    @property
    def is_mapped(self) -> bool:
        return np.ndim(self.array) > len(self.shape)

    def spread(self, lanes: int, shape: tuple[int, ...] | None = None) -> Array:
        shape = self.shape if shape is None else shape
        if self.is_mapped and shape == self.shape:
            return self.array
        axes = (*range(len(self.shape)), *[len(shape)] * self.is_mapped)
        return lax.broadcast_in_dim(self.array, (*shape, lanes), axes)


def _in_all(traced: core.ClosedJaxpr, arguments: Sequence[Any], lanes: int) -> list[Array]:
    return [result.spread(lanes) for result in _evaluate(traced, arguments, lanes, {})]


def _evaluate(
    traced: core.ClosedJaxpr, arguments: Sequence[Any], lanes: int, known: dict[Hashable, Any]
) -> list[_Operand]:
    """A step repeats a third of its sums, so those `known` are not traced and lowered again."""
    jaxpr = traced.jaxpr
    values = dict(zip((*jaxpr.constvars, *jaxpr.invars), (*traced.consts, *arguments), strict=True))

    def read(atom: Any) -> _Operand:
        array = atom.val if isinstance(atom, core.Literal) else values[atom]
        return _Operand(array, atom.aval.shape)

    def results_of(equation: Any, operands: list[_Operand]) -> Sequence[Array]:
        if equation.primitive.name != "jit" or equation.params["name"] in _HINTS:
            return _apply(equation, operands, lanes)
        inner = _evaluate(equation.params["jaxpr"], [x.array for x in operands], lanes, known)
        return [x.array for x in inner]

    for equation in jaxpr.eqns:
        operands = list(map(read, equation.invars))
        key = (equation.primitive, *equation.params.items(), *(x.identity for x in operands))
        if key not in known or equation.effects:
            known[key] = results_of(equation, operands), operands  # kept, so that no id is reused
        results, _ = known[key]
        values.update(zip(equation.outvars, results, strict=True))
    return list(map(read, jaxpr.outvars))


def _bind(equation: Any, *arrays: Any, **changes: Any) -> list[Array]:
    primitive, params = equation.primitive, equation.params | changes
    with equation.ctx.manager:
        results = primitive.bind(*arrays, **primitive.get_bind_params(params))
    return results if primitive.multiple_results else [results]


def _apply(equation: Any, operands: list[_Operand], lanes: int) -> Sequence[Array]:
    arrays, params, name = [x.array for x in operands], equation.params, equation.primitive.name
    if not any(x.is_mapped for x in operands):
        return _bind(equation, *arrays)
    first, shape = operands[0], equation.outvars[0].aval.shape if equation.outvars else ()
    match name:
        case "clamp" | "select_n":
            return _bind(equation, *(x.spread(lanes, shape) for x in operands))
        case _ if name in _ELEMENTWISE:  # these spread a shared number themselves
            spread = (x.spread(lanes, shape) if np.ndim(x.array) else x.array for x in operands)
            return _bind(equation, *spread)
        case _ if name in _REDUCTIONS:
            return _bind(equation, *arrays)
        case "slice" if params["strides"] is None:
            starts, limits = (*params["start_indices"], 0), (*params["limit_indices"], lanes)
            return [lax.slice(first.array, starts, limits)]
        case "sort" if len(operands) == len(shape) == 1 and first.array.dtype == jnp.int32:
            usual = partial(lax.sort, dimension=0, is_stable=False)
            return [lax.platform_dependent(first.array, cpu=_bitonic_sort, default=usual)]
        case "concatenate" | "stack":
            return _bind(equation, *(x.spread(lanes) for x in operands))
        case "broadcast_in_dim":
            axes = (*params["broadcast_dimensions"], len(shape))
            return [lax.broadcast_in_dim(first.array, (*shape, lanes), axes)]
        case "reshape" | "squeeze" if name == "squeeze" or params["dimensions"] is None:
            return [lax.reshape(first.array, (*shape, lanes))]
        case "transpose":
            return [lax.transpose(first.array, (*params["permutation"], len(shape)))]
        case "dot_general" if _is_layer(first, operands[1], params):
            (_, [inner]), _ = params["dimension_numbers"]
            matrix = once(jnp.moveaxis(arrays[1], inner, 1))  # a transposed left side is slow
            return _bind(equation, matrix, first.array, dimension_numbers=(((1,), (0,)), ((), ())))
        case "dynamic_slice" if all(k in (1, n) for k, n in zip(shape, first.shape, strict=True)):
            cut = {a: x for a, x in enumerate(operands[1:]) if shape[a] != first.shape[a]}
            return [_take(first, cut, lanes).reshape(*shape, lanes)]
        case "gather" if _takes_rows(first, operands[1], shape, params):
            return [_gather(first, operands[1], params, lanes).reshape(*shape, lanes)]
        case "gather" if not operands[1].is_mapped and not _has_batches(params):
            numbers = params["dimension_numbers"]
            numbers = numbers._replace(offset_dims=(*numbers.offset_dims, len(shape)))
            sizes = (*params["slice_sizes"], lanes)
            return _bind(equation, *arrays, dimension_numbers=numbers, slice_sizes=sizes)
        case "scatter" if _sets_one_row(operands, params):
            return [_set_row(operands, params, lanes)]
        case "jit" if params["name"] == "once":
            return once(arrays)
        case "jit" if params["name"] == "in_any_lane":
            return [in_any_lane(first.array.any())]
        case "cond" if not first.is_mapped:
            branches = [partial(_in_all, x, arrays[1:], lanes) for x in params["branches"]]
            return lax.switch(first.array, branches)
        case "scan":
            return _scan(operands, params, lanes)
    in_axes = [-1 if x.is_mapped else None for x in operands]
    return jax.vmap(partial(_bind, equation), in_axes, -1)(*arrays)


def _scan(operands: list[_Operand], params: Any, lanes: int) -> list[Array]:
    if "ft_in" in params:  # as jax 0.12 says it
        fixed, carries, _ = map(len, params["ft_in"].unpack())
    else:
        fixed, carries = params["num_consts"], params["num_carry"]
    carried = fixed + carries
    constants, rows = ([x.array for x in part] for part in (operands[:fixed], operands[carried:]))

    def body(carry: list[Array], row: list[Array]) -> tuple[list[Array], list[Array]]:
        results = _in_all(params["jaxpr"], [*constants, *carry, *row], lanes)
        return results[: len(carry)], results[len(carry) :]

    first = [x.spread(lanes) for x in operands[fixed:carried]]
    last, stacked = lax.scan(body, first, rows, params["length"], params["reverse"])
    return [*last, *stacked]


def _is_layer(vector: _Operand, matrix: _Operand, params: Any) -> bool:
    """Whether a product is each lane's vector times a matrix that all share."""
    plain = (len(vector.shape), len(matrix.shape)) == (1, 2) and not matrix.is_mapped
    return plain and [*map(len, params["dimension_numbers"][0])] == [1, 1]


def _has_batches(params: Any) -> bool:
    return bool(params["dimension_numbers"].operand_batching_dims)


def _takes_rows(table: _Operand, index: _Operand, shape: tuple[int, ...], params: Any) -> bool:
    """Whether a gather is `table[i, j]`: single places on some axes, and the others whole."""
    numbers, outer = params["dimension_numbers"], len(index.shape) - 1
    rows = tuple(1 if a in numbers.start_index_map else n for a, n in enumerate(table.shape))
    plain = not _has_batches(params) and tuple(params["slice_sizes"]) == rows
    return plain and numbers.offset_dims == tuple(range(outer, len(shape)))


def _gather(table: _Operand, index: _Operand, params: Any, lanes: int) -> Array:
    axes, outer = params["dimension_numbers"].start_index_map, index.shape[:-1]
    places = {
        axis: _Operand(lax.index_in_dim(index.array, k, len(outer), False), outer)
        for k, axis in enumerate(axes)
    }
    rows = _take(table, places, lanes)
    if params["mode"] != lax.GatherScatterMode.FILL_OR_DROP:
        return rows
    for axis, place in places.items():
        at = place.spread(lanes)[..., None, :]
        rows = jnp.where((at >= 0) & (at < table.shape[axis]), rows, params["fill_value"])
    return rows


def _sets_one_row(operands: list[_Operand], params: Any) -> bool:
    """Whether a scatter is `table.at[i, j].set(row)`, with nothing set from out of bounds."""
    (table, index, row), numbers = operands, params["dimension_numbers"]
    axes = numbers.scatter_dims_to_operand_dims
    rest = tuple(n for axis, n in enumerate(table.shape) if axis not in axes)
    plain = axes == numbers.inserted_window_dims and params["mode"] != lax.GatherScatterMode.CLIP
    return plain and len(index.shape) == 1 and row.shape == rest


def _set_row(operands: list[_Operand], params: Any, lanes: int) -> Array:
    (table, index, row), axes = operands, params["dimension_numbers"].inserted_window_dims
    sizes, places = [n if a in axes else 1 for a, n in enumerate(table.shape)], index.spread(lanes)
    counts = (lax.broadcasted_iota(places.dtype, (*sizes, lanes), axis) for axis in axes)
    hit = reduce(jnp.logical_and, (x == places[k] for k, x in enumerate(counts)))
    new, old = jnp.expand_dims(row.spread(lanes), axes), table.spread(lanes)
    if jnp.issubdtype(old.dtype, jnp.integer):  # a selection in place is not vectorised
        return old + once(hit.astype(old.dtype)) * (new - old)
    return jnp.where(once(hit), new, old)


def _bitonic_sort(columns: Array) -> Array:
    """Batcher's network: the same exchanges for every lane, where XLA sorts them one by one."""
    row, levels = jnp.arange(len(columns)), range(1, (len(columns) - 1).bit_length() + 1)
    flips = [x for k in levels for x in (2**k - 1, *(2**j for j in reversed(range(k - 1))))]

    def exchange(columns: Array, flip: Any) -> tuple[Array, None]:
        partner = jnp.where(row ^ flip < len(row), row ^ flip, row)
        others = columns.at[partner].get(mode="promise_in_bounds")
        low, high = jnp.minimum(columns, others), jnp.maximum(columns, others)
        return jnp.where((row < partner)[:, None], low, high), None

    return lax.scan(exchange, columns, np.array(flips, np.int32))[0]


@partial(jax.jit, static_argnums=2)  # so that each shape is traced and lowered once
def _take(table: _Operand, places: dict[int, _Operand], lanes: int) -> Array:
    """[..., the other axes as one, lanes] for places on some axes, clipped to them."""
    others = [axis for axis in range(len(table.shape)) if axis not in places]
    count, width = (math.prod(table.shape[axis] for axis in axes) for axes in (places, others))
    rows = jnp.transpose(table.array, (*places, *others, *[len(table.shape)] * table.is_mapped))
    rows = rows.reshape(count, width, lanes if table.is_mapped else 1)
    mapped = any(place.is_mapped for place in places.values())
    row: Any = np.int32(0)
    for axis, place in places.items():
        at = place.spread(lanes) if mapped else place.array
        row = row * table.shape[axis] + lax.clamp(0, jnp.int32(at), table.shape[axis] - 1)
    if not mapped:
        return jnp.broadcast_to(rows[row], (*np.shape(row), width, lanes))
    row = row[..., None, :]
    if count <= MOST_SELECTED:
        blank = jnp.broadcast_to(rows[0], (*row.shape[:-2], width, lanes))
        return reduce(lambda x, k: jnp.where(row == k, rows[k], x), range(1, count), blank)
    flat = row * width + lax.iota(jnp.int32, width)[:, None]
    if table.is_mapped:
        flat = flat * lanes + lax.iota(jnp.int32, lanes)
    return rows.ravel().at[flat].get(mode="promise_in_bounds", wrap_negative_indices=False)
