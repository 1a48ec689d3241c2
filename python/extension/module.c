#include "python/extension/module.h"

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

static PyObject *type_names(void) {
    PyObject *names = PyList_New(0);
    for (int type = 0; names && weft_type_name((weft_type)type); type++) {
        wf_py_append(&names, PyUnicode_FromString(weft_type_name((weft_type)type)));
    }
    return names;
}

PyMODINIT_FUNC PyInit__weft(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "weft._weft", .m_size = -1};
    PyMethodDef *tables[] = {wf_py_device_functions, wf_py_array_functions, wf_py_kernel_functions,
                             wf_py_ops_functions, wf_py_dlpack_functions};
    PyObject *module = PyModule_Create(&definition);
    PyObject *types = module ? type_names() : NULL;
    bool failed = !types || PyModule_AddObjectRef(module, "TYPES", types) < 0 ||
                  PyModule_AddStringConstant(module, "VERSION", weft_version()) < 0;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0] && !failed; i++) {
        failed = PyModule_AddFunctions(module, tables[i]) < 0;
    }
    Py_XDECREF(types);
    if (failed) {
        Py_CLEAR(module);
    }
    return module;
}
