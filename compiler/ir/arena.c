/* The arena that holds all of an IR's memory, with its instructions and its table of types and
 * constants. */
#include "compiler/ir/build.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#ifdef WF_SANITIZED /* each allocation stands alone, so that an access past its end is seen */
#define CHUNK_SIZE ((size_t)0)
#else
#define CHUNK_SIZE ((size_t)32 << 10)
#endif
#define MAX_MEMORY ((size_t)768 << 20)

typedef struct chunk {
    struct chunk *next;
    uint64_t data[];
} chunk;

typedef struct wf_ir_arena {
    chunk *chunks;
    char *spare;
    size_t spare_size, total_size;
    uint32_t def_capacity;
    wf_inst **interned; /* open addressing, under half full */
    uint32_t interned_capacity, interned_count;
    wf_inst *cursor;
    uint32_t line;
} wf_ir_arena;

static weft_status run_until_failure(wf_ir *ir, void (*work)(wf_ir *, void *), void *context) {
    if (setjmp(ir->escape) == 0) {
        work(ir, context);
    }
    return ir->status;
}

weft_status wf_ir_run(void (*work)(wf_ir *ir, void *context), void *context) {
    wf_ir_arena arena = {0};
    wf_ir ir = {.arena = &arena, .bound = 1};
    weft_status status = run_until_failure(&ir, work, context);
    while (arena.chunks) {
        chunk *next = arena.chunks->next;
        free(arena.chunks);
        arena.chunks = next;
    }
    return status;
}

void wf_ir_fail(wf_ir *ir, weft_status status, const char *format, ...) {
    wf_bytes message = {0};
    va_list arguments;
    va_start(arguments, format);
    wf_bytes_vprintf(&message, format, arguments);
    va_end(arguments);
    ir->status = message.failed ? wf_out_of_memory() : wf_fail(status, "%s", message.data);
    wf_bytes_free(&message);
    longjmp(ir->escape, 1);
}

static void *add_chunk(wf_ir *ir, size_t size) {
    wf_ir_arena *arena = ir->arena;
    arena->total_size += size;
    if (arena->total_size > MAX_MEMORY) {
        wf_ir_refuse(ir, "the kernel is too large: translating it takes over %zu MiB",
                     MAX_MEMORY >> 20);
    }
    chunk *added = calloc(1, sizeof *added + size);
    if (!added) {
        ir->status = wf_out_of_memory();
        longjmp(ir->escape, 1);
    }
    added->next = arena->chunks;
    arena->chunks = added;
    return added->data;
}

void *wf_ir_alloc(wf_ir *ir, size_t count, size_t size) {
    wf_ir_arena *arena = ir->arena;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > MAX_MEMORY) {
        bytes = MAX_MEMORY + 1;
    }
    bytes = wf_max(bytes, 1);
    if (bytes > CHUNK_SIZE / 4) {
        return add_chunk(ir, bytes);
    }
    bytes = wf_round_up(bytes, 8);
    if (bytes > arena->spare_size) {
        arena->spare = add_chunk(ir, CHUNK_SIZE);
        arena->spare_size = CHUNK_SIZE;
    }
    arena->spare_size -= bytes;
    return arena->spare + arena->spare_size;
}

static void grow_defs(wf_ir *ir) {
    if (ir->bound >= WF_MAX_INSTRUCTIONS) {
        wf_ir_refuse(ir, "the kernel is too large: it has over %u instructions once inlined",
                     WF_MAX_INSTRUCTIONS);
    }
    ir->arena->def_capacity = (uint32_t)wf_max(2 * ir->bound, 512);
    wf_inst **defs = wf_ir_alloc(ir, ir->arena->def_capacity, sizeof *defs);
    if (ir->defs) {
        memcpy(defs, ir->defs, ir->bound * sizeof *defs);
    }
    ir->defs = defs;
}

wf_inst *wf_create(wf_ir *ir, uint32_t op, wf_id type, uint32_t count, const uint32_t *args) {
    if (ir->bound >= ir->arena->def_capacity) {
        grow_defs(ir);
    }
    wf_inst *inst = wf_ir_alloc(ir, 1, sizeof *inst + count * sizeof *args);
    *inst = (wf_inst){.op = op, .id = ir->bound++, .type = type, .count = count};
    inst->args = (uint32_t *)(inst + 1);
    if (args) {
        memcpy(inst->args, args, count * sizeof *args);
    }
    ir->defs[inst->id] = inst;
    return inst;
}

void wf_link(wf_list *list, wf_inst *before, wf_inst *inst) {
    inst->next = before;
    inst->previous = before ? before->previous : list->last;
    *(inst->previous ? &inst->previous->next : &list->first) = inst;
    *(before ? &before->previous : &list->last) = inst;
}

void wf_unlink(wf_list *list, wf_inst *inst) {
    *(inst->previous ? &inst->previous->next : &list->first) = inst->next;
    *(inst->next ? &inst->next->previous : &list->last) = inst->previous;
}

wf_inst *wf_set_cursor(wf_ir *ir, wf_inst *before) {
    wf_inst *old = ir->arena->cursor;
    ir->arena->cursor = before;
    return old;
}

void wf_set_line(wf_ir *ir, uint32_t line) {
    ir->arena->line = line;
}

uint32_t wf_current_line(const wf_ir *ir) {
    return ir->arena->cursor ? ir->arena->cursor->line : ir->arena->line;
}

wf_id wf_insert(wf_ir *ir, wf_inst *inst) {
    wf_id folded = wf_fold(ir, inst);
    if (folded) {
        return folded;
    }
    inst->line = wf_current_line(ir);
    wf_link(&ir->body, ir->arena->cursor, inst);
    return inst->id;
}

static wf_inst **find_interned(const wf_ir_arena *arena, uint32_t op, wf_id type, uint32_t count,
                               const uint32_t *args) {
    size_t size = count * sizeof *args;
    for (uint64_t n = XXH3_64bits_withSeed(args, size, (uint64_t)type << 32 | op);; n++) {
        wf_inst **entry = &arena->interned[n & (arena->interned_capacity - 1)];
        const wf_inst *inst = *entry;
        if (!inst || (inst->op == op && inst->type == type && inst->count == count &&
                      (!count || memcmp(inst->args, args, size) == 0))) {
            return entry;
        }
    }
}

void wf_reintern(wf_ir *ir) {
    wf_ir_arena *arena = ir->arena;
    arena->interned_count = 0;
    WF_EACH(inst, ir->globals) {
        arena->interned_count++;
    }
    arena->interned_capacity = 128;
    while (arena->interned_capacity < 4 * arena->interned_count) {
        arena->interned_capacity *= 2;
    }
    arena->interned = wf_ir_alloc(ir, arena->interned_capacity, sizeof *arena->interned);
    WF_EACH(inst, ir->globals) {
        wf_inst **entry = find_interned(arena, inst->op, inst->type, inst->count, inst->args);
        if (!*entry) {
            *entry = inst;
        }
    }
}

void wf_measure_type(wf_ir *ir, wf_inst *type) {
    uint64_t size = 0;
    uint32_t alignment = 1;
    if (type->op == SpvOpTypeStruct) {
        for (uint32_t n = 0; n < type->count; n++) {
            const wf_inst *member = wf_def(ir, type->args[n]);
            size = wf_round_up(size, member->alignment) + member->size;
            alignment = (uint32_t)wf_max(alignment, member->alignment);
        }
        size = wf_round_up(size, alignment);
    } else if (wf_part_count(ir, type->id)) {
        const wf_inst *part = wf_def(ir, type->args[0]);
        size = (uint64_t)part->size * wf_part_count(ir, type->id);
        alignment = part->alignment;
    } else {
        size = alignment = wf_scalar_width(ir, type->id) / 8;
    }
    if (size > WF_MAX_TYPE_SIZE) {
        wf_ir_refuse(ir, "the kernel has a variable or value of %llu bytes; the limit is %u",
                     (unsigned long long)size, WF_MAX_TYPE_SIZE);
    }
    type->size = (uint32_t)size;
    type->alignment = alignment;
}

wf_id wf_intern(wf_ir *ir, uint32_t op, wf_id type, uint32_t count, const uint32_t *args) {
    wf_ir_arena *arena = ir->arena;
    if (2 * arena->interned_count >= arena->interned_capacity) {
        wf_reintern(ir);
    }
    wf_inst **entry = find_interned(arena, op, type, count, args);
    if (!*entry) {
        *entry = wf_create(ir, op, type, count, args);
        arena->interned_count++;
        wf_link(&ir->globals, NULL, *entry);
        if (!type) {
            wf_measure_type(ir, *entry);
        }
    }
    return (*entry)->id;
}
