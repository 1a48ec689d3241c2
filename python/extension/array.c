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

int wf_py_to_buffer(PyObject *object, weft_buffer **buffer) {
    *buffer = PyCapsule_GetPointer(object, buffer_name);
    return *buffer != NULL;
}

int wf_py_to_tensor(PyObject *object, weft_tensor *tensor) {
    const wf_py_view *view = object == Py_None ? NULL : wf_py_view_of(object);
    *tensor = view ? view->tensor : (weft_tensor){0};
    return view || object == Py_None;
}

int wf_py_to_bytes(PyObject *object, weft_view *bytes) {
    const wf_py_view *view = wf_py_view_of(object);
    if (view && !view->bytes.buffer) {
        PyErr_Format(PyExc_TypeError, "%R is not contiguous; use its copy()", object);
        return 0;
    }
    *bytes = view ? view->bytes : (weft_view){0};
    return view != NULL;
}

static void destroy_view(PyObject *capsule) {
    PyMem_Free(PyCapsule_GetPointer(capsule, view_name));
}

/* `strides` is None for C order. Gives the number of elements. */
static uint64_t take_layout(PyObject *shape, PyObject *strides, weft_tensor *tensor) {
    Py_ssize_t rank = PyTuple_Size(shape);
    uint64_t count = 1;
    for (Py_ssize_t axis = rank; axis-- > 0;) {
        uint64_t extent = PyLong_AsUnsignedLongLong(PyTuple_GetItem(shape, axis));
        if (rank <= WEFT_MAX_AXES) {
            tensor->shape[axis] = extent;
            tensor->strides[axis] = strides == Py_None
                                        ? (int64_t)count
                                        : PyLong_AsLongLong(PyTuple_GetItem(strides, axis));
        }
        count *= extent;
    }
    tensor->rank = rank <= WEFT_MAX_AXES ? (uint32_t)rank : 0;
    tensor->fault = rank <= WEFT_MAX_AXES ? NULL : "it has more than 8 axes";
    return count;
}

WF_PY_FUNCTION(make_view) {
    PyObject *shape, *strides, *length;
    wf_py_view made = {0};
    weft_tensor *tensor = &made.tensor;
    unsigned long long item_size;
    int type;
    WF_PY_PARSE("O&K(iiK)O!OO", wf_py_to_buffer, &tensor->buffer, &tensor->offset, &type,
                &made.scalar_type, &item_size, &PyTuple_Type, &shape, &strides, &length);
    uint64_t count = take_layout(shape, strides, tensor);
    if (PyErr_Occurred() || (length != Py_None && !wf_py_to_bytes(length, &tensor->length))) {
        return NULL;
    }
    tensor->type = type < 0 ? WEFT_TYPE_U8 : (weft_type)type;
    tensor->fault =
        type < 0 ? "its elements are no numbers of a type that Weft has" : tensor->fault;
    made.bytes =
        weft_slice(strides == Py_None ? tensor->buffer : NULL, tensor->offset, count * item_size);
    made.row_size = item_size * (tensor->rank && type >= 0 ? tensor->shape[tensor->rank - 1] : 1);
    wf_py_view *view = PyMem_Malloc(sizeof *view);
    if (!view) {
        return PyErr_NoMemory();
    }
    *view = made;
    PyObject *capsule = PyCapsule_New(view, view_name, destroy_view);
    if (!capsule) {
        PyMem_Free(view);
    }
    return capsule;
}

/* Gives the strides of the same elements in another shape, or None if that needs a copy. */
WF_PY_FUNCTION(reshaped_strides) {
    weft_tensor tensor, wanted = {0};
    PyObject *shape;
    WF_PY_PARSE("O&O!", TENSOR(tensor), &PyTuple_Type, &shape);
    take_layout(shape, Py_None, &wanted);
    tensor = weft_tensor_reshape(tensor, wanted.rank, wanted.shape);
    if (PyErr_Occurred() || tensor.fault || wanted.fault) {
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    PyObject *strides = PyList_New(0);
    for (uint32_t axis = 0; strides && axis < tensor.rank; axis++) {
        wf_py_append(&strides, PyLong_FromLongLong(tensor.strides[axis]));
    }
    return strides;
}

WF_PY_FUNCTION(create_buffer) {
    weft_queue *queue;
    uint64_t size;
    weft_buffer_options options = {0};
    weft_buffer *buffer;
    WF_PY_PARSE("O&O&O&i", QUEUE(queue), U64(size), BOOL(options.uninitialized), &options.memory);
    /* Some devices reach small elements only through whole words. */
    size += size < INT64_MAX ? -size % sizeof(uint32_t) : 0;
    WF_PY_RETURN_VALUE(weft_buffer_create(queue, size, &options, &buffer),
                       wf_py_own_buffer(buffer));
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
    weft_view view;
    Py_buffer host;
    WF_PY_PARSE(to_host ? "O&O&w*" : "O&O&y*", QUEUE(queue), BYTES(view), &host);
    PyObject *result = NULL;
    if ((uint64_t)host.len != view.size) {
        PyErr_SetString(PyExc_ValueError, "the arrays differ in size");
    } else if (to_host) {
        result = (host.len > MAX_SMALL_READ ? read_large : read_small)(queue, view, host.buf);
    } else {
        result = write_from(queue, view, host.buf);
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
    weft_view to, from;
    WF_PY_PARSE("O&O&O&", QUEUE(queue), BYTES(to), BYTES(from));
    WF_PY_RETURN(weft_copy(queue, to, from));
}

WF_PY_FUNCTION(fill) {
    weft_queue *queue;
    weft_view to;
    uint32_t pattern;
    WF_PY_PARSE("O&O&O&", QUEUE(queue), BYTES(to), U32(pattern));
    WF_PY_RETURN(weft_fill(queue, to, pattern));
}

WF_PY_FUNCTION(map_buffer) {
    weft_buffer *buffer;
    void *data;
    WF_PY_PARSE("O&", wf_py_to_buffer, &buffer);
    WF_PY_RETURN_VALUE(weft_buffer_map(buffer, &data), PyLong_FromVoidPtr(data));
}

WF_PY_FUNCTION(buffer_address) {
    weft_buffer *buffer;
    uint64_t address;
    WF_PY_PARSE("O&", wf_py_to_buffer, &buffer);
    WF_PY_RETURN_VALUE(weft_buffer_address(buffer, &address), PyLong_FromUnsignedLongLong(address));
}

/* Labels are set under Python's lock, which keeps two threads from setting one at once. */
WF_PY_FUNCTION(label_buffer) {
    weft_buffer *buffer;
    const char *label;
    WF_PY_PARSE("O&z", wf_py_to_buffer, &buffer, &label);
    return wf_py_result(weft_buffer_set_label(buffer, label));
}

PyMethodDef wf_py_array_functions[] = {
    WF_PY_ENTRY(make_view),
    WF_PY_ENTRY(reshaped_strides),
    WF_PY_ENTRY(create_buffer),
    WF_PY_ENTRY(read),
    WF_PY_ENTRY(write),
    WF_PY_ENTRY(copy),
    WF_PY_ENTRY(fill),
    WF_PY_ENTRY(map_buffer),
    WF_PY_ENTRY(buffer_address),
    WF_PY_ENTRY(label_buffer),
    {0},
};
