#include "backends/transfer.h"

#include "base/cache.h"
#include "base/stack.h"
#include "base/util.h"

enum {
    BYTES_PER_THREAD = 16,
    BINDING_ALIGNMENT = 256,  /* Every driver that binds at an offset can bind at these. */
    MAX_PART_SIZE = 64 << 20, /* Every driver can bind this much, and cover it with one grid. */
};

static const uint32_t spirv[] =
#include "transfer.spv.inc"
    ;

static bool needs_shifts(const wf_transfer_kernel *kernel) {
    return kernel->traits->storage_alignment == 0;
}

static uint32_t block_size(const wf_transfer_kernel *kernel) {
    const wf_transfer_part *part = NULL;
    return sizeof part->block - (needs_shifts(kernel) ? 0 : sizeof part->block.shifts);
}

/* ---- The program ---- */

/* CUDA's compiler would otherwise hold up each run of a program for some 40 ms. */
static weft_status create_through_cache(wf_transfer_kernel *kernel, wf_program_desc desc,
                                        wf_program **program) {
    wf_digest key = wf_cache_key("transfer");
    wf_digest_add(&key, desc.code.text->data, desc.code.text->size);
    wf_digest_add(&key, &kernel->traits->target, sizeof kernel->traits->target);
    wf_digest_add_text(&key, kernel->traits->compiler);
    wf_bytes binary = {0};
    weft_status status = WEFT_ERROR_INVALID;
    if (wf_cache_load(key, &binary)) {
        wf_program_desc cached = desc;
        cached.code.text = NULL;
        cached.cached = &binary;
        status = kernel->create_program(kernel->device, &cached, NULL, NULL, program);
    }
    if (status != WEFT_OK) {
        wf_bytes_truncate(&binary, 0);
        status = kernel->create_program(kernel->device, &desc, &binary, NULL, program);
        if (status == WEFT_OK && binary.size) {
            wf_cache_store(key, &binary);
        }
    }
    wf_bytes_free(&binary);
    return status;
}

static weft_status create_from_module(wf_transfer_kernel *kernel, const wf_module *module,
                                      wf_program **program) {
    /* The two ranges are apart, but may share an allocation. */
    unsigned variant = (kernel->traits->tracks_allocations ? WF_VARIANT_OVERLAPPING : 0) |
                       (needs_shifts(kernel) ? WF_VARIANT_SHIFTED | WF_VARIANT_LARGE : 0);
    wf_generated generated;
    weft_status status = wf_module_generate(
        module, &(wf_generate_options){.target = &kernel->traits->target, .variant = variant},
        &generated);
    if (status == WEFT_OK) {
        const wf_program_desc desc = {
            .code = {generated.language, &generated.code, "weft_transfer", WF_ENTRY_NAME},
            .info = &wf_module_reflection(module)->linkage,
            .variant = variant,
            .calling = generated.calling,
            .slot_count = 2,
        };
        status = create_through_cache(kernel, desc, program);
    }
    wf_bytes_free(&generated.code);
    return status;
}

static weft_status build(void *context) {
    wf_transfer_kernel *kernel = context;
    const weft_constant constants[] = {
        {.id = 0, .integer = kernel->group_size},
        {.id = 1, .integer = kernel->traits->target.cross_compiler != WF_CROSS_COMPILER_NAGA},
    };
    const weft_kernel_options options = {
        .constants = constants, .constant_count = WF_COUNT(constants), .unchecked = true};
    wf_module *module = NULL;
    wf_program *program = NULL;
    WF_TRY(wf_module_create(spirv, sizeof spirv, NULL, &options, &module));
    weft_status status = create_from_module(kernel, module, &program);
    wf_module_destroy(module);
    kernel->program = status == WEFT_OK ? program : NULL;
    return status;
}

weft_status wf_transfer_kernel_build(wf_transfer_kernel *kernel) {
    return kernel->program ? WEFT_OK : wf_call_with_large_stack(build, kernel);
}

/* ---- Dispatches ---- */

/* Takes `size` bytes off the front of a range, and sets `slot` to a binding that holds them.
 * Returns their offset in that binding. */
static int32_t take_front(wf_range *range, uint64_t size, wf_range *slot) {
    uint64_t skipped = range->offset % BINDING_ALIGNMENT;
    *slot = (wf_range){range->memory, range->offset - skipped,
                       wf_round_up(skipped + size, sizeof(uint32_t))};
    range->offset += size;
    range->size -= size;
    return (int32_t)skipped;
}

bool wf_transfer_next_part(const wf_transfer_kernel *kernel, wf_command *rest,
                           wf_transfer_part *part) {
    bool fills = rest->type == WF_FILL;
    wf_range *to = fills ? &rest->fill.to : &rest->copy.to;
    uint64_t size = wf_min(to->size, MAX_PART_SIZE - to->offset % BINDING_ALIGNMENT);
    if (size == 0) {
        return false;
    }
    part->block.to = take_front(to, size, &part->slots[0]);
    part->slots[1] = part->slots[0]; /* A fill reads nothing, but must bind something. */
    part->block.from = fills ? -1 : take_front(&rest->copy.from, size, &part->slots[1]);
    part->block.size = (int32_t)size;
    part->block.pattern = fills ? rest->fill.pattern : 0;
    for (size_t i = 0; i < WF_COUNT(part->slots) && needs_shifts(kernel); i++) {
        wf_range *slot = &part->slots[i];
        part->block.shifts[i] = slot->offset;
        *slot = (wf_range){slot->memory, 0, slot->offset + slot->size};
    }
    uint64_t tile_size = (uint64_t)kernel->group_size * BYTES_PER_THREAD;
    part->dispatch = (wf_dispatch){
        .program = kernel->program,
        .groups = {(uint32_t)wf_divide_up((uint64_t)part->block.to + size, tile_size), 1, 1},
        .slots = part->slots,
        .slot_count = WF_COUNT(part->slots),
        .block = &part->block,
        .block_size = block_size(kernel),
    };
    return true;
}
