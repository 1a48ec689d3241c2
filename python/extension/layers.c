/* The layers of neural networks. */
#include "python/extension/ops.h"

#include <weft/neural.h>

static const char weights_name[] = "weft_weights";

static int to_weights(PyObject *object, weft_weights **weights) {
    *weights = PyCapsule_GetPointer(object, weights_name);
    return *weights != NULL;
}

static void destroy_weights(PyObject *capsule) {
    weft_weights_release(PyCapsule_GetPointer(capsule, weights_name));
}

static PyObject *own_weights(weft_weights *weights) {
    PyObject *capsule = PyCapsule_New(weights, weights_name, destroy_weights);
    if (!capsule) {
        weft_weights_release(weights);
    }
    return capsule;
}

WF_PY_FUNCTION(weight_row_size) {
    weft_weight_format format;
    uint64_t columns;
    WF_PY_PARSE("iO&", &format, U64(columns));
    return PyLong_FromUnsignedLongLong(weft_weight_row_size(format, columns));
}

WF_PY_FUNCTION(create_weights) {
    weft_queue *queue;
    weft_view data;
    weft_weights_options o = {0};
    weft_weights *weights;
    WF_PY_PARSE("O&O&i(O&O&)O&", QUEUE(queue), BYTES(data), &o.format, U64(o.rows), U64(o.columns),
                TENSOR(o.scales));
    WF_PY_RETURN_VALUE(weft_weights_create(queue, data, &o, &weights), own_weights(weights));
}

WF_PY_FUNCTION(linear) {
    wf_py_operands x;
    weft_weights *weights;
    weft_linear_options o = {0};
    PARSE_OPERATION(x, "O&O&dO&O&zO&", to_weights, &weights, TENSOR(o.norm_weight), &o.epsilon,
                    TENSOR(o.bias), BOOL(o.accumulate), &o.activation, BOOL(o.gated));
    WF_PY_RETURN(weft_linear(x.queue, x.out, x.in, weights, &o));
}

WF_PY_FUNCTION(embedding) {
    wf_py_operands x;
    weft_weights *weights;
    PARSE_OPERATION(x, "O&", to_weights, &weights);
    WF_PY_RETURN(weft_embedding(x.queue, x.out, x.in, weights));
}

WF_PY_FUNCTION(attention) {
    wf_py_operands x;
    weft_tensor keys, values;
    double scale;
    bool scaled;
    weft_tensor_attention_options o = {0};
    PARSE_OPERATION(x, "O&O&O&dO&O&O&O&O&", TENSOR(keys), TENSOR(values), BOOL(scaled), &scale,
                    BOOL(o.causal), U64(o.window), TENSOR(o.key_counts), TENSOR(o.bias),
                    TENSOR(o.pages));
    o.scale = scaled ? &scale : NULL;
    WF_PY_RETURN(weft_tensor_attention(x.queue, x.out, x.in, keys, values, &o));
}

/* ---- Convolution and pooling. With no output, each gives the four extents that it needs. ---- */

static int to_pair(PyObject *tuple, uint32_t *pair) {
    return PyArg_Parse(tuple, "(O&O&)", U32(pair[0]), U32(pair[1]));
}

static PyObject *tuple_of(const uint64_t shape[4]) {
    return Py_BuildValue("KKKK", shape[0], shape[1], shape[2], shape[3]);
}

WF_PY_FUNCTION(conv2d) {
    wf_py_operands x;
    weft_tensor weights;
    weft_conv2d_options o = {0};
    uint64_t shape[4] = {0};
    PARSE_OPERATION(x, "O&O&O&O&O&O&O&z", TENSOR(weights), to_pair, o.stride, to_pair, o.dilation,
                    to_pair, o.padding, to_pair, o.extra_padding, TENSOR(o.bias),
                    TENSOR(o.residual), &o.activation);
    if (!x.out.buffer) {
        WF_PY_RETURN_VALUE(weft_conv2d_shape(x.in, weights, &o, shape), tuple_of(shape));
    }
    WF_PY_RETURN(weft_conv2d(x.queue, x.out, x.in, weights, &o));
}

WF_PY_FUNCTION(pool2d) {
    wf_py_operands x;
    weft_pool2d_options o = {0};
    uint64_t shape[4] = {0};
    PARSE_OPERATION(x, "iO&O&O&O&O&", &o.kind, to_pair, o.size, to_pair, o.stride, to_pair,
                    o.dilation, to_pair, o.padding, BOOL(o.ceil_mode));
    if (!x.out.buffer) {
        WF_PY_RETURN_VALUE(weft_pool2d_shape(x.in, &o, shape), tuple_of(shape));
    }
    WF_PY_RETURN(weft_pool2d(x.queue, x.out, x.in, &o));
}

PyMethodDef wf_py_layer_functions[] = {
    WF_PY_ENTRY(weight_row_size), WF_PY_ENTRY(create_weights),
    WF_PY_ENTRY(linear),          WF_PY_ENTRY(embedding),
    WF_PY_ENTRY(attention),       WF_PY_ENTRY(conv2d),
    WF_PY_ENTRY(pool2d),          {0},
};
