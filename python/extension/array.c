/* Buffers, and the typed views of them that a weft.Array holds. */
#include "python/extension/module.h"

static const char buffer_name[] = "weft_buffer";
static const char view_name[] = "weft_array";

static void destroy_buffer(PyObject *capsule) {
    weft_buffer_release(PyCapsule_GetPointer(capsule, buffer_name));
    wf_py_return_tensors();
}

PyObject *wf_py_own_buffer(weft_buffer *buffer) {
    PyObject *capsule = PyCapsule_New(buffer, buffer_name, destroy_buffer);
    if (!capsule) {
        weft_buffer_release(buffer);
    }
    return capsule;
}

int wf_py_to_array(PyObject *object, weft_array *array) {
    static PyObject *attribute;
    if (!attribute && !(attribute = PyUnicode_InternFromString("_weft_view"))) {
        return 0;
    }
    PyObject *capsule = PyObject_GetAttr(object, attribute);
    if (!capsule) {
        PyErr_Format(PyExc_TypeError, "expected a weft.Array, not %R", Py_TYPE(object));
        return 0;
    }
    const weft_array *held = PyCapsule_GetPointer(capsule, view_name);
    if (held) {
        *array = *held;
    }
    Py_DECREF(capsule);
    return held != NULL;
}

static void destroy_view(PyObject *capsule) {
    PyMem_Free(PyCapsule_GetPointer(capsule, view_name));
}

WF_PY_FUNCTION(make_view) {
    PyObject *owner;
    unsigned long long offset, size;
    int type;
    if (!PyArg_ParseTuple(arguments, "OKKi", &owner, &offset, &size, &type)) {
        return NULL;
    }
    weft_buffer *buffer = PyCapsule_GetPointer(owner, buffer_name);
    weft_array *array = buffer ? PyMem_Malloc(sizeof *array) : NULL;
    if (!array) {
        return buffer ? PyErr_NoMemory() : NULL;
    }
    *array = weft_array_of(weft_slice(buffer, offset, size), (weft_type)type);
    PyObject *capsule = PyCapsule_New(array, view_name, destroy_view);
    if (!capsule) {
        PyMem_Free(array);
    }
    return capsule;
}

WF_PY_FUNCTION(create_buffer) {
    weft_queue *queue;
    Py_ssize_t size;
    int zeroed;
    if (!PyArg_ParseTuple(arguments, "O&np", wf_py_to_queue, &queue, &size, &zeroed)) {
        return NULL;
    }
    weft_buffer_options options = {.uninitialized = !zeroed};
    weft_buffer *buffer;
    weft_status status;
    WF_PY_CALL(status, weft_buffer_create(queue, (uint64_t)size, &options, &buffer));
    return status == WEFT_OK ? wf_py_own_buffer(buffer) : wf_py_result(status);
}

static PyObject *transfer(PyObject *arguments, bool to_host) {
    weft_queue *queue;
    weft_array array;
    Py_buffer host;
    if (!PyArg_ParseTuple(arguments, to_host ? "O&O&w*" : "O&O&y*", wf_py_to_queue, &queue,
                          wf_py_to_array, &array, &host)) {
        return NULL;
    }
    PyObject *result = NULL;
    if ((uint64_t)host.len != array.view.size) {
        PyErr_SetString(PyExc_ValueError, "the arrays differ in size");
    } else {
        weft_status status;
        WF_PY_CALL(status, to_host ? weft_read(queue, array.view, host.buf)
                                   : weft_write(queue, array.view, host.buf));
        result = wf_py_result(status);
    }
    PyBuffer_Release(&host);
    return result;
}

WF_PY_FUNCTION(read) {
    return transfer(arguments, true);
}

WF_PY_FUNCTION(write) {
    return transfer(arguments, false);
}

WF_PY_FUNCTION(copy) {
    weft_queue *queue;
    weft_array to, from;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", wf_py_to_queue, &queue, wf_py_to_array, &to,
                          wf_py_to_array, &from)) {
        return NULL;
    }
    WF_PY_RETURN(weft_copy(queue, to.view, from.view));
}

PyMethodDef wf_py_array_functions[] = {
    WF_PY_ENTRY(make_view), WF_PY_ENTRY(create_buffer), WF_PY_ENTRY(read),
    WF_PY_ENTRY(write),     WF_PY_ENTRY(copy),          {0},
};
