"""The operation library. Each call returns at once, with a new weft.Array or with `out`.

Wherever an operation takes an array, it takes any view, and a PyTorch or CuPy tensor on a GPU.
include/weft/tensor.h states each contract.
"""

from weft.ops.expressions import Index, Table, map, map_many
from weft.ops.indexing import (
    argsort,
    compact,
    gather,
    scatter,
    sort,
    sort_pairs,
    take,
    take_along_axis,
    top_k,
)
from weft.ops.layers import (
    Weights,
    adaptive_avg_pool2d,
    adaptive_max_pool2d,
    attention,
    avg_pool2d,
    conv2d,
    embedding,
    layer_norm,
    linear,
    max_pool2d,
    rms_norm,
    softmax,
)
from weft.ops.operators import where
from weft.ops.products import CsrMatrix, convolve, matmul, sparse_matmul, transpose
from weft.ops.reductions import (
    all,
    any,
    argmax,
    argmin,
    cumulative_sum,
    dot,
    histogram,
    max,
    mean,
    min,
    prod,
    reduce,
    scan,
    sum,
)

__all__ = [
    "CsrMatrix", "Index", "Table", "Weights", "adaptive_avg_pool2d", "adaptive_max_pool2d", "all",
    "any", "argmax", "argmin", "argsort", "attention", "avg_pool2d", "compact", "conv2d",
    "convolve", "cumulative_sum", "dot", "embedding", "gather", "histogram", "layer_norm", "linear",
    "map", "map_many", "matmul", "max", "max_pool2d", "mean", "min", "prod", "reduce", "rms_norm",
    "scan", "scatter", "softmax", "sort", "sort_pairs", "sparse_matmul", "sum", "take",
    "take_along_axis", "top_k", "transpose", "where",
]  # fmt: skip
