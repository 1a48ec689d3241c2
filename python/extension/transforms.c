/* Fourier transforms and sparse products. */
#include "python/extension/ops.h"

#include <weft/fft.h>
#include <weft/sparse.h>

typedef struct transform {
    weft_fft_options options;
    int axes[WEFT_MAX_AXES];
    uint64_t lengths[WEFT_MAX_AXES];
} transform;

/* Takes a list that pairs each axis with its length. */
static int to_transform(PyObject *pairs, transform *made) {
    Py_ssize_t count = PyList_Size(pairs);
    if (count < 1 || count > WEFT_MAX_AXES) {
        PyErr_Format(PyExc_ValueError, "a transform has from 1 to %d axes", WEFT_MAX_AXES);
        return 0;
    }
    made->options = (weft_fft_options){(uint32_t)count, made->axes, .lengths = made->lengths};
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyList_GetItem(pairs, i), "(iO&)", &made->axes[i],
                         U64(made->lengths[i]))) {
            return 0;
        }
    }
    return 1;
}

WF_PY_FUNCTION(fft) {
    wf_py_operands x;
    transform t;
    bool inverse, real;
    PARSE_OPERATION(x, "O&iO&O&", to_transform, &t, &t.options.norm, BOOL(inverse), BOOL(real));
    if (real) {
        WF_PY_RETURN((inverse ? weft_irfft : weft_rfft)(x.queue, x.out, x.in, &t.options));
    }
    WF_PY_RETURN((inverse ? weft_ifft : weft_fft)(x.queue, x.out, x.in, &t.options));
}

WF_PY_FUNCTION(fft_convolve) {
    wf_py_operands x;
    transform t;
    weft_tensor spectrum;
    PARSE_OPERATION(x, "O&O&", TENSOR(spectrum), to_transform, &t);
    WF_PY_RETURN(weft_fft_convolve(x.queue, x.out, x.in, spectrum, &t.options));
}

WF_PY_FUNCTION(sparse_matmul) {
    wf_py_operands x;
    weft_csr matrix;
    double alpha;
    weft_sparse_options o = {.alpha = &alpha};
    PARSE_OPERATION(x, "O&O&O&dd", TENSOR(matrix.row_offsets), TENSOR(matrix.columns),
                    TENSOR(matrix.values), &alpha, &o.beta);
    WF_PY_RETURN(weft_sparse_matmul(x.queue, x.out, &matrix, x.in, &o));
}

PyMethodDef wf_py_transform_functions[] = {
    WF_PY_ENTRY(fft),
    WF_PY_ENTRY(fft_convolve),
    WF_PY_ENTRY(sparse_matmul),
    {0},
};
