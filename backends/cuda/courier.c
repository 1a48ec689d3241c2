#include "backends/cuda/courier.h"

#include "backends/cuda/cuda.h"

static bool is_behind(const wf_cuda_courier *self, unsigned allowed) {
    unsigned launched = self->launched;
    return self->posted - launched > allowed;
}

/* Whoever needs a launch makes it, so the caller never waits for the thread to wake. */
static int catch_up(wf_cuda_courier *self, unsigned allowed) {
    while (is_behind(self, allowed)) {
        pthread_mutex_lock(&self->launching);
        if (is_behind(self, allowed)) {
            void *exec = self->execs[self->launched % WF_CUDA_COURIER_LOAD];
            if (self->failure == 0) {
                self->failure = wf_cuda.exec_launch(exec, self->queue->stream);
            }
            self->launched++;
        }
        pthread_mutex_unlock(&self->launching);
    }
    return self->failure;
}

static void *run_courier(void *argument) {
    wf_cuda_courier *self = argument;
    while (sem_wait(&self->alarm) != 0 || !self->stopping) {
        wf_entered entered = wf_cuhip_enter(self->queue->device);
        catch_up(self, 0);
        wf_cuhip_leave(entered);
    }
    return NULL;
}

static void forget_thread(wf_cuda_courier *self) {
    sem_destroy(&self->alarm);
    pthread_mutex_destroy(&self->launching);
    self->queue = NULL;
}

static bool start(wf_cuda_courier *self, const wf_cuhip_queue *queue) {
    self->queue = queue;
    sem_init(&self->alarm, 0, 0);
    pthread_mutex_init(&self->launching, NULL);
    if (pthread_create(&self->thread, NULL, run_courier, self) != 0) {
        forget_thread(self);
    }
    return self->queue;
}

int wf_cuda_courier_post(wf_cuda_courier *courier, const wf_cuhip_queue *queue, void *exec) {
    if (!courier->queue && !start(courier, queue)) {
        return wf_cuda.exec_launch(exec, queue->stream);
    }
    courier->execs[courier->posted % WF_CUDA_COURIER_LOAD] = exec;
    courier->posted++;
    sem_post(&courier->alarm);
    return catch_up(courier, WF_CUDA_COURIER_LOAD - 1);
}

int wf_cuda_courier_drain(wf_cuda_courier *courier) {
    return catch_up(courier, 0);
}

void wf_cuda_courier_stop(wf_cuda_courier *courier) {
    if (courier->queue) {
        catch_up(courier, 0);
        courier->stopping = true;
        sem_post(&courier->alarm);
        pthread_join(courier->thread, NULL);
        forget_thread(courier);
    }
}
