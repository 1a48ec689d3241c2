/* Listing and opening devices, and their memory. */
#include "python/extension/module.h"

#include <string.h>
#include <weft/tile.h>

static PyObject *describe(const weft_device_info *info) {
    PyObject *features = PyList_New(0);
    for (weft_features bit = 1; features && bit; bit <<= 1) {
        const char *name = weft_feature_name(info->features & bit);
        if (name) {
            wf_py_append(&features, PyUnicode_FromString(name));
        }
    }
    const weft_limits *limits = &info->limits;
    return Py_BuildValue("sIsssNKNKIIIIK(III)(III)", info->backend, info->index, info->name,
                         info->driver, info->architecture,
                         PyBool_FromLong(info->type != WEFT_DEVICE_CPU),
                         (unsigned long long)info->memory_size, features,
                         (unsigned long long)limits->max_binding_size, limits->max_group_threads,
                         limits->max_shared_size, limits->subgroup_size, info->compute_units,
                         (unsigned long long)limits->max_buffer_size, limits->max_group_size[0],
                         limits->max_group_size[1], limits->max_group_size[2],
                         limits->max_groups[0], limits->max_groups[1], limits->max_groups[2]);
}

WF_PY_FUNCTION(list_devices) {
    const char *selector;
    weft_device_list *list;
    weft_status status;
    WF_PY_PARSE("z", &selector);
    WF_PY_CALL(status, weft_list_devices(selector, &list));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    PyObject *devices = PyList_New(0);
    for (size_t i = 0; devices && weft_device_list_get(list, i); i++) {
        wf_py_append(&devices, describe(weft_device_list_get(list, i)));
    }
    PyObject *absent = devices ? PyList_New(0) : NULL;
    for (size_t i = 0; absent && weft_device_list_absent(list, i); i++) {
        const weft_absent_backend *each = weft_device_list_absent(list, i);
        wf_py_append(&absent, Py_BuildValue("sN", each->backend, wf_py_text(each->reason)));
    }
    weft_device_list_release(list);
    return Py_BuildValue("NN", devices, absent);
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
    WF_PY_PARSE("z", &selector);
    WF_PY_CALL(status, weft_device_open(selector, &device));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    weft_device_set_log(device, keep_message, NULL);
    PyObject *queue = wf_py_own_queue(weft_device_queue(device));
    return queue ? Py_BuildValue("NN", queue, describe(weft_device_get_info(device))) : NULL;
}

WF_PY_FUNCTION(memory_usage) {
    weft_queue *queue;
    weft_memory_usage usage;
    WF_PY_PARSE("O&", QUEUE(queue));
    WF_PY_RETURN_VALUE(weft_device_memory(weft_queue_device(queue), &usage),
                       Py_BuildValue("KKK", usage.used, usage.pooled, usage.available));
}

WF_PY_FUNCTION(trim) {
    weft_queue *queue;
    weft_status status;
    WF_PY_PARSE("O&", QUEUE(queue));
    WF_PY_CALL(status, weft_device_trim(weft_queue_device(queue)));
    PyObject *result = wf_py_result(status);
    wf_py_return_tensors();
    return result;
}

WF_PY_FUNCTION(matrix_shapes) {
    weft_queue *queue;
    const weft_matrix_shape *shapes;
    WF_PY_PARSE("O&", QUEUE(queue));
    size_t count = weft_device_matrix_shapes(weft_queue_device(queue), &shapes);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        wf_py_append(&list,
                     Py_BuildValue("IIIssN", shapes[i].m, shapes[i].n, shapes[i].k,
                                   weft_type_name(shapes[i].factor), weft_type_name(shapes[i].sum),
                                   PyBool_FromLong(shapes[i].accelerated)));
    }
    return list;
}

WF_PY_FUNCTION(choose_tile) {
    weft_queue *queue;
    weft_type type;
    weft_tile t;
    WF_PY_PARSE("O&i", QUEUE(queue), &type);
    WF_PY_RETURN_VALUE(weft_tile_choose(weft_queue_device(queue), type, &t),
                       Py_BuildValue("iIIIIIII", t.body, t.m, t.n, t.k, t.stages, t.lanes,
                                     t.warps_down, t.warps_across));
}

PyMethodDef wf_py_device_functions[] = {
    WF_PY_ENTRY(list_devices),
    WF_PY_ENTRY(open_device),
    WF_PY_ENTRY(memory_usage),
    WF_PY_ENTRY(trim),
    WF_PY_ENTRY(matrix_shapes),
    WF_PY_ENTRY(choose_tile),
    {0},
};
