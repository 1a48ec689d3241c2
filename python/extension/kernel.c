/* Kernels: creation, reflection and dispatch. */
#include "python/extension/module.h"

#include <string.h>

static const char kernel_name[] = "weft_kernel";

static void destroy_kernel(PyObject *capsule) {
    weft_kernel_release(PyCapsule_GetPointer(capsule, kernel_name));
}

/* Text from a module may be no UTF-8. */
static PyObject *to_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *describe_resource(const weft_resource_info *resource) {
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < resource->name_count; i++) {
        wf_py_append(&names, to_text(resource->names[i]));
    }
    return Py_BuildValue("NIIIIIIIINNN", names, resource->set, resource->binding, resource->count,
                         resource->alignment, resource->scalar_types, resource->element_stride,
                         resource->element_size, resource->value_size,
                         PyBool_FromLong(resource->used),
                         PyBool_FromLong(resource->access & WEFT_ACCESS_WRITE),
                         PyBool_FromLong(resource->type == WEFT_RESOURCE_VALUE));
}

static PyObject *describe(PyObject *capsule, const weft_kernel_info *info) {
    PyObject *resources = PyList_New(0);
    for (size_t i = 0; resources && i < info->resource_count; i++) {
        wf_py_append(&resources, describe_resource(&info->resources[i]));
    }
    PyObject *members = resources ? PyList_New(0) : NULL;
    for (size_t i = 0; members && i < info->push_member_count; i++) {
        const weft_push_member_info *member = &info->push_members[i];
        wf_py_append(&members,
                     Py_BuildValue("NsIII", to_text(member->name), weft_type_name(member->type),
                                   member->offset, member->count, member->stride));
    }
    return Py_BuildValue("NN(III)NN", capsule, to_text(info->label), info->group_size[0],
                         info->group_size[1], info->group_size[2], resources, members);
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

WF_PY_FUNCTION(create_kernel) {
    weft_queue *queue;
    weft_kernel_options options = {0};
    PyObject *defines, *folders, *constants;
    Py_ssize_t size, sizes_size;
    int unchecked, strict_math, portable, only_reflect;
    if (!PyArg_ParseTuple(arguments, "O&yz#zO!O!O!(III)Iy#Ipppp", wf_py_to_queue, &queue,
                          &options.source.path, &options.source.code, &size, &options.source.entry,
                          &PyTuple_Type, &defines, &PyTuple_Type, &folders, &PyTuple_Type,
                          &constants, &options.group_size[0], &options.group_size[1],
                          &options.group_size[2], &options.dynamic_shared_size,
                          &options.local_sizes, &sizes_size, &options.subgroup_size, &unchecked,
                          &strict_math, &portable, &only_reflect)) {
        return NULL;
    }
    options.source.size = (size_t)size;
    options.local_size_count = (size_t)sizes_size / sizeof *options.local_sizes;
    options.unchecked = unchecked;
    options.strict_math = strict_math;
    options.portable = portable;
    bool converted = to_texts(defines, &options.defines, &options.define_count) &&
                     to_texts(folders, &options.include_dirs, &options.include_dir_count) &&
                     to_constants(constants, &options);
    PyObject *result = !converted     ? NULL
                       : only_reflect ? reflect(&options)
                                      : create(queue, &options);
    PyMem_Free((void *)options.defines);
    PyMem_Free((void *)options.include_dirs);
    PyMem_Free((void *)options.constants);
    return result;
}

static bool to_extent(PyObject *object, uint64_t *extent) {
    PyObject *number = PyNumber_Index(object);
    *extent = number ? PyLong_AsUnsignedLongLong(number) : UINT64_MAX;
    Py_XDECREF(number);
    return *extent != UINT64_MAX || !PyErr_Occurred();
}

static bool to_grid(PyObject *object, weft_grid *grid) {
    *grid = weft_grid1(1);
    if (!PyTuple_Check(object)) {
        return to_extent(object, &grid->x);
    }
    uint64_t *extents[] = {&grid->x, &grid->y, &grid->z};
    Py_ssize_t count = PyTuple_Size(object);
    if (count < 1 || count > 3) {
        PyErr_SetString(PyExc_ValueError, "a grid has one, two or three extents");
        return false;
    }
    bool valid = true;
    for (Py_ssize_t i = 0; i < count && valid; i++) {
        valid = to_extent(PyTuple_GetItem(object, i), extents[i]);
    }
    return valid;
}

/* Where one of a call's values is bound; kernel.py packs these. */
typedef struct place {
    uint32_t value, set, binding, element;
    uint32_t is_value;               /* a parameter of C source that is no pointer */
    uint32_t packed_at, packed_size; /* of such a value among the push constants; 0 for bytes */
    uint32_t scalar_types, element_stride, element_size; /* see weft_resource_info */
} place;

static bool fits_type(const place *where, const wf_py_view *view) {
    return !where->scalar_types || view->scalar_type < 0 ||
           where->scalar_types >> view->scalar_type & 1;
}

/* Records are whole elements. Rows of numbers must leave room for any padding, unless they are
 * bytes. */
static bool fits_stride(const place *where, const wf_py_view *view) {
    uint32_t stride = where->element_stride;
    if (view->scalar_type < 0) {
        return !stride || view->row_size % stride == 0;
    }
    return where->element_size == stride || weft_type_size(view->scalar_type) == 1 ||
           view->row_size % stride == 0 ||
           (stride % view->row_size == 0 && view->row_size != where->element_size);
}

static void refuse_type(const place *where, PyObject *value) {
    char names[96] = "";
    for (weft_type type = 0; type < WEFT_TYPE_BOOL; type++) {
        if (where->scalar_types >> type & 1 && weft_type_size(type) > 1) {
            stpcpy(stpcpy(strchr(names, '\0'), weft_type_name(type)), " or ");
        }
    }
    PyErr_Format(PyExc_TypeError,
                 "binding %u.%u takes %sbytes, not %R; convert the array with astype(), or "
                 "reinterpret it with view()",
                 where->set, where->binding, names, value);
}

static bool to_binding(const place *where, PyObject *value, const char *push,
                       weft_binding *binding) {
    *binding =
        (weft_binding){.set = where->set, .binding = where->binding, .element = where->element};
    if (where->packed_size) {
        binding->type = WEFT_BINDING_VALUE;
        binding->value = (weft_value){push + where->packed_at, where->packed_size};
        return true;
    }
    if (where->is_value) {
        binding->type = WEFT_BINDING_VALUE;
        binding->value.data = PyBytes_AsString(value);
        binding->value.size = binding->value.data ? (size_t)PyBytes_Size(value) : 0;
        return binding->value.data != NULL;
    }
    const wf_py_view *view = wf_py_view_of(value);
    if (!view) {
        return false;
    }
    binding->view = view->array.view;
    if (!fits_type(where, view)) {
        refuse_type(where, value);
        return false;
    }
    if (!fits_stride(where, view)) {
        PyErr_Format(
            PyExc_TypeError,
            "the elements of binding %u.%u lie %u bytes apart, and those of %R do not; pad "
            "them, as with the shape (n, 4) for vec3",
            where->set, where->binding, where->element_stride, value);
        return false;
    }
    return true;
}

enum { QUEUE, KERNEL, BY_THREADS, GRID, PLACES, VALUES, PUSH, ARGUMENT_COUNT };

/* The hot path, so its arguments are not packed and parsed. */
static PyObject *py_dispatch(PyObject *module, PyObject *const *given, Py_ssize_t given_count) {
    (void)module;
    if (given_count != ARGUMENT_COUNT) {
        return PyErr_Format(PyExc_TypeError, "dispatch() takes %d arguments", ARGUMENT_COUNT);
    }
    weft_queue *queue;
    weft_grid grid;
    char *places, *push;
    Py_ssize_t places_size, push_size;
    weft_kernel *kernel = PyCapsule_GetPointer(given[KERNEL], kernel_name);
    if (!kernel || !wf_py_to_queue(given[QUEUE], &queue) || !to_grid(given[GRID], &grid) ||
        PyBytes_AsStringAndSize(given[PLACES], &places, &places_size) < 0 ||
        PyBytes_AsStringAndSize(given[PUSH], &push, &push_size) < 0) {
        return NULL;
    }
    weft_binding bindings[4 * WEFT_MAX_BINDINGS]; /* native values do not count as bindings */
    weft_arguments arguments = {.bindings = bindings,
                                .binding_count = (size_t)places_size / sizeof(place),
                                .push = push,
                                .push_size = (size_t)push_size};
    if (arguments.binding_count > sizeof bindings / sizeof bindings[0]) {
        return PyErr_Format(PyExc_ValueError, "too many arguments");
    }
    for (size_t i = 0; i < arguments.binding_count; i++) {
        place where;
        memcpy(&where, places + i * sizeof where, sizeof where);
        PyObject *value = PyTuple_GetItem(given[VALUES], where.value);
        if (!value || !to_binding(&where, value, push, &bindings[i])) {
            return NULL;
        }
    }
    weft_status status;
    WF_PY_CALL(status, given[BY_THREADS] == Py_True
                           ? weft_dispatch_threads(queue, kernel, grid, &arguments)
                           : weft_dispatch(queue, kernel, grid, &arguments));
    return wf_py_print_messages() ? wf_py_result(status) : NULL;
}

PyMethodDef wf_py_kernel_functions[] = {
    WF_PY_ENTRY(create_kernel),
    {"dispatch", (PyCFunction)(void (*)(void))py_dispatch, METH_FASTCALL, NULL},
    {0},
};
