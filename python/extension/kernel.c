/* Kernels: creation, reflection and offline compilation. */
#include "python/extension/module.h"

static const char kernel_name[] = "weft_kernel";

static void destroy_kernel(PyObject *capsule) {
    weft_kernel_release(PyCapsule_GetPointer(capsule, kernel_name));
}

int wf_py_to_kernel(PyObject *object, weft_kernel **kernel) {
    *kernel = PyCapsule_GetPointer(object, kernel_name);
    return *kernel != NULL;
}

static PyObject *describe_resource(const weft_resource_info *resource) {
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < resource->name_count; i++) {
        wf_py_append(&names, wf_py_text(resource->names[i]));
    }
    return Py_BuildValue("NIIIIIIIINNi", names, resource->set, resource->binding, resource->count,
                         resource->alignment, resource->scalar_types, resource->element_stride,
                         resource->element_size, resource->value_size,
                         PyBool_FromLong(resource->used),
                         PyBool_FromLong(resource->access & WEFT_ACCESS_WRITE), resource->type);
}

static PyObject *describe_members(const weft_push_member_info *members, size_t count) {
    PyObject *list = PyList_New(0);
    for (const weft_push_member_info *each = members; list && each < members + count; each++) {
        wf_py_append(&list, Py_BuildValue("NsIIIII", wf_py_text(each->name),
                                          weft_type_name(each->type), each->offset, each->count,
                                          each->stride, each->set, each->binding));
    }
    return list;
}

static PyObject *describe(PyObject *capsule, const weft_kernel_info *info) {
    PyObject *resources = PyList_New(0), *constants = PyList_New(0);
    for (size_t i = 0; resources && i < info->resource_count; i++) {
        wf_py_append(&resources, describe_resource(&info->resources[i]));
    }
    for (size_t i = 0; constants && i < info->constant_count; i++) {
        const weft_constant_info *each = &info->constants[i];
        wf_py_append(&constants, Py_BuildValue("NI", wf_py_text(each->name), each->value.id));
    }
    return Py_BuildValue("NN(III)NNNNy#", capsule, wf_py_text(info->label), info->group_size[0],
                         info->group_size[1], info->group_size[2], resources,
                         describe_members(info->push_members, info->push_member_count),
                         describe_members(info->uniform_members, info->uniform_member_count),
                         constants, (const char *)info->push_defaults, (Py_ssize_t)info->push_size);
}

/* Points at the items of a tuple of bytes. Give `*texts` to PyMem_Free(). */
static bool to_texts(PyObject *tuple, const char *const **texts, size_t *count) {
    *count = (size_t)PyTuple_Size(tuple);
    const char **items = PyMem_Calloc(*count, sizeof *items);
    *texts = items;
    for (size_t i = 0; items && i < *count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "y", &items[i])) {
            return false;
        }
    }
    return items || PyErr_NoMemory();
}

static bool to_constants(PyObject *tuple, weft_kernel_options *options) {
    options->constant_count = (size_t)PyTuple_Size(tuple);
    weft_constant *items = PyMem_Calloc(options->constant_count, sizeof *items);
    options->constants = items;
    for (size_t i = 0; items && i < options->constant_count; i++) {
        unsigned long long bits;
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "(IKd)", &items[i].id, &bits,
                         &items[i].real)) {
            return false;
        }
        items[i].integer = (int64_t)bits;
    }
    return items || PyErr_NoMemory();
}

static bool to_headers(PyObject *tuple, weft_kernel_options *options) {
    options->header_count = (size_t)PyTuple_Size(tuple);
    weft_source *items = PyMem_Calloc(options->header_count, sizeof *items);
    options->headers = items;
    for (size_t i = 0; items && i < options->header_count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "(ss)", &items[i].path,
                         &items[i].code)) {
            return false;
        }
    }
    return items || PyErr_NoMemory();
}

bool wf_py_take_options(PyObject *tuple, weft_kernel_options *options) {
    PyObject *defines, *folders, *headers, *constants;
    Py_ssize_t size = 0, sizes_size = 0;
    *options = (weft_kernel_options){0};
    bool parsed = PyArg_ParseTuple(
        tuple, "yz#zizO!O!O!O!(O&O&O&)O&y#O&O&O&O&O&O&", &options->source.path,
        &options->source.code, &size, &options->source.entry, &options->source.language,
        &options->label, &PyTuple_Type, &defines, &PyTuple_Type, &folders, &PyTuple_Type, &headers,
        &PyTuple_Type, &constants, U32(options->group_size[0]), U32(options->group_size[1]),
        U32(options->group_size[2]), U32(options->dynamic_shared_size), &options->local_sizes,
        &sizes_size, U32(options->subgroup_size), U32(options->unsized_array_length),
        BOOL(options->unchecked), BOOL(options->report_bounds), BOOL(options->strict_math),
        BOOL(options->portable));
    options->source.size = (size_t)size;
    options->local_size_count = (size_t)sizes_size / sizeof *options->local_sizes;
    return parsed && to_texts(defines, &options->defines, &options->define_count) &&
           to_texts(folders, &options->include_dirs, &options->include_dir_count) &&
           to_headers(headers, options) && to_constants(constants, options);
}

void wf_py_free_options(weft_kernel_options *options) {
    PyMem_Free((void *)options->defines);
    PyMem_Free((void *)options->include_dirs);
    PyMem_Free((void *)options->headers);
    PyMem_Free((void *)options->constants);
}

/* Describes source with no device, and gives None for its handle. */
static PyObject *reflect(const weft_kernel_options *options) {
    weft_reflection *reflection;
    weft_status status;
    WF_PY_CALL(status, weft_reflect(options, &reflection));
    PyObject *result =
        status == WEFT_OK ? describe(Py_NewRef(Py_None), reflection->info) : wf_py_result(status);
    weft_reflection_release(reflection);
    return result;
}

static PyObject *create(weft_queue *queue, const weft_kernel_options *options) {
    weft_kernel *kernel;
    weft_status status;
    WF_PY_CALL(status, weft_kernel_create(weft_queue_device(queue), options, &kernel));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    const char *warnings = weft_last_warnings();
    bool raised = *warnings && PyErr_WarnFormat(PyExc_UserWarning, 2, "%s", warnings) != 0;
    PyObject *capsule = raised ? NULL : PyCapsule_New(kernel, kernel_name, destroy_kernel);
    if (!capsule) {
        weft_kernel_release(kernel);
        return NULL;
    }
    return describe(capsule, weft_kernel_get_info(kernel));
}

static PyObject *compile(const weft_kernel_options *options, const char *target,
                         const char *architecture) {
    void *code;
    size_t size;
    weft_status status;
    WF_PY_CALL(status, weft_compile(options, target, architecture, &code, &size));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    PyObject *bytes = PyBytes_FromStringAndSize(code, (Py_ssize_t)size);
    weft_free(code);
    return bytes;
}

WF_PY_FUNCTION(create_kernel) {
    weft_queue *queue;
    PyObject *tuple;
    weft_kernel_options options;
    WF_PY_PARSE("O&O!", QUEUE(queue), &PyTuple_Type, &tuple);
    PyObject *result = wf_py_take_options(tuple, &options) ? create(queue, &options) : NULL;
    wf_py_free_options(&options);
    return result;
}

WF_PY_FUNCTION(reflect) {
    PyObject *tuple;
    weft_kernel_options options;
    WF_PY_PARSE("O!", &PyTuple_Type, &tuple);
    PyObject *result = wf_py_take_options(tuple, &options) ? reflect(&options) : NULL;
    wf_py_free_options(&options);
    return result;
}

WF_PY_FUNCTION(compile) {
    PyObject *tuple;
    const char *target, *architecture;
    weft_kernel_options options;
    WF_PY_PARSE("O!sz", &PyTuple_Type, &tuple, &target, &architecture);
    PyObject *result =
        wf_py_take_options(tuple, &options) ? compile(&options, target, architecture) : NULL;
    wf_py_free_options(&options);
    return result;
}

PyMethodDef wf_py_kernel_functions[] = {
    WF_PY_ENTRY(create_kernel),
    WF_PY_ENTRY(reflect),
    WF_PY_ENTRY(compile),
    {0},
};
