/* The autotuner. */
#include "python/extension/module.h"

#include <weft/tune.h>

/* After an exception the search goes on in silence, since it cannot be stopped. */
static void report_progress(void *function, const weft_tune_report *report) {
    PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred()) {
        Py_XDECREF(PyObject_CallFunction(
            function, "NNnnNddN", wf_py_text(report->name), wf_py_text(report->candidate),
            (Py_ssize_t)report->tried, (Py_ssize_t)report->total, wf_py_text(report->rejection),
            report->seconds, report->default_seconds, PyBool_FromLong(report->winner)));
    }
    PyGILState_Release(state);
}

static int to_options(PyObject *tuple, weft_tune_options *options) {
    *options = (weft_tune_options){.progress = report_progress};
    return PyArg_Parse(tuple, "(OdO&O&)", &options->context, &options->tolerance,
                       BOOL(options->exhaustive), BOOL(options->dry_run));
}

WF_PY_FUNCTION(tune_library) {
    weft_queue *queue;
    const char *filter;
    weft_tune_options options;
    weft_status status;
    WF_PY_PARSE("O&zO&", QUEUE(queue), &filter, to_options, &options);
    WF_PY_CALL(status, weft_tune_library(queue, filter, &options));
    return PyErr_Occurred() ? NULL : wf_py_result(status);
}

typedef struct job_storage {
    weft_tune_job job;
    wf_py_call call;
    weft_knob knobs[WEFT_MAX_KNOBS];
    weft_array outputs[WEFT_MAX_BINDINGS];
} job_storage;

/* Each knob is an id, an axis and the bytes of its values. */
static bool take_lists(PyObject *knobs, PyObject *outputs, job_storage *made) {
    weft_tune_job *job = &made->job;
    job->knob_count = (size_t)PyTuple_Size(knobs);
    job->output_count = (size_t)PyTuple_Size(outputs);
    job->knobs = made->knobs;
    job->outputs = job->output_count ? made->outputs : NULL;
    if (job->knob_count > WEFT_MAX_KNOBS || job->output_count > WEFT_MAX_BINDINGS) {
        PyErr_Format(PyExc_ValueError, "tuning takes up to %d knobs and %d outputs", WEFT_MAX_KNOBS,
                     WEFT_MAX_BINDINGS);
        return false;
    }
    for (size_t i = 0; i < job->knob_count; i++) {
        weft_knob *knob = &made->knobs[i];
        Py_ssize_t size;
        if (!PyArg_Parse(PyTuple_GetItem(knobs, (Py_ssize_t)i), "(O&iy#)", U32(knob->id),
                         &knob->covers, &knob->values, &size)) {
            return false;
        }
        knob->value_count = (size_t)size / sizeof *knob->values;
    }
    for (size_t i = 0; i < job->output_count; i++) {
        PyObject *output = PyTuple_GetItem(outputs, (Py_ssize_t)i);
        if (!wf_py_to_bytes(output, &made->outputs[i].view)) {
            return false;
        }
        int type = wf_py_view_of(output)->scalar_type;
        made->outputs[i].type = type < 0 ? WEFT_TYPE_U8 : (weft_type)type;
    }
    return true;
}

static PyObject *tune(weft_queue *queue, const weft_tune_job *job,
                      const weft_tune_options *options) {
    weft_constant winner[WEFT_MAX_KNOBS];
    weft_status status;
    WF_PY_CALL(status, weft_tune_kernel(queue, job, options, winner));
    if (PyErr_Occurred() || status != WEFT_OK) {
        return PyErr_Occurred() ? NULL : wf_py_result(status);
    }
    PyObject *values = PyList_New(0);
    for (size_t i = 0; values && i < job->knob_count; i++) {
        wf_py_append(&values, PyLong_FromLongLong(winner[i].integer));
    }
    return values;
}

WF_PY_FUNCTION(tune_kernel) {
    weft_queue *queue;
    job_storage made = {0};
    weft_tune_job *job = &made.job;
    weft_tune_options options;
    PyObject *kernel, *places, *values, *push, *knobs, *outputs, *result = NULL;
    WF_PY_PARSE("O&sO!O&OOOO!O!O&", QUEUE(queue), &job->name, &PyTuple_Type, &kernel, wf_py_to_grid,
                &job->groups, &places, &values, &push, &PyTuple_Type, &knobs, &PyTuple_Type,
                &outputs, to_options, &options);
    if (wf_py_take_options(kernel, &job->kernel) && take_lists(knobs, outputs, &made) &&
        wf_py_bind(places, values, push, NULL, &made.call)) {
        job->arguments = made.call.arguments;
        result = tune(queue, job, &options);
    }
    wf_py_free_options(&job->kernel);
    return result;
}

WF_PY_FUNCTION(tuned_constant) {
    weft_queue *queue;
    const char *name;
    weft_constant constant = {0};
    WF_PY_PARSE("O&sO&L", QUEUE(queue), &name, U32(constant.id), &constant.integer);
    WF_PY_RETURN_VALUE(weft_tuned_constants(weft_queue_device(queue), name, &constant, 1),
                       PyLong_FromLongLong(constant.integer));
}

PyMethodDef wf_py_tune_functions[] = {
    WF_PY_ENTRY(tune_library),
    WF_PY_ENTRY(tune_kernel),
    WF_PY_ENTRY(tuned_constant),
    {0},
};
