/* Buffers, and the typed views of them that a weft.Array holds. */
#include "python/extension/module.h"

enum { MAX_SMALL_READ = 1 << 20 };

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

const wf_py_view *wf_py_view_of(PyObject *object) {
    static PyObject *attribute;
    if (!attribute && !(attribute = PyUnicode_InternFromString("_weft_view"))) {
        return NULL;
    }
    PyObject *capsule = PyObject_GetAttr(object, attribute);
    if (!capsule) {
        PyErr_Format(PyExc_TypeError, "expected a weft.Array, not %R", Py_TYPE(object));
        return NULL;
    }
    const wf_py_view *view = PyCapsule_GetPointer(capsule, view_name);
    Py_DECREF(capsule);
    return view;
}

int wf_py_to_array(PyObject *object, weft_array *array) {
    const wf_py_view *view = wf_py_view_of(object);
    if (view) {
        *array = view->array;
    }
    return view != NULL;
}

static void destroy_view(PyObject *capsule) {
    PyMem_Free(PyCapsule_GetPointer(capsule, view_name));
}

WF_PY_FUNCTION(make_view) {
    PyObject *owner;
    unsigned long long offset, size, row_size;
    int type, scalar_type;
    if (!PyArg_ParseTuple(arguments, "OKKiiK", &owner, &offset, &size, &type, &scalar_type,
                          &row_size)) {
        return NULL;
    }
    weft_buffer *buffer = PyCapsule_GetPointer(owner, buffer_name);
    wf_py_view *view = buffer ? PyMem_Malloc(sizeof *view) : NULL;
    if (!view) {
        return buffer ? PyErr_NoMemory() : NULL;
    }
    *view = (wf_py_view){weft_array_of(weft_slice(buffer, offset, size), (weft_type)type),
                         scalar_type, row_size};
    PyObject *capsule = PyCapsule_New(view, view_name, destroy_view);
    if (!capsule) {
        PyMem_Free(view);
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

static PyObject *write_from(weft_queue *queue, weft_view to, const void *data) {
    WF_PY_RETURN(weft_write(queue, to, data));
}

/* weft_read() cannot be interrupted, so the wait for earlier work comes first. */
static PyObject *read_large(weft_queue *queue, weft_view from, void *data) {
    PyObject *waited = wf_py_wait(queue);
    if (!waited) {
        return NULL;
    }
    Py_DECREF(waited);
    WF_PY_RETURN(weft_read(queue, from, data));
}

/* A second wait would double the time of a small read. The copy goes to a buffer rather than to
 * `data`, since only a buffer may be released while the copy is in flight. */
static PyObject *read_small(weft_queue *queue, weft_view from, void *data) {
    weft_buffer_options options = {.memory = WEFT_MEMORY_HOST, .uninitialized = true};
    weft_buffer *staging = NULL;
    weft_status status;
    WF_PY_CALL(status, (status = weft_buffer_create(queue, from.size, &options, &staging))
                           ? status
                           : weft_copy(queue, weft_whole(staging), from));
    PyObject *result = status == WEFT_OK ? wf_py_wait(queue) : wf_py_result(status);
    if (result) {
        Py_DECREF(result);
        result = wf_py_result(weft_read(queue, weft_whole(staging), data));
    }
    weft_buffer_release(staging);
    return result;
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
    } else if (to_host) {
        result = (host.len > MAX_SMALL_READ ? read_large : read_small)(queue, array.view, host.buf);
    } else {
        result = write_from(queue, array.view, host.buf);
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
