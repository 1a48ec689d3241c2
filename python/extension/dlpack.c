/* DLPack capsules, in and out. The structs are DLPack's unversioned ABI, which every library takes.
 */
#include "python/extension/module.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <weft/interop.h>

typedef struct dl_tensor {
    void *data;
    int32_t device_type;
    int32_t device_id;
    int32_t rank;
    uint8_t type_code;
    uint8_t type_bits;
    uint16_t type_lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; null for C order */
    uint64_t byte_offset;
    void *manager;
    void (*deleter)(struct dl_tensor *self);
} dl_tensor;

enum { DL_CPU = 1 };
static const char fresh_name[] = "dltensor";
static const char used_name[] = "used_dltensor";

/* ---- Export ---- */

typedef struct exported {
    dl_tensor tensor; /* its manager is a Python object, which keeps the memory */
    int64_t shape[];
} exported;

static void delete_exported(dl_tensor *tensor) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF((PyObject *)tensor->manager);
        PyGILState_Release(state);
    }
    free(tensor);
}

static void destroy_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, fresh_name)) {
        delete_exported(PyCapsule_GetPointer(capsule, fresh_name));
    }
}

static weft_status find_data(weft_view view, dl_tensor *tensor) {
    if (tensor->device_type == DL_CPU) {
        weft_status status = weft_buffer_map(view.buffer, &tensor->data);
        tensor->data = tensor->data ? (char *)tensor->data + view.offset : NULL;
        return status;
    }
    weft_native_buffer native = {0};
    weft_status status = weft_buffer_native(view, &native);
    memcpy(&tensor->data, &native.address, sizeof tensor->data);
    return status;
}

WF_PY_FUNCTION(export_tensor) {
    weft_array array;
    PyObject *shape;
    dl_tensor tensor = {.type_lanes = 1, .deleter = delete_exported};
    if (!PyArg_ParseTuple(arguments, "O&(ii)(bb)O!O", wf_py_to_array, &array, &tensor.device_type,
                          &tensor.device_id, &tensor.type_code, &tensor.type_bits, &PyTuple_Type,
                          &shape, &tensor.manager)) {
        return NULL;
    }
    weft_status status;
    WF_PY_CALL(status, find_data(array.view, &tensor));
    if (status != WEFT_OK) {
        return wf_py_result(status);
    }
    tensor.rank = (int32_t)PyTuple_Size(shape);
    exported *made = malloc(sizeof *made + (size_t)tensor.rank * sizeof(int64_t));
    if (!made) {
        return PyErr_NoMemory();
    }
    made->tensor = tensor;
    made->tensor.shape = made->shape;
    for (int32_t i = 0; i < tensor.rank; i++) {
        made->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i));
    }
    PyObject *capsule = PyErr_Occurred() ? NULL : PyCapsule_New(made, fresh_name, destroy_unused);
    if (!capsule) {
        free(made);
        return NULL;
    }
    Py_INCREF((PyObject *)tensor.manager);
    return capsule;
}

/* ---- Import ---- */

/* A tensor's deleter may take Python's lock or call Weft, and Weft's release callback may do
 * neither. So the callback only lists the tensor, and wf_py_return_tensors() deletes it. */
typedef struct imported {
    dl_tensor *tensor;
    struct imported *next;
} imported;

static _Atomic(imported *) finished;

static void list_finished(void *owner) {
    imported *loan = owner;
    loan->next = atomic_load(&finished);
    while (!atomic_compare_exchange_weak(&finished, &loan->next, loan)) {
    }
}

void wf_py_return_tensors(void) {
    imported *loan = atomic_exchange(&finished, NULL);
    if (!loan) {
        return;
    }
    PyObject *type, *value, *traceback; /* of an exception that may be on its way */
    PyErr_Fetch(&type, &value, &traceback);
    while (loan) {
        imported *next = loan->next;
        if (loan->tensor->deleter) {
            loan->tensor->deleter(loan->tensor);
        }
        free(loan);
        loan = next;
    }
    PyErr_Restore(type, value, traceback);
}

/* Gives the size in bytes, unless the elements have gaps or another order. */
static bool is_dense(const dl_tensor *tensor, uint64_t *size) {
    int64_t count = 1;
    bool dense = true;
    for (int32_t i = tensor->rank - 1; i >= 0; count *= tensor->shape[i--]) {
        dense &= !tensor->strides || tensor->shape[i] == 1 || tensor->strides[i] == count;
    }
    *size = (uint64_t)count * tensor->type_bits / 8 * tensor->type_lanes;
    return dense || count == 0;
}

WF_PY_FUNCTION(describe_tensor) {
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O", &capsule)) {
        return NULL;
    }
    const dl_tensor *tensor = PyCapsule_GetPointer(capsule, fresh_name);
    if (!tensor) {
        return NULL;
    }
    PyObject *shape = PyList_New(0);
    for (int32_t i = 0; shape && i < tensor->rank; i++) {
        wf_py_append(&shape, PyLong_FromLongLong(tensor->shape[i]));
    }
    return Py_BuildValue("N(ii)K", shape, tensor->type_code, tensor->type_bits * tensor->type_lanes,
                         (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset);
}

WF_PY_FUNCTION(import_tensor) {
    weft_queue *queue;
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O&O", wf_py_to_queue, &queue, &capsule)) {
        return NULL;
    }
    dl_tensor *tensor = PyCapsule_GetPointer(capsule, fresh_name);
    if (!tensor) {
        return NULL;
    }
    weft_native_buffer native = {.address = (uintptr_t)tensor->data + tensor->byte_offset,
                                 .release = list_finished};
    if (!is_dense(tensor, &native.size)) {
        return PyErr_Format(PyExc_BufferError, "the tensor is not contiguous");
    }
    imported *loan = native.owner = malloc(sizeof *loan);
    if (!loan) {
        return PyErr_NoMemory();
    }
    loan->tensor = tensor;
    weft_buffer *buffer;
    weft_status status;
    WF_PY_CALL(status, weft_buffer_wrap(queue, &native, &buffer));
    if (status != WEFT_OK) {
        free(loan);
        return wf_py_result(status);
    }
    PyCapsule_SetName(capsule, used_name);
    return wf_py_own_buffer(buffer);
}

PyMethodDef wf_py_dlpack_functions[] = {
    WF_PY_ENTRY(export_tensor),
    WF_PY_ENTRY(describe_tensor),
    WF_PY_ENTRY(import_tensor),
    {0},
};
