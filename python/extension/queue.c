/* Queues and events. Python holds no devices: the default queue stands for its device. */
#include "python/extension/module.h"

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

PyObject *wf_py_own_queue(weft_queue *queue) {
    PyObject *capsule = PyCapsule_New(queue, queue_name, destroy_queue);
    if (!capsule) {
        release_queue(queue);
    }
    return capsule;
}

WF_PY_FUNCTION(create_queue) {
    weft_queue *queue;
    WF_PY_PARSE("O&", QUEUE(queue));
    WF_PY_RETURN_VALUE(weft_queue_create(weft_queue_device(queue), &queue), wf_py_own_queue(queue));
}

WF_PY_FUNCTION(label_queue) {
    weft_queue *queue;
    const char *label;
    WF_PY_PARSE("O&z", QUEUE(queue), &label);
    return wf_py_result(weft_queue_set_label(queue, label));
}

/* ---- Waits and events ---- */

static const char event_name[] = "weft_event";

/* Waits in steps, between which Python's signal handlers run. If one raises, this times out. */
static weft_status wait_for(weft_event *event, uint64_t timeout_ns) {
    weft_status status;
    do {
        uint64_t step = timeout_ns < SIGNAL_CHECK_NS ? timeout_ns : SIGNAL_CHECK_NS;
        timeout_ns -= step;
        WF_PY_CALL(status, weft_event_wait(event, step));
    } while (status == WEFT_TIMEOUT && timeout_ns && PyErr_CheckSignals() == 0);
    return status;
}

PyObject *wf_py_wait(weft_queue *queue) {
    weft_event *event;
    weft_status status;
    WF_PY_CALL(status, weft_event_record(queue, NULL, &event));
    status = status == WEFT_OK ? wait_for(event, WEFT_FOREVER) : status;
    PyObject *result = status == WEFT_TIMEOUT ? NULL : wf_py_result(status);
    weft_event_release(event);
    return result;
}

WF_PY_FUNCTION(wait) {
    weft_queue *queue;
    WF_PY_PARSE("O&", QUEUE(queue));
    PyObject *result = wf_py_wait(queue);
    wf_py_return_tensors();
    return result;
}

static int to_event(PyObject *object, weft_event **event) {
    *event = PyCapsule_GetPointer(object, event_name);
    return *event != NULL;
}

static void destroy_event(PyObject *capsule) {
    weft_event_release(PyCapsule_GetPointer(capsule, event_name));
}

static PyObject *own_event(weft_event *event) {
    PyObject *capsule = PyCapsule_New(event, event_name, destroy_event);
    if (!capsule) {
        weft_event_release(event);
    }
    return capsule;
}

WF_PY_FUNCTION(record_event) {
    weft_queue *queue;
    weft_event_options options = {0};
    weft_event *event;
    WF_PY_PARSE("O&O&", QUEUE(queue), BOOL(options.timed));
    WF_PY_RETURN_VALUE(weft_event_record(queue, &options, &event), own_event(event));
}

WF_PY_FUNCTION(wait_event) {
    weft_event *event;
    uint64_t timeout_ns;
    WF_PY_PARSE("O&O&", to_event, &event, U64(timeout_ns));
    weft_status status = wait_for(event, timeout_ns);
    if (status != WEFT_OK && status != WEFT_TIMEOUT) {
        return wf_py_result(status);
    }
    return PyErr_Occurred() ? NULL : PyBool_FromLong(status == WEFT_OK);
}

WF_PY_FUNCTION(follow_event) {
    weft_queue *queue;
    weft_event *event;
    WF_PY_PARSE("O&O&", QUEUE(queue), to_event, &event);
    WF_PY_RETURN(weft_queue_wait_event(queue, event));
}

WF_PY_FUNCTION(elapsed) {
    weft_event *start, *end;
    double seconds;
    WF_PY_PARSE("O&O&", to_event, &start, to_event, &end);
    WF_PY_RETURN_VALUE(weft_event_elapsed(start, end, &seconds), PyFloat_FromDouble(seconds));
}

/* ---- Streams of CUDA and HIP ---- */

WF_PY_FUNCTION(wrap_stream) {
    weft_queue *queue;
    PyObject *number;
    WF_PY_PARSE("O&O!", QUEUE(queue), &PyLong_Type, &number);
    void *stream = PyLong_AsVoidPtr(number);
    if (PyErr_Occurred()) {
        return NULL;
    }
    WF_PY_RETURN_VALUE(weft_queue_wrap(weft_queue_device(queue), stream, &queue),
                       wf_py_own_queue(queue));
}

WF_PY_FUNCTION(native_handles) {
    weft_queue *queue;
    WF_PY_PARSE("O&", QUEUE(queue));
    weft_native_device device = {0};
    void *stream;
    weft_status status = weft_device_native(weft_queue_device(queue), &device);
    status = status == WEFT_OK ? weft_queue_native(queue, &stream) : status;
    return status == WEFT_OK ? Py_BuildValue("IN", device.ordinal, PyLong_FromVoidPtr(stream))
                             : wf_py_result(status);
}

WF_PY_FUNCTION(native_barrier) {
    weft_queue *queue;
    weft_view view;
    WF_PY_PARSE("O&O&", QUEUE(queue), BYTES(view));
    WF_PY_RETURN(weft_native_barrier(queue, &view, 1));
}

PyMethodDef wf_py_queue_functions[] = {
    WF_PY_ENTRY(create_queue),
    WF_PY_ENTRY(label_queue),
    WF_PY_ENTRY(wait),
    WF_PY_ENTRY(record_event),
    WF_PY_ENTRY(wait_event),
    WF_PY_ENTRY(follow_event),
    WF_PY_ENTRY(elapsed),
    WF_PY_ENTRY(wrap_stream),
    WF_PY_ENTRY(native_handles),
    WF_PY_ENTRY(native_barrier),
    {0},
};
