#include "isa/chip.h"

#include <string.h>

static const chip chips[] = {
    {"gfx90a", 9, 64, .packs_thread_ids = true, .flushes_half_products = true},
    {"gfx942", 9, 64, .packs_thread_ids = true},
    {"gfx1030", 10, 32, .packs_thread_ids = false},
    {"gfx1100", 11, 32, .packs_thread_ids = true},
    {"gfx1201", 12, 32, .packs_thread_ids = true},
};

const chip *find_chip(const char *architecture) {
    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++) {
        if (strcmp(chips[i].architecture, architecture) == 0) {
            return &chips[i];
        }
    }
    return NULL;
}
