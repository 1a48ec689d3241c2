/* Turns the values of a kernel's call into bindings, and dispatches. */
#include "python/extension/module.h"

#include <string.h>
#include <weft/interop.h>

int wf_py_to_grid(PyObject *object, weft_grid *grid) {
    *grid = weft_grid1(1);
    if (!PyTuple_Check(object)) {
        return wf_py_to_u64(object, &grid->x);
    }
    uint64_t *extents[] = {&grid->x, &grid->y, &grid->z};
    Py_ssize_t count = PyTuple_Size(object);
    if (count < 1 || count > 3) {
        PyErr_SetString(PyExc_ValueError, "a grid has one, two or three extents");
        return false;
    }
    bool valid = true;
    for (Py_ssize_t i = 0; i < count && valid; i++) {
        valid = wf_py_to_u64(PyTuple_GetItem(object, i), extents[i]);
    }
    return valid;
}

/* Where one of a call's values is bound; arguments.py packs these. */
typedef struct place {
    uint32_t value, set, binding, element;
    uint32_t type;                   /* a weft_resource_type */
    uint32_t packed_at, packed_size; /* of a value among the push constants; 0 for bytes */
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

static bool bind_view(const place *where, PyObject *value, const wf_py_view *view,
                      weft_binding *binding) {
    binding->view = view->bytes;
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

/* `locate` gives an address, a size, a scalar type and a row's size, or None. The last
 * axis matters only to elements with padding, and only then is it looked up. */
static bool bind_tensor(const place *where, PyObject *value, PyObject *locate,
                        weft_binding *binding) {
    wf_py_view view;
    PyObject *padded = where->element_size != where->element_stride ? Py_True : Py_False;
    PyObject *found = PyObject_CallFunctionObjArgs(locate, value, padded, NULL);
    uint64_t parts[4] = {0};
    for (Py_ssize_t i = 0; found && i < 4 && !PyErr_Occurred(); i++) {
        PyObject *part = PyTuple_Check(found) ? PyTuple_GetItem(found, i) : found;
        parts[i] = part ? PyLong_AsSize_t(part) : 0;
    }
    Py_XDECREF(found);
    view.bytes = weft_slice(NULL, parts[0], parts[1]);
    view.scalar_type = (int)parts[2];
    view.row_size = parts[3];
    return !PyErr_Occurred() && bind_view(where, value, &view, binding);
}

static bool bind_value(const place *where, PyObject *value, const char *push,
                       weft_binding *binding) {
    binding->type = WEFT_BINDING_VALUE;
    if (where->packed_size) {
        binding->value = (weft_value){push + where->packed_at, where->packed_size};
        return true;
    }
    binding->value.data = PyBytes_AsString(value);
    binding->value.size = binding->value.data ? (size_t)PyBytes_Size(value) : 0;
    return binding->value.data != NULL;
}

/* Images and samplers hold their bindings ready-made, an image perhaps with a sampler's. Returns
 * how many it has copied, or 0 with an exception. */
static size_t bind_prepared(PyObject *value, weft_binding *bindings) {
    PyObject *bytes = PyObject_GetAttrString(value, "_weft_bindings");
    Py_ssize_t size = bytes ? PyBytes_Size(bytes) : 0;
    size_t count = size == sizeof *bindings ? 1 : size == 2 * sizeof *bindings ? 2 : 0;
    if (count) {
        memcpy(bindings, PyBytes_AsString(bytes), (size_t)size);
    } else {
        PyErr_Format(PyExc_TypeError, "expected a weft.Image or a weft.Sampler, not %R", value);
    }
    Py_XDECREF(bytes);
    return count;
}

static size_t bind_place(const place *where, PyObject *value, const char *push, PyObject *locate,
                         weft_binding *bindings) {
    *bindings = (weft_binding){0};
    if (where->type == WEFT_RESOURCE_VALUE) {
        return bind_value(where, value, push, bindings);
    }
    if (where->type > WEFT_RESOURCE_VALUE) {
        return bind_prepared(value, bindings);
    }
    if (locate) {
        return bind_tensor(where, value, locate, bindings);
    }
    const wf_py_view *view = wf_py_view_of(value);
    if (view && !view->bytes.buffer) {
        PyErr_Format(PyExc_TypeError, "%R is not contiguous", value);
        return 0;
    }
    return view && bind_view(where, value, view, bindings);
}

bool wf_py_bind(PyObject *places, PyObject *values, PyObject *push, PyObject *locate,
                wf_py_call *call) {
    char *packed, *constants;
    Py_ssize_t packed_size, push_size;
    if (PyBytes_AsStringAndSize(places, &packed, &packed_size) < 0 ||
        PyBytes_AsStringAndSize(push, &constants, &push_size) < 0) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < (size_t)packed_size / sizeof(place); i++) {
        if (count + 2 > sizeof call->bindings / sizeof call->bindings[0]) {
            PyErr_SetString(PyExc_ValueError, "too many arguments");
            return false;
        }
        place where;
        memcpy(&where, packed + i * sizeof where, sizeof where);
        PyObject *value = PyTuple_GetItem(values, where.value);
        size_t added =
            value ? bind_place(&where, value, constants, locate, &call->bindings[count]) : 0;
        if (!added) {
            return false;
        }
        for (; added > 0; added--, count++) {
            call->bindings[count].set = where.set;
            call->bindings[count].binding = where.binding;
            call->bindings[count].element = where.element;
        }
    }
    call->arguments =
        (weft_arguments){call->bindings, count, constants, .push_size = (size_t)push_size};
    return true;
}

/* The two functions below are the hot path, so their arguments are not packed and parsed. */
enum { TARGET, KERNEL, BY_THREADS, GRID, PLACES, VALUES, PUSH, LOCATE };

static bool take_call(PyObject *const *given, Py_ssize_t count, bool native, weft_kernel **kernel,
                      wf_py_call *call) {
    if (count != LOCATE + native) {
        PyErr_Format(PyExc_TypeError, "a dispatch takes %d arguments", LOCATE + native);
        return false;
    }
    return wf_py_to_kernel(given[KERNEL], kernel) &&
           wf_py_bind(given[PLACES], given[VALUES], given[PUSH], native ? given[LOCATE] : NULL,
                      call);
}

/* In place of BY_THREADS, None says that the grid is an array of group counts. */
static PyObject *py_dispatch(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    weft_queue *queue;
    weft_kernel *kernel;
    wf_py_call call;
    if (!take_call(given, count, false, &kernel, &call) || !wf_py_to_queue(given[TARGET], &queue)) {
        return NULL;
    }
    weft_grid grid;
    weft_view counts;
    bool indirect = given[BY_THREADS] == Py_None, by_threads = given[BY_THREADS] == Py_True;
    if (indirect ? !wf_py_to_bytes(given[GRID], &counts) : !wf_py_to_grid(given[GRID], &grid)) {
        return NULL;
    }
    weft_status status;
    WF_PY_CALL(status, indirect     ? weft_dispatch_indirect(queue, kernel, counts, &call.arguments)
                       : by_threads ? weft_dispatch_threads(queue, kernel, grid, &call.arguments)
                                    : weft_dispatch(queue, kernel, grid, &call.arguments));
    return wf_py_print_messages() ? wf_py_result(status) : NULL;
}

static uint64_t groups_for(uint64_t threads, uint32_t size) {
    return threads / size + (threads % size != 0);
}

static PyObject *py_dispatch_native(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    weft_kernel *kernel;
    wf_py_call call;
    weft_grid grid;
    if (!take_call(given, count, true, &kernel, &call) || !wf_py_to_grid(given[GRID], &grid)) {
        return NULL;
    }
    void *stream = PyLong_AsVoidPtr(given[TARGET]);
    if (!stream && PyErr_Occurred()) {
        return NULL;
    }
    if (given[BY_THREADS] == Py_True) {
        const uint32_t *size = weft_kernel_get_info(kernel)->group_size;
        grid = weft_grid3(groups_for(grid.x, size[0]), groups_for(grid.y, size[1]),
                          groups_for(grid.z, size[2]));
    }
    WF_PY_RETURN(
        weft_dispatch_native(stream ? stream : WEFT_DEFAULT_STREAM, kernel, grid, &call.arguments));
}

PyMethodDef wf_py_dispatch_functions[] = {
    {"dispatch", (PyCFunction)(void (*)(void))py_dispatch, METH_FASTCALL, NULL},
    {"dispatch_native", (PyCFunction)(void (*)(void))py_dispatch_native, METH_FASTCALL, NULL},
    {0},
};
