/* Graphs, and compiling ahead. */
#include "python/extension/module.h"

static const char graph_name[] = "weft_graph";

static int to_graph(PyObject *object, weft_graph **graph) {
    *graph = PyCapsule_GetPointer(object, graph_name);
    return *graph != NULL;
}

static void destroy_graph(PyObject *capsule) {
    weft_graph_release(PyCapsule_GetPointer(capsule, graph_name));
    wf_py_return_tensors();
}

static PyObject *own_graph(weft_graph *graph) {
    PyObject *capsule = PyCapsule_New(graph, graph_name, destroy_graph);
    if (!capsule) {
        weft_graph_release(graph);
    }
    return capsule;
}

WF_PY_FUNCTION(begin_graph) {
    weft_queue *queue;
    WF_PY_PARSE("O&", QUEUE(queue));
    return wf_py_result(weft_graph_begin(queue));
}

WF_PY_FUNCTION(end_graph) {
    weft_queue *queue;
    weft_graph *graph;
    WF_PY_PARSE("O&", QUEUE(queue));
    WF_PY_RETURN_VALUE(weft_graph_end(queue, &graph), own_graph(graph));
}

WF_PY_FUNCTION(last_call) {
    weft_queue *queue;
    weft_call call;
    WF_PY_PARSE("O&", QUEUE(queue));
    WF_PY_RETURN_VALUE(weft_graph_last_call(queue, &call),
                       Py_BuildValue("nn", (Py_ssize_t)call.first, (Py_ssize_t)call.count));
}

WF_PY_FUNCTION(replay) {
    weft_queue *queue;
    weft_graph *graph;
    weft_status status;
    WF_PY_PARSE("O&O&", QUEUE(queue), to_graph, &graph);
    WF_PY_CALL(status, weft_graph_replay(queue, graph));
    return wf_py_print_messages() ? wf_py_result(status) : NULL;
}

WF_PY_FUNCTION(set_buffer) {
    weft_graph *graph;
    weft_buffer *recorded, *replacement;
    WF_PY_PARSE("O&O&O&", to_graph, &graph, wf_py_to_buffer, &recorded, wf_py_to_buffer,
                &replacement);
    WF_PY_RETURN(weft_graph_set_buffer(graph, recorded, replacement));
}

WF_PY_FUNCTION(set_push) {
    weft_graph *graph;
    weft_call call;
    const char *push;
    Py_ssize_t size;
    WF_PY_PARSE("O&(nn)y#", to_graph, &graph, &call.first, &call.count, &push, &size);
    WF_PY_RETURN(weft_graph_set_call_push(graph, call, push, (size_t)size));
}

WF_PY_FUNCTION(set_offset) {
    weft_graph *graph;
    weft_call call;
    weft_view recorded;
    uint64_t offset;
    WF_PY_PARSE("O&(nn)O&O&", to_graph, &graph, &call.first, &call.count, BYTES(recorded),
                U64(offset));
    WF_PY_RETURN(weft_graph_set_offset(graph, call, recorded, offset));
}

WF_PY_FUNCTION(label_graph) {
    weft_graph *graph;
    const char *label;
    WF_PY_PARSE("O&z", to_graph, &graph, &label);
    return wf_py_result(weft_graph_set_label(graph, label));
}

/* An exception stays set on this thread, and its status ends weft_prepare(). */
static weft_status run_workload(weft_queue *queue, uint64_t size, void *function) {
    (void)queue;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyErr_Occurred() ? NULL : PyObject_CallFunction(function, "K", size);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return result ? WEFT_OK : WEFT_ERROR_INVALID;
}

WF_PY_FUNCTION(prepare) {
    weft_queue *queue;
    PyObject *function;
    uint64_t first, last;
    weft_status status;
    WF_PY_PARSE("O&OO&O&", QUEUE(queue), &function, U64(first), U64(last));
    WF_PY_CALL(status, weft_prepare(queue, run_workload, function, first, last));
    return PyErr_Occurred() ? NULL : wf_py_result(status);
}

PyMethodDef wf_py_graph_functions[] = {
    WF_PY_ENTRY(begin_graph), WF_PY_ENTRY(end_graph),
    WF_PY_ENTRY(last_call),   WF_PY_ENTRY(replay),
    WF_PY_ENTRY(set_buffer),  WF_PY_ENTRY(set_push),
    WF_PY_ENTRY(set_offset),  WF_PY_ENTRY(label_graph),
    WF_PY_ENTRY(prepare),     {0},
};
