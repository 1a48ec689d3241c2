/* Memory that is shared with other libraries. The structs are DLPack's unversioned ABI, which every
 * library takes. */
#include "python/extension/module.h"

#include <stdatomic.h>
#include <stdlib.h>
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

static const char fresh_name[] = "dltensor";

/* ---- Export ---- */

typedef struct exported {
    dl_tensor tensor; /* its manager is a Python object, which keeps the memory */
    int64_t layout[]; /* the shape, and then the strides */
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

WF_PY_FUNCTION(native_address) {
    weft_buffer *buffer;
    weft_native_buffer native;
    WF_PY_PARSE("O&", wf_py_to_buffer, &buffer);
    WF_PY_RETURN_VALUE(weft_buffer_native(weft_whole(buffer), &native),
                       PyLong_FromUnsignedLongLong(native.address));
}

/* `layout` has the shape, and then the strides. */
WF_PY_FUNCTION(export_tensor) {
    PyObject *address, *layout;
    dl_tensor tensor = {.type_lanes = 1, .deleter = delete_exported};
    WF_PY_PARSE("O(ii)(bb)O!O", &address, &tensor.device_type, &tensor.device_id, &tensor.type_code,
                &tensor.type_bits, &PyTuple_Type, &layout, &tensor.manager);
    tensor.data = PyLong_AsVoidPtr(address);
    tensor.rank = (int32_t)(PyTuple_Size(layout) / 2);
    exported *made = malloc(sizeof *made + 2 * (size_t)tensor.rank * sizeof(int64_t));
    if (!made) {
        return PyErr_NoMemory();
    }
    made->tensor = tensor;
    made->tensor.shape = made->layout;
    made->tensor.strides = made->layout + tensor.rank;
    for (int32_t i = 0; i < 2 * tensor.rank; i++) {
        made->layout[i] = PyLong_AsLongLong(PyTuple_GetItem(layout, i));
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

/* Dropping the owner of wrapped memory needs Python's lock and may call Weft, and Weft's release
 * callback may do neither. So the callback only lists it, and wf_py_return_tensors() drops it. */
typedef struct imported {
    PyObject *owner;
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
        Py_DECREF(loan->owner);
        free(loan);
        loan = next;
    }
    PyErr_Restore(type, value, traceback);
}

static PyObject *list_of(const int64_t *numbers, int32_t count) {
    PyObject *list = PyList_New(0);
    for (int32_t i = 0; list && i < count; i++) {
        wf_py_append(&list, PyLong_FromLongLong(numbers[i]));
    }
    return list;
}

/* The capsule stays unused, so it keeps the tensor for as long as it lives. */
WF_PY_FUNCTION(describe_tensor) {
    PyObject *capsule;
    WF_PY_PARSE("O", &capsule);
    const dl_tensor *tensor = PyCapsule_GetPointer(capsule, fresh_name);
    if (!tensor) {
        return NULL;
    }
    return Py_BuildValue(
        "KNN(ii)", (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset,
        list_of(tensor->shape, tensor->rank),
        tensor->strides ? list_of(tensor->strides, tensor->rank) : Py_NewRef(Py_None),
        tensor->type_code, tensor->type_bits * tensor->type_lanes);
}

WF_PY_FUNCTION(wrap_memory) {
    weft_queue *queue;
    PyObject *owner;
    weft_native_buffer native = {.release = list_finished};
    WF_PY_PARSE("O&O&O&O", QUEUE(queue), U64(native.address), U64(native.size), &owner);
    imported *loan = native.owner = malloc(sizeof *loan);
    if (!loan) {
        return PyErr_NoMemory();
    }
    loan->owner = owner;
    weft_buffer *buffer;
    weft_status status;
    WF_PY_CALL(status, weft_buffer_wrap(queue, &native, &buffer));
    if (status != WEFT_OK) {
        free(loan);
        return wf_py_result(status);
    }
    Py_INCREF(owner);
    return wf_py_own_buffer(buffer);
}

PyMethodDef wf_py_dlpack_functions[] = {
    WF_PY_ENTRY(native_address),
    WF_PY_ENTRY(export_tensor),
    WF_PY_ENTRY(describe_tensor),
    WF_PY_ENTRY(wrap_memory),
    {0},
};
