/* The operation library. Each function takes a queue, the output and the input first. */
#include "python/extension/module.h"

typedef struct operands {
    weft_queue *queue;
    weft_array out, in;
} operands;

/* None is an absent array. */
static int to_optional_array(PyObject *object, weft_array *array) {
    *array = (weft_array){0};
    return object == Py_None || wf_py_to_array(object, array);
}

#define ARRAY(array) to_optional_array, &(array)
#define PARSE(given, format, ...)                                                                  \
    PyArg_ParseTuple(arguments, "O&O&O&" format, wf_py_to_queue, &(given).queue,                   \
                     ARRAY((given).out), ARRAY((given).in), __VA_ARGS__)

static int to_operand(PyObject *tuple, weft_operand *operand) {
    int type;
    *operand = (weft_operand){0};
    int parsed = PyArg_Parse(tuple, "(siO&id)", &operand->name, &operand->kind,
                             ARRAY(operand->array), &type, &operand->value);
    operand->array.type =
        parsed && !operand->array.view.buffer ? (weft_type)type : operand->array.type;
    return parsed;
}

typedef struct operand_list {
    weft_operand items[WEFT_MAX_OPERANDS];
    size_t count;
} operand_list;

static int to_operands(PyObject *tuple, operand_list *list) {
    list->count = (size_t)PyTuple_Size(tuple);
    if (list->count > WEFT_MAX_OPERANDS) {
        PyErr_Format(PyExc_ValueError, "a map takes up to %d operands", WEFT_MAX_OPERANDS);
        return 0;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (!to_operand(PyTuple_GetItem(tuple, (Py_ssize_t)i), &list->items[i])) {
            return 0;
        }
    }
    return 1;
}

WF_PY_FUNCTION(map) {
    operands x;
    const char *expression;
    operand_list list;
    if (!PARSE(x, "sO&", &expression, to_operands, &list)) {
        return NULL;
    }
    WF_PY_RETURN(weft_map(x.queue, x.out, expression, list.items, list.count));
}

WF_PY_FUNCTION(map_type) {
    const char *expression;
    operand_list list;
    if (!PyArg_ParseTuple(arguments, "sO&", &expression, to_operands, &list)) {
        return NULL;
    }
    weft_type type;
    weft_status status = weft_map_type(expression, list.items, list.count, &type);
    return status == WEFT_OK ? PyLong_FromLong(type) : wf_py_result(status);
}

WF_PY_FUNCTION(reduce) {
    operands x;
    weft_reduce_options o = {0};
    if (!PARSE(x, "iKO&zd", &o.op, &o.row_length, ARRAY(o.other), &o.expression, &o.identity)) {
        return NULL;
    }
    WF_PY_RETURN(weft_reduce(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(scan) {
    operands x;
    weft_scan_options o = {0};
    int exclusive;
    if (!PARSE(x, "ipzd", &o.op, &exclusive, &o.expression, &o.identity)) {
        return NULL;
    }
    o.exclusive = exclusive;
    WF_PY_RETURN(weft_scan(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(compact) {
    operands x;
    weft_array count, flags;
    if (!PARSE(x, "O&O&", ARRAY(count), ARRAY(flags))) {
        return NULL;
    }
    WF_PY_RETURN(weft_compact(x.queue, x.out, count, x.in, flags));
}

WF_PY_FUNCTION(histogram) {
    operands x;
    weft_histogram_options o = {0};
    if (!PARSE(x, "dd", &o.lower, &o.upper)) {
        return NULL;
    }
    WF_PY_RETURN(weft_histogram(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(sort) {
    operands x;
    weft_sort_options o = {0};
    int descending;
    if (!PARSE(x, "O&O&p", ARRAY(o.values_out), ARRAY(o.values), &descending)) {
        return NULL;
    }
    o.descending = descending;
    WF_PY_RETURN(weft_sort(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(softmax) {
    operands x;
    weft_softmax_options o = {0};
    if (!PARSE(x, "Kd", &o.row_length, &o.scale)) {
        return NULL;
    }
    WF_PY_RETURN(weft_softmax(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(norm) {
    operands x;
    weft_norm_options o = {0};
    int centred;
    if (!PARSE(x, "pKO&O&d", &centred, &o.row_length, ARRAY(o.weight), ARRAY(o.bias), &o.epsilon)) {
        return NULL;
    }
    WF_PY_RETURN((centred ? weft_layer_norm : weft_rms_norm)(x.queue, x.out, x.in, &o));
}

WF_PY_FUNCTION(transpose) {
    operands x;
    unsigned long long rows, columns;
    if (!PARSE(x, "KK", &rows, &columns)) {
        return NULL;
    }
    WF_PY_RETURN(weft_transpose(x.queue, x.out, x.in, rows, columns));
}

WF_PY_FUNCTION(convolve) {
    operands x;
    weft_array filter;
    weft_convolve_options o = {0};
    int flip;
    if (!PARSE(x, "O&(KK)(II)ip", ARRAY(filter), &o.rows, &o.columns, &o.filter_rows,
               &o.filter_columns, &o.border, &flip)) {
        return NULL;
    }
    o.flip = flip;
    WF_PY_RETURN(weft_convolve(x.queue, x.out, x.in, filter, &o));
}

WF_PY_FUNCTION(matmul) {
    operands x;
    weft_array second;
    double alpha;
    weft_matmul_options o = {.alpha = &alpha};
    int transposed[2], shared[2];
    if (!PARSE(x, "O&(KKKK)(pp)(pp)ddO&z", ARRAY(second), &o.batch, &o.m, &o.n, &o.k,
               &transposed[0], &transposed[1], &shared[0], &shared[1], &alpha, &o.beta,
               ARRAY(o.bias), &o.activation)) {
        return NULL;
    }
    weft_matrix a = {.array = x.in, .transposed = transposed[0], .shared = shared[0]};
    weft_matrix b = {.array = second, .transposed = transposed[1], .shared = shared[1]};
    WF_PY_RETURN(weft_matmul(x.queue, weft_dense(x.out), a, b, &o));
}

WF_PY_FUNCTION(attention) {
    operands x;
    weft_array keys, values;
    double scale;
    int scaled, causal;
    weft_attention_options o = {0};
    if (!PARSE(x, "O&O&(KKK)pdp", ARRAY(keys), ARRAY(values), &o.queries, &o.keys, &o.head_size,
               &scaled, &scale, &causal)) {
        return NULL;
    }
    o.scale = scaled ? &scale : NULL;
    o.causal = causal;
    WF_PY_RETURN(weft_attention(x.queue, x.out, x.in, keys, values, &o));
}

PyMethodDef wf_py_ops_functions[] = {
    WF_PY_ENTRY(map),       WF_PY_ENTRY(map_type),
    WF_PY_ENTRY(reduce),    WF_PY_ENTRY(scan),
    WF_PY_ENTRY(compact),   WF_PY_ENTRY(histogram),
    WF_PY_ENTRY(sort),      WF_PY_ENTRY(softmax),
    WF_PY_ENTRY(norm),      WF_PY_ENTRY(transpose),
    WF_PY_ENTRY(convolve),  WF_PY_ENTRY(matmul),
    WF_PY_ENTRY(attention), {0},
};
