/* A hash table of names, and an arena for what they stand for. */
#ifndef WEFT_COMPILER_FRONTENDS_TEXT_SYMBOLS_H
#define WEFT_COMPILER_FRONTENDS_TEXT_SYMBOLS_H

#include "base/bytes.h"

/* Zero is an empty table. */
typedef struct wf_symbol_table {
    struct wf_symbol_slot *slots;
    size_t count, capacity;
    wf_bytes blocks; /* pointers to all that was allocated */
} wf_symbol_table;

/* `scope` is any pointer, or null: equal names in different scopes are different keys. Returns null
 * for a name that has not been set. */
void *wf_symbol_get(const wf_symbol_table *table, const void *scope, const char *name,
                    size_t length);
/* The table borrows `name`. */
void wf_symbol_set(wf_symbol_table *table, const void *scope, const char *name, size_t length,
                   void *value);

/* Returns zeroed memory that lives as long as the table, or null. */
void *wf_symbol_allocate(wf_symbol_table *table, size_t size);
/* Returns text that lives as long as the table, or "" if there is no memory. */
WF_PRINTF(2, 3) const char *wf_symbol_printf(wf_symbol_table *table, const char *format, ...);

/* Frees everything. Returns `status`, unless an earlier call ran out of memory. */
weft_status wf_symbol_table_free(wf_symbol_table *table, weft_status status);

#endif
