/* Calls that become one instruction instead of being inlined. */
#include "compiler/frontends/spirv/reader.h"

#include <string.h>

static const char *name_of(const wf_reader *reader, uint32_t id) {
    for (const wf_source_annotation *note = reader->entries[id].notes; note; note = note->next) {
        if (wf_opcode(note->words) == SpvOpName) {
            return (const char *)(note->words + 2);
        }
    }
    return "";
}

static uint32_t find_tile_memory(wf_reader *reader) {
    WF_EACH_WORDS(words, reader->words + WF_HEADER_WORDS, reader->first_function) {
        if (wf_opcode(words) == SpvOpVariable && words[3] == SpvStorageClassWorkgroup &&
            strcmp(name_of(reader, words[2]), WF_TILE_MEMORY) == 0) {
            reader->tile_memory = words[2];
        }
    }
    return reader->tile_memory;
}

bool wf_read_intrinsic(wf_reader *reader, const uint32_t *words, wf_id *result) {
    const wf_read_options *options = reader->options;
    wf_intrinsic which = options->find_intrinsic
                             ? options->find_intrinsic(reader->ir, name_of(reader, words[3]))
                             : WF_NO_INTRINSIC;
    bool has_tiles = which != WF_INTRINSIC_PREFETCH;
    if (!which || (has_tiles && !(reader->tile_memory || find_tile_memory(reader)))) {
        return false;
    }
    wf_pointer memory = {0};
    if (has_tiles) {
        wf_read_pointer(reader, reader->tile_memory, &memory);
    }
    uint32_t count = wf_length(words) - 4;
    bool by_value = !memory.placed;
    for (uint32_t n = 0; n < count; n++) {
        by_value &=
            wf_opcode(wf_words(reader, reader->entries[words[4 + n]].type)) != SpvOpTypePointer;
    }
    if (!by_value) {
        return false;
    }
    bool has_result = wf_opcode(wf_words(reader, words[1])) != SpvOpTypeVoid;
    wf_inst *inst = wf_create(reader->ir, WF_OP_INTRINSIC,
                              has_result ? wf_read_type(reader, words[1]) : 0, 2 + count, NULL);
    inst->args[0] = which;
    inst->args[1] = has_tiles ? wf_pointer_value(reader, &memory) : wf_uint(reader->ir, 0);
    for (uint32_t n = 0; n < count; n++) {
        inst->args[2 + n] = wf_read_value(reader, words[4 + n]);
    }
    wf_id id = wf_insert(reader->ir, inst);
    *result = has_result ? id : 0;
    return true;
}
