#include "python/extension/module.h"

#include <string.h>

PyObject *wf_py_result(weft_status status) {
    if (status == WEFT_OK) {
        Py_RETURN_NONE;
    }
    PyObject *message = PyBytes_FromString(weft_last_error());
    PyObject *errors = message ? PyImport_ImportModule("weft.errors") : NULL;
    Py_XDECREF(errors ? PyObject_CallMethod(errors, "raise_for", "iO", status, message) : NULL);
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return NULL;
}

void wf_py_append(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item) < 0)) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

PyObject *wf_py_text(const char *text) {
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace")
                : Py_NewRef(Py_None);
}

int wf_py_to_bool(PyObject *object, bool *value) {
    int truth = PyObject_IsTrue(object);
    *value = truth > 0;
    return truth >= 0;
}

int wf_py_to_u64(PyObject *object, uint64_t *value) {
    PyObject *number = PyNumber_Index(object);
    *value = number ? PyLong_AsUnsignedLongLong(number) : UINT64_MAX;
    Py_XDECREF(number);
    return *value != UINT64_MAX || !PyErr_Occurred();
}

int wf_py_to_u32(PyObject *object, uint32_t *value) {
    uint64_t wide = 0;
    if (wf_py_to_u64(object, &wide) && wide > UINT32_MAX) {
        PyErr_Format(PyExc_OverflowError, "%R does not fit 32 bits", object);
    }
    *value = (uint32_t)wide;
    return wide <= UINT32_MAX;
}

static const char *type_name(int type) {
    return weft_type_name((weft_type)type);
}

static const char *format_name(int format) {
    return format ? weft_format_name((weft_format)format) : "";
}

static const char *weight_format_name(int format) {
    return weft_weight_format_name((weft_weight_format)format);
}

/* Adds the list of an enumeration's names. */
static bool add_names(PyObject *module, const char *title, const char *(*name_of)(int)) {
    PyObject *names = PyList_New(0);
    for (int value = 0; names && name_of(value); value++) {
        wf_py_append(&names, PyUnicode_FromString(name_of(value)));
    }
    bool added = names && PyModule_AddObjectRef(module, title, names) == 0;
    Py_XDECREF(names);
    return added;
}

PyMODINIT_FUNC PyInit__weft(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "weft._weft", .m_size = -1};
    PyMethodDef *tables[] = {
        wf_py_device_functions, wf_py_queue_functions,     wf_py_array_functions,
        wf_py_image_functions,  wf_py_kernel_functions,    wf_py_dispatch_functions,
        wf_py_graph_functions,  wf_py_tune_functions,      wf_py_ops_functions,
        wf_py_layer_functions,  wf_py_transform_functions, wf_py_dlpack_functions};
    PyObject *module = PyModule_Create(&definition);
    bool failed = !module || !add_names(module, "TYPES", type_name) ||
                  !add_names(module, "FORMATS", format_name) ||
                  !add_names(module, "WEIGHT_FORMATS", weight_format_name) ||
                  PyModule_AddStringConstant(module, "VERSION", weft_version()) < 0;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0] && !failed; i++) {
        failed = PyModule_AddFunctions(module, tables[i]) < 0;
    }
    if (failed) {
        Py_CLEAR(module);
    }
    return module;
}
