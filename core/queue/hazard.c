#include "core/queue/hazard.h"

#include "base/util.h"

_Static_assert(WEFT_MAX_QUEUES <= 8, "wf_usage.readers has a bit for each queue");

void wf_usage_init(wf_usage *usage, unsigned owner) {
    *usage = (wf_usage){.readers = (uint8_t)(1U << owner), .writer = (uint8_t)owner, .owned = true};
}

void wf_use_predecessors(const wf_use *use, unsigned queue, uint64_t serials[WEFT_MAX_QUEUES]) {
    const wf_usage *usage = use->usage;
    for (unsigned other = 0; other < WEFT_MAX_QUEUES; other++) {
        uint64_t written = other == usage->writer ? usage->written.serial : 0;
        if (other != queue) {
            serials[other] = wf_max(serials[other], use->writes ? usage->last_use[other] : written);
        }
    }
}

void wf_use_grant(const wf_use *use, const wf_position *position) {
    unsigned queue = position->queue;
    wf_usage *usage = use->usage;
    if (!use->writes) {
        usage->readers |= 1U << queue;
        usage->owned = false;
        return;
    }
    /* Ranges are not recorded while a buffer has several readers, so all of it counts as touched by
     * this queue's latest command. */
    usage->written = (wf_footprint){position->serial, 0, UINT64_MAX};
    usage->read = (wf_footprint){0};
    usage->readers = (uint8_t)(1U << queue);
    usage->writer = (uint8_t)queue;
    usage->owned = true;
}

static bool collides(const wf_footprint *footprint, const wf_use *use, uint64_t barrier) {
    return footprint->serial > barrier && use->begin < footprint->end &&
           footprint->begin < use->end;
}

bool wf_needs_barrier(const wf_position *position, const wf_use *uses, size_t count) {
    for (const wf_use *use = uses; use < uses + count; use++) {
        const wf_usage *usage = use->usage;
        if (usage->writer == position->queue &&
            (collides(&usage->written, use, position->barrier) ||
             (use->writes && collides(&usage->read, use, position->barrier)))) {
            return true;
        }
    }
    return false;
}

static void extend(wf_footprint *footprint, const wf_use *use, const wf_position *position) {
    bool current = footprint->serial > position->barrier;
    footprint->begin = current ? wf_min(footprint->begin, use->begin) : use->begin;
    footprint->end = current ? wf_max(footprint->end, use->end) : use->end;
    footprint->serial = position->serial;
}

void wf_advance(wf_position *position, bool barrier, const wf_use *uses, size_t count) {
    if (barrier) {
        position->barrier = position->serial;
    }
    position->serial++;
    for (const wf_use *use = uses; use < uses + count; use++) {
        wf_usage *usage = use->usage;
        atomic_store_explicit(&usage->last_use[position->queue], position->serial,
                              memory_order_relaxed);
        if (usage->owned) {
            extend(use->writes ? &usage->written : &usage->read, use, position);
        }
    }
}
