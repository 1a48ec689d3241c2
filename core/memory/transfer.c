/* One core cannot copy as fast as the bus, so a large transfer is cut into pieces, which several
 * threads pass through pinned memory. Each thread has two staging blocks, and copies one on the
 * host while the device works on the other. */
#include "core/memory/transfer.h"

#include "base/platform.h"
#include "base/util.h"
#include "core/memory/command.h"
#include "core/memory/pool.h"

#include <stdio.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    MIN_PIECE_SIZE = 256 << 10,
    MAX_PIECE_SIZE = 4 << 20,
    PIECES_PER_THREAD = 4,
    BYTES_PER_THREAD = 2 << 20, /* Less would not repay starting a thread. */
    MAX_THREADS = 8,
    MIN_STREAMED_SIZE = 64 << 10,
};

typedef struct transfer {
    weft_queue *queue;
    weft_view view;
    const char *source; /* Set for an upload. */
    char *target;       /* Set for a download. */
    uint64_t piece_size;
    _Atomic uint64_t next_offset;
    _Atomic weft_status status; /* The first failure of any thread. */
    char message[512];
} transfer;

typedef struct staged_piece {
    weft_buffer *block;
    weft_event *copied; /* It follows the device's copy of the piece. */
    uint64_t offset;
    uint64_t size; /* It is 0 when no piece is left. */
} staged_piece;

static void claim_piece(transfer *job, staged_piece *piece) {
    piece->offset = atomic_fetch_add(&job->next_offset, job->piece_size);
    bool exists = piece->offset < job->view.size && job->status == WEFT_OK;
    piece->size = exists ? wf_min(job->piece_size, job->view.size - piece->offset) : 0;
}

static weft_status take_block(const transfer *job, staged_piece *piece) {
    return piece->block
               ? WEFT_OK
               : wf_pool_take(job->queue, WEFT_MEMORY_HOST, job->piece_size, &piece->block);
}

static weft_status wait_for_block(staged_piece *piece) {
    return piece->copied ? wf_event_wait(piece->copied, WEFT_FOREVER)
                         : wf_buffer_wait(piece->block);
}

static weft_status copy_on_device(const transfer *job, staged_piece *piece) {
    weft_view staged = {piece->block, 0, piece->size};
    weft_view part = {job->view.buffer, job->view.offset + piece->offset, piece->size};
    weft_view views[] = {job->source ? part : staged, job->source ? staged : part};
    wf_call call = wf_copy_call(views);
    WF_TRY(wf_transfer_run(job->queue, &call));
    wf_event_drop(piece->copied);
    piece->copied = NULL;
    /* A transfer of one piece has nothing to overlap, and can stay in its queue's batch. */
    return job->view.size > job->piece_size ? wf_event_take(job->queue, false, &piece->copied)
                                            : WEFT_OK;
}

/* Plain stores would first fetch each line of a block that the device has just read. Non-temporal
 * stores are twice as fast, and memcpy() uses them only for much larger sizes. */
static void fill_block(char *block, const char *source, size_t size) {
    size_t done = 0;
#ifdef __SSE2__
    if (size >= MIN_STREAMED_SIZE && (uintptr_t)block % sizeof(__m128i) == 0) {
        for (; done + sizeof(__m128i) <= size; done += sizeof(__m128i)) {
            _mm_stream_si128((__m128i *)(block + done),
                             _mm_loadu_si128((const __m128i_u *)(source + done)));
        }
        _mm_sfence();
    }
#endif
    memcpy(block + done, source + done, size - done);
}

static weft_status upload_pieces(transfer *job, staged_piece pieces[2]) {
    for (unsigned turn = 0;; turn ^= 1) {
        staged_piece *piece = &pieces[turn];
        claim_piece(job, piece);
        if (!piece->size) {
            return WEFT_OK;
        }
        WF_TRY(take_block(job, piece));
        WF_TRY(wait_for_block(piece));
        fill_block(wf_block_bytes(piece->block), job->source + piece->offset, piece->size);
        WF_TRY(copy_on_device(job, piece));
    }
}

static weft_status download_pieces(transfer *job, staged_piece pieces[2]) {
    for (unsigned turn = 0;; turn ^= 1) {
        staged_piece *next = &pieces[turn];
        staged_piece *previous = &pieces[turn ^ 1];
        claim_piece(job, next);
        if (next->size) {
            WF_TRY(take_block(job, next));
            WF_TRY(copy_on_device(job, next));
        }
        if (previous->size) {
            WF_TRY(wait_for_block(previous));
            memcpy(job->target + previous->offset, wf_block_bytes(previous->block), previous->size);
        }
        if (!next->size) {
            return WEFT_OK;
        }
    }
}

/* For a mapped buffer that the device is done with. */
static void copy_pieces_directly(transfer *job, char *mapped) {
    staged_piece piece;
    for (claim_piece(job, &piece); piece.size; claim_piece(job, &piece)) {
        if (job->source) {
            memcpy(mapped + piece.offset, job->source + piece.offset, piece.size);
        } else {
            memcpy(job->target + piece.offset, mapped + piece.offset, piece.size);
        }
    }
}

static void *copy_staged(void *argument) {
    transfer *job = argument;
    staged_piece pieces[2] = {0};
    weft_status status = job->source ? upload_pieces(job, pieces) : download_pieces(job, pieces);
    weft_status none = WEFT_OK;
    if (status != WEFT_OK && atomic_compare_exchange_strong(&job->status, &none, status)) {
        snprintf(job->message, sizeof job->message, "%s", weft_last_error());
    }
    for (size_t i = 0; i < WF_COUNT(pieces); i++) {
        wf_event_drop(pieces[i].copied);
        if (pieces[i].block) {
            wf_pool_give(pieces[i].block);
        }
    }
    return NULL;
}

static void *copy_mapped(void *argument) {
    transfer *job = argument;
    copy_pieces_directly(job, wf_block_bytes(job->view.buffer) + job->view.offset);
    return NULL;
}

static weft_status run_on_threads(transfer *job, void *(*copy)(void *)) {
    uint64_t size = job->view.size;
    uint64_t thread_count = wf_min(size / BYTES_PER_THREAD, MAX_THREADS);
    thread_count = thread_count > 1 ? wf_min(thread_count, wf_processor_count()) : 1;
    /* A power of two, so that transfers of all sizes share a few sizes of staging block. */
    job->piece_size = MIN_PIECE_SIZE;
    while (job->piece_size < wf_min(size / (thread_count * PIECES_PER_THREAD), MAX_PIECE_SIZE)) {
        job->piece_size *= 2;
    }
    job->piece_size = wf_min(job->piece_size, size);
    pthread_t threads[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < thread_count && pthread_create(&threads[started], NULL, copy, job) == 0) {
        started++;
    }
    copy(job);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    weft_status status = job->status;
    return status == WEFT_OK ? wf_device_check(job->queue->device)
                             : wf_fail(status, "%s", job->message);
}

weft_status wf_upload(weft_queue *queue, weft_view to, const void *data) {
    transfer job = {.queue = queue, .view = to, .source = data};
    bool direct = wf_block_bytes(to.buffer) && wf_buffer_idle(to.buffer);
    if (direct) {
        wf_buffer_outdate_mirror(to.buffer);
    }
    return run_on_threads(&job, direct ? copy_mapped : copy_staged);
}

weft_status wf_download(weft_queue *queue, weft_view from, void *data) {
    transfer job = {.queue = queue, .view = from, .target = data};
    if (!wf_block_bytes(from.buffer)) {
        return run_on_threads(&job, copy_staged);
    }
    WF_TRY(wf_buffer_wait(from.buffer));
    return run_on_threads(&job, copy_mapped);
}
