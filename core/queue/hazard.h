/* Tracks which commands have used a buffer, and so what a new command must wait for.
 *
 * Queues share a buffer as processors share a cache line: it has one owner, which may read and
 * write it, or any number of readers. A command that stays within those rights needs only the lock
 * of its own queue. Rights change hands under the locks of all the queues of the device. */
#ifndef WEFT_CORE_HAZARD_H
#define WEFT_CORE_HAZARD_H

#include <weft/weft.h>

#include <stdatomic.h>

/* A queue numbers its commands from 1. Such a number is called a serial. */
typedef struct wf_position {
    unsigned queue;   /* The queue's index in its device. */
    uint64_t serial;  /* The serial of the latest command. */
    uint64_t barrier; /* Commands up to this serial are ordered before all later ones. */
} wf_position;

/* The smallest range that holds all bytes touched since the last barrier. */
typedef struct wf_footprint {
    uint64_t serial; /* The serial of the latest command that touched them. */
    uint64_t begin, end;
} wf_footprint;

typedef struct wf_usage {
    uint8_t readers; /* It has a bit for each queue that may read. */
    uint8_t writer;  /* The queue that `written` describes. If `owned`, it is the owner. */
    bool owned;
    struct wf_mirror *mirror; /* Null for most buffers. */
    wf_footprint written;
    wf_footprint read; /* It is recorded only while the buffer is owned. */
    _Atomic uint64_t last_use[WEFT_MAX_QUEUES];
} wf_usage;

typedef struct wf_use {
    wf_usage *usage;
    uint64_t begin, end;
    bool writes;
} wf_use;

/* Resets the record, for memory that no unfinished command uses. */
void wf_usage_init(wf_usage *usage, unsigned owner);

static inline bool wf_use_allowed(const wf_use *use, unsigned queue) {
    return (use->usage->readers >> queue & 1) && (use->usage->owned || !use->writes);
}

/* Raises `serials` to the commands of other queues that `use` must follow. */
void wf_use_predecessors(const wf_use *use, unsigned queue, uint64_t serials[WEFT_MAX_QUEUES]);
/* Makes `use` allowed, once the queue has been made to follow its predecessors. */
void wf_use_grant(const wf_use *use, const wf_position *position);

/* Whether the next command conflicts with one of its own queue since the last barrier. */
bool wf_needs_barrier(const wf_position *position, const wf_use *uses, size_t count);
/* Gives the next command its serial, and records its uses. */
void wf_advance(wf_position *position, bool barrier, const wf_use *uses, size_t count);

#endif
