/* A kernel with its buffers and arguments, made on one device from the options of `weft run`. */
#ifndef WEFT_JOB_JOB_H
#define WEFT_JOB_JOB_H

#include "io/array.h"

/* One option's NAME=VALUE. */
typedef struct wf_pair {
    const char *name;
    const char *value;
} wf_pair;

typedef struct wf_pairs {
    wf_pair *items;
    size_t count;
} wf_pairs;

typedef struct wf_job_options {
    weft_kernel_options kernel;
    weft_grid groups;
    wf_pairs binds;    /* SLOT=FILE or SLOT=zeros:BYTES */
    wf_pairs saves;    /* SLOT=FILE */
    wf_pairs members;  /* MEMBER=VALUE */
    wf_pairs values;   /* SLOT=VALUE or SLOT=TYPE:VALUE */
    wf_pairs samplers; /* SLOT=FILTER,ADDRESS */
    const char *push_path;
} wf_job_options;

typedef struct wf_job_buffer {
    const char *slot; /* as the user wrote it */
    weft_buffer *buffer;
    wf_array initial;
    uint32_t access; /* the kernel's WEFT_ACCESS_ bits */
} wf_job_buffer;

/* Run it with weft_dispatch(job.queue, job.kernel, job.groups, &job.arguments). */
typedef struct wf_job {
    weft_queue *queue; /* the device's default one */
    weft_kernel *kernel;
    weft_grid groups;
    weft_arguments arguments;
    wf_job_buffer *buffers; /* one for each of `binds`, in their order */
    size_t buffer_count;
    struct wf_job_storage *storage;
} wf_job;

/* Compiles the kernel and uploads its inputs. Release `job` after a failure too. */
wf_exit wf_job_load(const wf_job_options *options, weft_device *device, wf_job *job);
/* Waits for the queue and writes the files of `saves`: all of them, or none. */
wf_exit wf_job_save(const wf_job *job, const wf_job_options *options);
void wf_job_release(wf_job *job);

/* Loads, dispatches, saves and releases a job. */
wf_exit wf_job_run(const wf_job_options *options, weft_device *device);

#endif
