/* comgr disassembles each instruction, and the text is what gets decoded. So nothing here knows the
 * encodings, which change with every generation. */
#include "isa/decode.h"
#include "isa/wave.h"

#include <amd_comgr/amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct disassembly {
    const char *code;
    size_t size;
    char text[256];
} disassembly;

static uint64_t read_code(uint64_t from, char *to, uint64_t size, void *context) {
    const disassembly *self = context;
    size_t count = size < self->size - from ? size : self->size - from;
    memcpy(to, self->code + from, count);
    return count;
}

static void keep_text(const char *text, void *context) {
    disassembly *self = context;
    snprintf(self->text, sizeof self->text, "%s", text + strspn(text, " \t"));
}

static void ignore_address(uint64_t address, void *context) {
    (void)address;
    (void)context;
}

static void run_into_padding(wave *self, const instruction *in) {
    (void)in;
    fault(self, "the wave has left its code");
}

/* CDNA indexes VGPRs with a mode that changes the moves after it. RDNA has instructions for that.
 */
static void apply_index_mode(statement *s, const char **indexed_move) {
    if (is_named(s, "s_set_gpr_idx_on")) {
        *indexed_move = take_flag(s, "gpr_idx(SRC0)")  ? "v_movrels_b32"
                        : take_flag(s, "gpr_idx(DST)") ? "v_movreld_b32"
                                                       : NULL;
    } else if (is_named(s, "s_set_gpr_idx_off")) {
        *indexed_move = NULL;
    } else if (*indexed_move && s->name[0] == 'v') {
        rename_statement(s, "%s", is_named(s, "v_mov_b32") ? *indexed_move : "unknown");
    }
}

static void count_vgprs(const statement *s, program *result) {
    for (const operand *each = s->operands; each < s->operands + s->operand_count; each++) {
        if (each->kind == OPERAND_VGPR && each->index + each->count > (int)result->vgpr_count) {
            result->vgpr_count = each->index + each->count;
        }
    }
}

static bool decode_statement(statement *s, instruction *in) {
    static decoder *const decoders[] = {decode_control, decode_scalar, decode_cross_lane,
                                        decode_memory,  decode_matrix, decode_vector};
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        if (decoders[i](s, in)) {
            return took_all_modifiers(s);
        }
    }
    return false;
}

static bool decode_text(const chip *target, u32 first_word, const char **indexed_move,
                        instruction *in, program *result) {
    statement s = {.chip = target, .first_word = first_word};
    const char *second_text = parse_statement(in->text, &s);
    count_vgprs(&s, result);
    if (second_text) {
        statement second = {.chip = target};
        parse_statement(second_text, &second);
        count_vgprs(&second, result);
        return decode_dual(&s, &second, in);
    }
    apply_index_mode(&s, indexed_move);
    return decode_statement(&s, in);
}

static bool decode_all(const chip *target, amd_comgr_disassembly_info_t disassembler,
                       disassembly *source, program *result) {
    bool known = true;
    const char *indexed_move = NULL;
    for (uint64_t offset = 0, size = 0; offset < source->size; offset += size) {
        u32 word;
        memcpy(&word, source->code + offset, sizeof word);
        instruction *in = &result->instructions[result->count++];
        result->numbers[offset / 4] = (u32)result->count;
        if (word == 0) { /* the linker's padding between functions */
            size = sizeof word;
            *in = (instruction){.execute = run_into_padding, .text = strdup("padding")};
            continue;
        }
        if (amd_comgr_disassemble_instruction(disassembler, offset, source, &size)) {
            fprintf(stderr, "hip-emulator: %#010x starts no instruction\n", word);
            return false;
        }
        in->next_address = result->address + offset + size;
        in->text = strdup(source->text);
        if (!in->text || !decode_text(target, word, &indexed_move, in, result)) {
            fprintf(stderr, "hip-emulator: unknown instruction `%s`\n", source->text);
            known = false;
        }
    }
    result->instructions[result->count++] =
        (instruction){.execute = run_into_padding, .text = strdup("the end")};
    return known;
}

bool decode_program(const chip *target, const char *code, size_t size, program *result) {
    *result = (program){
        .instructions = calloc(size / 4 + 1, sizeof(instruction)),
        .address = (uintptr_t)code,
        .size = size,
        .numbers = calloc(size / 4 + 1, sizeof(u32)),
        .vgpr_count = 3, /* for the thread's ids */
    };
    char isa[64];
    snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", target->architecture);
    amd_comgr_disassembly_info_t disassembler;
    if (!result->instructions || !result->numbers ||
        amd_comgr_create_disassembly_info(isa, read_code, keep_text, ignore_address,
                                          &disassembler)) {
        return false;
    }
    disassembly source = {.code = code, .size = size};
    bool known = decode_all(target, disassembler, &source, result);
    amd_comgr_destroy_disassembly_info(disassembler);
    return known;
}

void free_program(program *self) {
    for (size_t i = 0; i < self->count; i++) {
        instruction *in = &self->instructions[i];
        if (in->execute == execute_vector_with_dpp) {
            free(in->vector.dpp);
        }
        free(in->text);
    }
    free(self->instructions);
    free(self->numbers);
}
