#include "compiler/frontends/text/symbols.h"

#include "base/digest.h"

#include <stdlib.h>
#include <string.h>

typedef struct wf_symbol_slot {
    const void *scope;
    const char *name;
    size_t length;
    void *value;
} wf_symbol_slot;

/* The slot that has the key, or the free one where it would go. */
static wf_symbol_slot *find(const wf_symbol_table *table, const void *scope, const char *name,
                            size_t length) {
    size_t at = wf_digest_of(name, length).low + wf_digest_of(&scope, sizeof scope).low;
    for (;; at++) {
        wf_symbol_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->name || (slot->scope == scope && slot->length == length &&
                            memcmp(slot->name, name, length) == 0)) {
            return slot;
        }
    }
}

void *wf_symbol_get(const wf_symbol_table *table, const void *scope, const char *name,
                    size_t length) {
    return table->slots ? find(table, scope, name, length)->value : NULL;
}

static bool grow(wf_symbol_table *table) {
    wf_symbol_table old = *table;
    size_t capacity = old.capacity ? 2 * old.capacity : 256;
    wf_symbol_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots) {
        table->blocks.failed = true;
        return false;
    }
    table->slots = slots;
    table->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        const wf_symbol_slot *slot = &old.slots[i];
        if (slot->name) {
            *find(table, slot->scope, slot->name, slot->length) = *slot;
        }
    }
    free(old.slots);
    return true;
}

void wf_symbol_set(wf_symbol_table *table, const void *scope, const char *name, size_t length,
                   void *value) {
    if (2 * table->count < table->capacity || grow(table)) {
        wf_symbol_slot *slot = find(table, scope, name, length);
        table->count += !slot->name;
        *slot = (wf_symbol_slot){scope, name, length, value};
    }
}

static void *adopt(wf_symbol_table *table, void *block) {
    table->blocks.failed |= !block;
    wf_bytes_append(&table->blocks, (const void *)&block, sizeof block);
    if (table->blocks.failed) {
        free(block);
        return NULL;
    }
    return block;
}

void *wf_symbol_allocate(wf_symbol_table *table, size_t size) {
    return adopt(table, calloc(1, size));
}

const char *wf_symbol_printf(wf_symbol_table *table, const char *format, ...) {
    wf_bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = adopt(table, text.data);
    return kept ? kept : "";
}

weft_status wf_symbol_table_free(wf_symbol_table *table, weft_status status) {
    status = table->blocks.failed ? wf_out_of_memory() : status;
    for (size_t i = 0; i < table->blocks.size / sizeof(void *); i++) {
        free(((void **)table->blocks.data)[i]);
    }
    wf_bytes_free(&table->blocks);
    free(table->slots);
    *table = (wf_symbol_table){0};
    return status;
}
