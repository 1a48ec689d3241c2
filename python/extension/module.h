/* weft._weft: the C API as plain functions, with its objects in capsules. See weft/_weft.pyi. */
#ifndef WEFT_PYTHON_MODULE_H
#define WEFT_PYTHON_MODULE_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <weft/ops.h>

extern PyMethodDef wf_py_device_functions[];
extern PyMethodDef wf_py_array_functions[];
extern PyMethodDef wf_py_kernel_functions[];
extern PyMethodDef wf_py_ops_functions[];
extern PyMethodDef wf_py_dlpack_functions[];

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

/* Each function takes its arguments as a tuple. */
#define WF_PY_FUNCTION(name)                                                                       \
    static PyObject *py_##name(PyObject *module __attribute__((unused)), PyObject *arguments)
#define WF_PY_ENTRY(name)                                                                          \
    { #name, py_##name, METH_VARARGS, NULL }

/* Like weft_wait(), but runs Python's signal handlers meanwhile. Returns None, or raises. */
PyObject *wf_py_wait(weft_queue *queue);
/* Prints what kernels have printed on this thread since the last call. False if that raises. */
bool wf_py_print_messages(void);

/* What a weft.Array holds. Beyond the array, it has what tells whether a binding can take it. */
typedef struct wf_py_view {
    weft_array array;
    int scalar_type;   /* the weft_type that kernels must see, or -1 for records */
    uint64_t row_size; /* the bytes of a record, or of the last axis */
} wf_py_view;

/* The view lives as long as `object`. Null, with an exception, if that is no weft.Array. */
const wf_py_view *wf_py_view_of(PyObject *object);

/* Converters for "O&". */
int wf_py_to_queue(PyObject *object, weft_queue **queue);
int wf_py_to_array(PyObject *object, weft_array *array);

/* A capsule that owns `buffer`, or null with the buffer released. */
PyObject *wf_py_own_buffer(weft_buffer *buffer);
/* Appends `item` to `*list` and drops its reference. If that fails, `*list` becomes null. */
void wf_py_append(PyObject **list, PyObject *item);
/* Hands back the imported tensors that the devices are done with. */
void wf_py_return_tensors(void);

#endif
