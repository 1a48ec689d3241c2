/* The general operations of <weft/tensor.h>. */
#include "python/extension/ops.h"

/* Takes a name, a kind, and then an array, an axis, or a scalar's type and its three parts. */
static int to_operand(PyObject *tuple, weft_tensor_operand *operand) {
    PyObject *value;
    *operand = (weft_tensor_operand){0};
    if (!PyArg_ParseTuple(tuple, "siO", &operand->name, &operand->kind, &value)) {
        return 0;
    }
    if (operand->kind == WEFT_OPERAND_SCALAR) {
        return PyArg_Parse(value, "(iddK)", &operand->tensor.type, &operand->value,
                           &operand->imaginary, &operand->integer);
    }
    return operand->kind == WEFT_OPERAND_INDEX ? PyArg_Parse(value, "i", &operand->axis)
                                               : wf_py_to_tensor(value, &operand->tensor);
}

typedef struct operand_list {
    weft_tensor_operand items[WEFT_MAX_OPERANDS];
    size_t count;
} operand_list;

static int to_operands(PyObject *items, operand_list *list) {
    Py_ssize_t count = PyList_Size(items);
    if (count > WEFT_MAX_OPERANDS) {
        PyErr_Format(PyExc_ValueError, "an expression takes up to %d operands", WEFT_MAX_OPERANDS);
        return 0;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!to_operand(PyList_GetItem(items, i), &list->items[i])) {
            return 0;
        }
    }
    list->count = (size_t)count;
    return count >= 0;
}

WF_PY_FUNCTION(map) {
    weft_queue *queue;
    PyObject *tuple;
    const char *expression;
    operand_list list;
    weft_tensor outs[WEFT_MAX_RESULTS];
    WF_PY_PARSE("O&O!sO&", QUEUE(queue), &PyTuple_Type, &tuple, &expression, to_operands, &list);
    size_t count = (size_t)PyTuple_Size(tuple); /* The library refuses too many. */
    for (size_t i = 0; i < count && i < WEFT_MAX_RESULTS; i++) {
        if (!wf_py_to_tensor(PyTuple_GetItem(tuple, (Py_ssize_t)i), &outs[i])) {
            return NULL;
        }
    }
    WF_PY_RETURN(weft_tensor_map(queue, outs, count, expression, list.items, list.count));
}

WF_PY_FUNCTION(map_types) {
    const char *expression;
    operand_list list;
    weft_type types[WEFT_MAX_RESULTS];
    size_t count;
    WF_PY_PARSE("sO&", &expression, to_operands, &list);
    weft_status status = weft_tensor_map_types(expression, list.items, list.count, types, &count);
    PyObject *numbers = status == WEFT_OK ? PyList_New(0) : wf_py_result(status);
    for (size_t i = 0; numbers && i < count; i++) {
        wf_py_append(&numbers, PyLong_FromLong(types[i]));
    }
    return numbers;
}

WF_PY_FUNCTION(copy_tensor) {
    wf_py_operands x;
    WF_PY_PARSE("O&O&O&", QUEUE(x.queue), TENSOR(x.out), TENSOR(x.in));
    WF_PY_RETURN(weft_tensor_copy(x.queue, x.out, x.in));
}

WF_PY_FUNCTION(reduce) {
    wf_py_operands x;
    operand_list list;
    weft_tensor_reduce_options o = {0};
    PARSE_OPERATION(x, "(izd)zO&", &o.op, &o.expression, &o.identity, &o.map, to_operands, &list);
    o.operands = list.count ? list.items : NULL;
    o.operand_count = list.count;
    WF_PY_RETURN(weft_tensor_reduce(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(scan) {
    wf_py_operands x;
    int axis;
    weft_scan_options o = {0};
    PARSE_OPERATION(x, "i(izd)O&", &axis, &o.op, &o.expression, &o.identity, BOOL(o.exclusive));
    WF_PY_RETURN(weft_tensor_scan(x.queue, x.out, x.in, axis, &o));
}

WF_PY_FUNCTION(softmax) {
    wf_py_operands x;
    int axis;
    double scale;
    PARSE_OPERATION(x, "id", &axis, &scale);
    WF_PY_RETURN(weft_tensor_softmax(x.queue, x.out, x.in, axis, scale));
}

WF_PY_FUNCTION(norm) {
    wf_py_operands x;
    int axis;
    bool centred;
    weft_tensor_norm_options o = {0};
    PARSE_OPERATION(x, "iO&O&O&d", &axis, BOOL(centred), TENSOR(o.weight), TENSOR(o.bias),
                    &o.epsilon);
    WF_PY_RETURN(
        (centred ? weft_tensor_layer_norm : weft_tensor_rms_norm)(x.queue, x.out, x.in, axis, &o));
}

WF_PY_FUNCTION(compact) {
    wf_py_operands x;
    weft_tensor count, flags;
    PARSE_OPERATION(x, "O&O&", TENSOR(count), TENSOR(flags));
    WF_PY_RETURN(weft_tensor_compact(x.queue, x.out, count, x.in, flags));
}

WF_PY_FUNCTION(histogram) {
    wf_py_operands x;
    weft_histogram_options o = {0};
    PARSE_OPERATION(x, "dd", &o.lower, &o.upper);
    WF_PY_RETURN(weft_tensor_histogram(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(convolve) {
    wf_py_operands x;
    weft_tensor filter;
    weft_border border;
    bool flip;
    PARSE_OPERATION(x, "O&iO&", TENSOR(filter), &border, BOOL(flip));
    WF_PY_RETURN(weft_tensor_convolve(x.queue, x.out, x.in, filter, border, flip));
}

WF_PY_FUNCTION(gather) {
    wf_py_operands x;
    weft_tensor indices;
    int axis;
    PARSE_OPERATION(x, "O&i", TENSOR(indices), &axis);
    WF_PY_RETURN(weft_tensor_gather(x.queue, x.out, x.in, indices, axis));
}

WF_PY_FUNCTION(scatter) {
    wf_py_operands x;
    weft_tensor indices;
    int axis;
    bool add;
    PARSE_OPERATION(x, "O&iO&", TENSOR(indices), &axis, BOOL(add));
    WF_PY_RETURN(
        (add ? weft_tensor_scatter_add : weft_tensor_scatter)(x.queue, x.out, x.in, indices, axis));
}

WF_PY_FUNCTION(sort) {
    wf_py_operands x;
    int axis;
    weft_tensor_sort_options o = {0};
    PARSE_OPERATION(x, "iO&(O&O&)O&O&O&", &axis, BOOL(o.descending), U32(o.first_bit),
                    U32(o.bit_count), TENSOR(o.indices), TENSOR(o.values_out), TENSOR(o.values));
    WF_PY_RETURN(weft_tensor_sort(x.queue, x.out, x.in, axis, &o));
}

WF_PY_FUNCTION(top_k) {
    wf_py_operands x;
    weft_tensor indices;
    int axis;
    PARSE_OPERATION(x, "O&i", TENSOR(indices), &axis);
    WF_PY_RETURN(weft_tensor_top_k(x.queue, x.out, indices, x.in, axis));
}

WF_PY_FUNCTION(random) {
    weft_queue *queue;
    weft_tensor out;
    weft_random_options o = {0};
    WF_PY_PARSE("O&O&iO&O&", QUEUE(queue), TENSOR(out), &o.distribution, U64(o.seed), U64(o.first));
    WF_PY_RETURN(weft_tensor_random(queue, out, &o));
}

WF_PY_FUNCTION(matmul) {
    wf_py_operands x;
    weft_tensor second;
    double alpha;
    weft_tensor_matmul_options o = {.alpha = &alpha};
    PARSE_OPERATION(x, "O&ddO&z", TENSOR(second), &alpha, &o.beta, TENSOR(o.bias), &o.activation);
    WF_PY_RETURN(weft_tensor_matmul(x.queue, x.out, x.in, second, &o));
}

PyMethodDef wf_py_ops_functions[] = {
    WF_PY_ENTRY(map),
    WF_PY_ENTRY(map_types),
    WF_PY_ENTRY(copy_tensor),
    WF_PY_ENTRY(reduce),
    WF_PY_ENTRY(scan),
    WF_PY_ENTRY(softmax),
    WF_PY_ENTRY(norm),
    WF_PY_ENTRY(compact),
    WF_PY_ENTRY(histogram),
    WF_PY_ENTRY(convolve),
    WF_PY_ENTRY(gather),
    WF_PY_ENTRY(scatter),
    WF_PY_ENTRY(sort),
    WF_PY_ENTRY(top_k),
    WF_PY_ENTRY(random),
    WF_PY_ENTRY(matmul),
    {0},
};
