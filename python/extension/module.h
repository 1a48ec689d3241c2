/* weft._weft: the C API as plain functions, with its objects in capsules. See weft/_weft.pyi. */
#ifndef WEFT_PYTHON_MODULE_H
#define WEFT_PYTHON_MODULE_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <weft/tensor.h>

extern PyMethodDef wf_py_device_functions[], wf_py_queue_functions[], wf_py_array_functions[],
    wf_py_image_functions[], wf_py_kernel_functions[], wf_py_dispatch_functions[],
    wf_py_graph_functions[], wf_py_tune_functions[], wf_py_ops_functions[], wf_py_layer_functions[],
    wf_py_transform_functions[], wf_py_dlpack_functions[];

/* Returns None, or raises the exception for `status` and returns null. */
PyObject *wf_py_result(weft_status status);

/* Makes a call to Weft, which may block, while other Python threads run. */
#define WF_PY_CALL(status, call)                                                                   \
    do {                                                                                           \
        PyThreadState *wf_thread = PyEval_SaveThread();                                            \
        (status) = (call);                                                                         \
        PyEval_RestoreThread(wf_thread);                                                           \
    } while (0)

#define WF_PY_RETURN(call)                                                                         \
    do {                                                                                           \
        weft_status wf_status;                                                                     \
        WF_PY_CALL(wf_status, call);                                                               \
        return wf_py_result(wf_status);                                                            \
    } while (0)

/* The same, but a success returns `value`, which is evaluated only then. */
#define WF_PY_RETURN_VALUE(call, value)                                                            \
    do {                                                                                           \
        weft_status wf_status;                                                                     \
        WF_PY_CALL(wf_status, call);                                                               \
        return wf_status == WEFT_OK ? (value) : wf_py_result(wf_status);                           \
    } while (0)

/* Unpacks a function's arguments, or returns from it with an exception. */
#define WF_PY_PARSE(...)                                                                           \
    do {                                                                                           \
        if (!PyArg_ParseTuple(arguments, __VA_ARGS__)) {                                           \
            return NULL;                                                                           \
        }                                                                                          \
    } while (0)

/* Each function takes its arguments as a tuple. */
#define WF_PY_FUNCTION(name)                                                                       \
    static PyObject *py_##name(PyObject *module __attribute__((unused)), PyObject *arguments)
#define WF_PY_ENTRY(name)                                                                          \
    { #name, py_##name, METH_VARARGS, NULL }

/* Like weft_wait(), but runs Python's signal handlers meanwhile. Returns None, or raises. */
PyObject *wf_py_wait(weft_queue *queue);
/* Prints what kernels have printed on this thread since the last call. False if that raises. */
bool wf_py_print_messages(void);

/* What a weft.Array holds. Beyond the tensor, it has what tells whether a binding can take it. */
typedef struct wf_py_view {
    weft_tensor tensor;
    weft_view bytes;   /* with no buffer unless the elements are dense and in C order */
    int scalar_type;   /* the weft_type that kernels must see, or -1 for records */
    uint64_t row_size; /* the bytes of a record, or of the last axis */
} wf_py_view;

/* The view lives as long as `object`. Null, with an exception, if that is no weft.Array. */
const wf_py_view *wf_py_view_of(PyObject *object);

/* Converters for "O&". None is an absent tensor, and bytes are those of a dense array. */
int wf_py_to_queue(PyObject *object, weft_queue **queue);
int wf_py_to_buffer(PyObject *object, weft_buffer **buffer);
int wf_py_to_kernel(PyObject *object, weft_kernel **kernel);
int wf_py_to_tensor(PyObject *object, weft_tensor *tensor);
int wf_py_to_bytes(PyObject *object, weft_view *bytes);
int wf_py_to_grid(PyObject *object, weft_grid *grid);
int wf_py_to_bool(PyObject *object, bool *value);
int wf_py_to_u32(PyObject *object,
                 uint32_t *value); /* Unlike "I" and "K", these check the range. */
int wf_py_to_u64(PyObject *object, uint64_t *value);
#define QUEUE(queue) wf_py_to_queue, &(queue)
#define TENSOR(tensor) wf_py_to_tensor, &(tensor)
#define BYTES(view) wf_py_to_bytes, &(view)
#define BOOL(value) wf_py_to_bool, &(value)
#define U32(value) wf_py_to_u32, &(value)
#define U64(value) wf_py_to_u64, &(value)

/* Unpacks the options that kernel.py makes. Free them even after a failure. */
bool wf_py_take_options(PyObject *tuple, weft_kernel_options *options);
void wf_py_free_options(weft_kernel_options *options);

/* The arguments of a dispatch, with room for values of native source and for samplers. */
typedef struct wf_py_call {
    weft_arguments arguments;
    weft_binding bindings[4 * WEFT_MAX_BINDINGS];
} wf_py_call;

/* Binds a tuple of values as kernel.py's plan says. `locate`, unless null, is a function that tells
 * where another library's tensor is. */
bool wf_py_bind(PyObject *places, PyObject *values, PyObject *push, PyObject *locate,
                wf_py_call *call);

/* Takes text that may be no UTF-8, and gives None for null. */
PyObject *wf_py_text(const char *text);
PyObject *wf_py_own_queue(weft_queue *queue);
/* A capsule that owns `buffer`, or null with the buffer released. */
PyObject *wf_py_own_buffer(weft_buffer *buffer);
/* Appends `item` to `*list` and drops its reference. If that fails, `*list` becomes null. */
void wf_py_append(PyObject **list, PyObject *item);
/* Hands back the imported tensors that the devices are done with. */
void wf_py_return_tensors(void);

#endif
