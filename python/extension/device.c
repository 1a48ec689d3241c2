/* Devices and queues. Python holds queues alone: the default one stands for its device. */
#include "python/extension/module.h"

#include <string.h>
#include <weft/interop.h>

enum { SIGNAL_CHECK_NS = 20000000 };

static const char queue_name[] = "weft_queue";

int wf_py_to_queue(PyObject *object, weft_queue **queue) {
    *queue = PyCapsule_GetPointer(object, queue_name);
    return *queue != NULL;
}

static void release_queue(weft_queue *queue) {
    weft_device *device = weft_queue_device(queue);
    PyThreadState *thread = PyEval_SaveThread();
    if (queue == weft_device_queue(device)) {
        weft_device_release(device);
    } else {
        weft_queue_release(queue);
    }
    PyEval_RestoreThread(thread);
    wf_py_return_tensors();
}

static void destroy_queue(PyObject *capsule) {
    release_queue(PyCapsule_GetPointer(capsule, queue_name));
}

static PyObject *own_queue(weft_queue *queue) {
    PyObject *capsule = PyCapsule_New(queue, queue_name, destroy_queue);
    if (!capsule) {
        release_queue(queue);
    }
    return capsule;
}

static PyObject *describe(const weft_device_info *info) {
    PyObject *features = PyList_New(0);
    for (weft_features bit = 1; features && bit; bit <<= 1) {
        const char *name = weft_feature_name(info->features & bit);
        if (name) {
            wf_py_append(&features, PyUnicode_FromString(name));
        }
    }
    const weft_limits *limits = &info->limits;
    return Py_BuildValue("sIsssNKNKIII", info->backend, info->index, info->name, info->driver,
                         info->architecture, PyBool_FromLong(info->type != WEFT_DEVICE_CPU),
                         (unsigned long long)info->memory_size, features,
                         (unsigned long long)limits->max_binding_size, limits->max_group_threads,
                         limits->max_shared_size, limits->subgroup_size);
}

WF_PY_FUNCTION(list_devices) {
    const char *selector;
    weft_device_list *list;
    weft_status status;
    if (!PyArg_ParseTuple(arguments, "z", &selector)) {
        return NULL;
    }
    WF_PY_CALL(status, weft_list_devices(selector, &list));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    PyObject *devices = PyList_New(0);
    for (size_t i = 0; devices && weft_device_list_get(list, i); i++) {
        wf_py_append(&devices, describe(weft_device_list_get(list, i)));
    }
    weft_device_list_release(list);
    return devices;
}

/* Python code may release Weft's objects, which the log callback must not do. So the messages wait
 * here until the dispatch has returned. */
static _Thread_local PyObject *messages;

static void keep_message(void *context, const char *kernel_label, const char *message) {
    (void)context, (void)kernel_label;
    size_t length = strlen(message);
    const char *ending = length && message[length - 1] == '\n' ? "" : "\n";
    PyGILState_STATE state = PyGILState_Ensure();
    messages = messages ? messages : PyByteArray_FromStringAndSize("", 0);
    Py_ssize_t end = messages ? PyByteArray_Size(messages) : 0;
    if (messages &&
        PyByteArray_Resize(messages, end + (Py_ssize_t)(length + strlen(ending))) == 0) {
        stpcpy(stpcpy(PyByteArray_AsString(messages) + end, message), ending);
    }
    PyGILState_Release(state);
}

bool wf_py_print_messages(void) {
    PyObject *bytes = messages;
    if (!bytes) {
        return true;
    }
    messages = NULL;
    PyObject *text = PyUnicode_FromEncodedObject(bytes, "utf-8", "replace");
    if (text) {
        PySys_FormatStdout("%U", text);
    }
    Py_XDECREF(text);
    Py_DECREF(bytes);
    return !PyErr_Occurred();
}

WF_PY_FUNCTION(open_device) {
    const char *selector;
    weft_device *device;
    weft_status status;
    if (!PyArg_ParseTuple(arguments, "z", &selector)) {
        return NULL;
    }
    WF_PY_CALL(status, weft_device_open(selector, &device));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    weft_device_set_log(device, keep_message, NULL);
    PyObject *queue = own_queue(weft_device_queue(device));
    return queue ? Py_BuildValue("NN", queue, describe(weft_device_get_info(device))) : NULL;
}

PyObject *wf_py_wait(weft_queue *queue) {
    weft_event *event;
    weft_status status;
    WF_PY_CALL(status, (status = weft_event_record(queue, NULL, &event))
                           ? status
                           : weft_event_wait(event, SIGNAL_CHECK_NS));
    while (status == WEFT_TIMEOUT && PyErr_CheckSignals() == 0) {
        WF_PY_CALL(status, weft_event_wait(event, SIGNAL_CHECK_NS));
    }
    PyObject *result = status == WEFT_TIMEOUT ? NULL : wf_py_result(status);
    weft_event_release(event);
    return result;
}

WF_PY_FUNCTION(wait) {
    weft_queue *queue;
    if (!PyArg_ParseTuple(arguments, "O&", wf_py_to_queue, &queue)) {
        return NULL;
    }
    PyObject *result = wf_py_wait(queue);
    wf_py_return_tensors();
    return result;
}

WF_PY_FUNCTION(wrap_stream) {
    weft_queue *queue;
    PyObject *number;
    if (!PyArg_ParseTuple(arguments, "O&O!", wf_py_to_queue, &queue, &PyLong_Type, &number)) {
        return NULL;
    }
    void *stream = PyLong_AsVoidPtr(number);
    if (PyErr_Occurred()) {
        return NULL;
    }
    weft_status status =
        weft_queue_wrap(weft_queue_device(queue), stream ? stream : WEFT_DEFAULT_STREAM, &queue);
    return status == WEFT_OK ? own_queue(queue) : wf_py_result(status);
}

WF_PY_FUNCTION(native_handles) {
    weft_queue *queue;
    if (!PyArg_ParseTuple(arguments, "O&", wf_py_to_queue, &queue)) {
        return NULL;
    }
    weft_native_device device = {0};
    void *stream;
    weft_status status = weft_device_native(weft_queue_device(queue), &device);
    status = status == WEFT_OK ? weft_queue_native(queue, &stream) : status;
    return status == WEFT_OK ? Py_BuildValue("IN", device.ordinal, PyLong_FromVoidPtr(stream))
                             : wf_py_result(status);
}

WF_PY_FUNCTION(native_barrier) {
    weft_queue *queue;
    weft_array array;
    if (!PyArg_ParseTuple(arguments, "O&O&", wf_py_to_queue, &queue, wf_py_to_array, &array)) {
        return NULL;
    }
    WF_PY_RETURN(weft_native_barrier(queue, &array.view, 1));
}

PyMethodDef wf_py_device_functions[] = {
    WF_PY_ENTRY(list_devices),
    WF_PY_ENTRY(open_device),
    WF_PY_ENTRY(wait),
    WF_PY_ENTRY(wrap_stream),
    WF_PY_ENTRY(native_handles),
    WF_PY_ENTRY(native_barrier),
    {0},
};
