/* Streams and events. Each stream has a thread, so streams overlap with the host and each other. */
#include "runtime/runtime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* One recording of an event. A wait keeps to it when the event is recorded again. */
typedef struct marker {
    unsigned references;
    bool reached;
    struct timespec time;
} marker;

/* It has work, reaches a marker, or waits for one. */
typedef struct command {
    struct command *next;
    hipError_t (*work)(void *data);
    void *data;
    marker *reaches, *awaits;
} command;

struct ihipStream_t {
    pthread_t thread;
    pthread_cond_t has_work;
    command *first, *last;
    u64 enqueued, finished;
    bool started, closing;
};

struct ihipEvent_t {
    marker *latest;
    bool timed;
};

/* One lock guards all of it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct ihipStream_t null_stream = {.has_work = PTHREAD_COND_INITIALIZER};
static u64 unfinished; /* commands of all streams */
static _Atomic hipError_t device_error;

static marker *retain(marker *self) {
    if (self) {
        self->references++;
    }
    return self;
}

static void release(marker *self) {
    if (self && --self->references == 0) {
        free(self);
    }
}

/* Called with the lock held, which it gives up during the work. */
static void run_command(const command *job) {
    while (job->awaits && !job->awaits->reached) {
        pthread_cond_wait(&progress, &lock);
    }
    if (job->work && !device_error) {
        pthread_mutex_unlock(&lock);
        hipError_t error = job->work(job->data);
        pthread_mutex_lock(&lock);
        device_error = device_error ? device_error : error;
    }
    if (job->reaches) {
        job->reaches->reached = true;
        clock_gettime(CLOCK_MONOTONIC, &job->reaches->time);
    }
    release(job->awaits ? job->awaits : job->reaches);
    free(job->data);
}

static void *serve(void *argument) {
    hipStream_t stream = argument;
    pthread_mutex_lock(&lock);
    while (stream->first || !stream->closing) {
        command *job = stream->first;
        if (!job) {
            pthread_cond_wait(&stream->has_work, &lock);
            continue;
        }
        stream->first = job->next;
        run_command(job);
        free(job);
        stream->finished++;
        unfinished--;
        pthread_cond_broadcast(&progress);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* Called with the lock held. A program that cannot have these few bytes or a thread is ended. */
static hipError_t append(hipStream_t stream, command job) {
    stream = stream ? stream : &null_stream;
    command *copy = malloc(sizeof job);
    if (!copy || (!stream->started && pthread_create(&stream->thread, NULL, serve, stream) != 0)) {
        abort();
    }
    *copy = job;
    *(stream->first ? &stream->last->next : &stream->first) = copy;
    stream->last = copy;
    stream->started = true;
    stream->enqueued++;
    unfinished++;
    pthread_cond_signal(&stream->has_work);
    return device_error;
}

hipError_t enqueue(hipStream_t stream, hipError_t (*work)(void *data), void *data) {
    pthread_mutex_lock(&lock);
    hipError_t error = append(stream, (command){.work = work, .data = data});
    pthread_mutex_unlock(&lock);
    return error;
}

/* Every stream is non-blocking: none waits for the null stream. */
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    if (flags != hipStreamNonBlocking) {
        return hipErrorNotSupported;
    }
    *stream = calloc(1, sizeof **stream);
    if (!*stream) {
        return hipErrorOutOfMemory;
    }
    pthread_cond_init(&(*stream)->has_work, NULL);
    return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    pthread_mutex_lock(&lock);
    stream->closing = true;
    pthread_cond_signal(&stream->has_work);
    pthread_mutex_unlock(&lock);
    if (stream->started) {
        pthread_join(stream->thread, NULL);
    }
    pthread_cond_destroy(&stream->has_work);
    free(stream);
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    stream = stream ? stream : &null_stream;
    pthread_mutex_lock(&lock);
    for (u64 last = stream->enqueued; stream->finished < last;) {
        pthread_cond_wait(&progress, &lock);
    }
    pthread_mutex_unlock(&lock);
    return device_error;
}

hipError_t hipDeviceSynchronize(void) {
    pthread_mutex_lock(&lock);
    while (unfinished > 0) {
        pthread_cond_wait(&progress, &lock);
    }
    pthread_mutex_unlock(&lock);
    return device_error;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *pCaptureStatus) {
    (void)stream;
    *pCaptureStatus = hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    if (flags) {
        return hipErrorInvalidValue;
    }
    pthread_mutex_lock(&lock);
    hipError_t error = append(stream, (command){.awaits = retain(event->latest)});
    pthread_mutex_unlock(&lock);
    return error;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    *event = calloc(1, sizeof **event);
    if (!*event) {
        return hipErrorOutOfMemory;
    }
    (*event)->timed = !(flags & hipEventDisableTiming);
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t event) {
    pthread_mutex_lock(&lock);
    release(event->latest);
    pthread_mutex_unlock(&lock);
    free(event);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    marker *recording = calloc(1, sizeof *recording);
    if (!recording) {
        return hipErrorOutOfMemory;
    }
    pthread_mutex_lock(&lock);
    release(event->latest);
    event->latest = retain(recording);
    hipError_t error = append(stream, (command){.reaches = retain(recording)});
    pthread_mutex_unlock(&lock);
    return error;
}

hipError_t hipEventQuery(hipEvent_t event) {
    pthread_mutex_lock(&lock);
    bool reached = !event->latest || event->latest->reached;
    pthread_mutex_unlock(&lock);
    return device_error ? device_error : reached ? hipSuccess : hipErrorNotReady;
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop) {
    if (!start->timed || !stop->timed || !start->latest || !stop->latest) {
        return hipErrorInvalidHandle;
    }
    hipError_t error = hipEventQuery(start);
    error = error ? error : hipEventQuery(stop);
    if (error == hipSuccess) {
        struct timespec from = start->latest->time, to = stop->latest->time;
        *ms = (float)((double)(to.tv_sec - from.tv_sec) * 1e3 +
                      (double)(to.tv_nsec - from.tv_nsec) / 1e6);
    }
    return error;
}
