/* Turns the placeholders of doubles.hlsl into calls. The functions are compiled from doubles.glsl,
 * and join the module with their ids moved past its own. */
#include "compiler/frontends/glsl/glsl.h"
#include "compiler/frontends/hlsl/module.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <stdlib.h>
#include <string.h>

#define PLACEHOLDER_PREFIX "_wf_opaque_call_"
#define FUNCTION_PREFIX "wf_"

/* The words of OpExtInst Fma. */
enum { FMA_SET = 3, FMA_OPERATION, FMA_X, FMA_Y, FMA_CONSTANT, FMA_LENGTH };

extern const weft_source wf_hlsl_double_functions[];

typedef struct linker {
    wf_editor *module;
    uint32_t *ids; /* for each of the library's ids, the module's */
    uint32_t glsl; /* the module's import of GLSL.std.450 */
    bool in_function;
} linker;

/* The name of the intrinsic that an instruction stands for, or null. */
static const char *placeholder_name(const wf_editor *module, const uint32_t *inst) {
    if (wf_opcode(inst) != SpvOpExtInst || wf_length(inst) != FMA_LENGTH ||
        inst[FMA_OPERATION] != GLSLstd450Fma) {
        return NULL;
    }
    WF_EACH_GLOBAL(module, at) {
        const char *name = (const char *)(at + 2);
        if (wf_opcode(at) == SpvOpName && at[1] == inst[FMA_CONSTANT] &&
            strncmp(name, PLACEHOLDER_PREFIX, strlen(PLACEHOLDER_PREFIX)) == 0) {
            return name + strlen(PLACEHOLDER_PREFIX);
        }
    }
    return NULL;
}

/* glslang names a function as in "wf_exp(d1;d1;". */
static void call_by_name(const linker *link, const char *name, uint32_t function) {
    if (strncmp(name, FUNCTION_PREFIX, strlen(FUNCTION_PREFIX)) != 0) {
        return;
    }
    name += strlen(FUNCTION_PREFIX);
    for (uint32_t *at = link->module->first; at < link->module->end; at += wf_length(at)) {
        const char *wanted = placeholder_name(link->module, at);
        if (wanted && wf_is_among(name, strcspn(name, "("), wanted)) {
            const uint32_t call[FMA_LENGTH] = {6 << SpvWordCountShift | SpvOpFunctionCall,
                                               at[1],
                                               at[2],
                                               function,
                                               at[FMA_X],
                                               at[FMA_Y],
                                               2 << SpvWordCountShift | SpvOpNop};
            memcpy(at, call, sizeof call);
        }
    }
}

/* The id of a declaration that differs from `type` only in that, or 0. */
static uint32_t find_type(const uint32_t *at, const uint32_t *end, const uint32_t *type) {
    for (; at < end; at += wf_length(at)) {
        if (*at == *type && memcmp(at + 2, type + 2, (wf_length(type) - 2) * sizeof *type) == 0) {
            return at[1];
        }
    }
    return 0;
}

/* SPIR-V allows these types only once. */
static uint32_t find_equal_type(const wf_editor *module, const uint32_t *inst, size_t added_size) {
    uint32_t op = wf_opcode(inst);
    if ((op < SpvOpTypeVoid || op > SpvOpTypeMatrix) && op != SpvOpTypeFunction) {
        return 0;
    }
    const uint32_t *added = (const uint32_t *)module->globals.data;
    uint32_t own = find_type(module->first, module->end, inst);
    return own ? own : find_type(added, added + added_size / sizeof *added, inst);
}

/* The section that takes an instruction, or null for one of the library's header. */
static wf_bytes *section_for(linker *link, const spv_parsed_instruction_t *inst) {
    link->in_function |= inst->opcode == SpvOpFunction;
    if (link->in_function) {
        return &link->module->functions;
    }
    if (inst->opcode == SpvOpDecorate) {
        return inst->words[2] == SpvDecorationNoContraction ? &link->module->decorations : NULL;
    }
    return inst->result_id && inst->opcode != SpvOpExtInstImport ? &link->module->globals : NULL;
}

static spv_result_t add_instruction(void *context, const spv_parsed_instruction_t *inst) {
    linker *link = context;
    if (inst->opcode == SpvOpExtInstImport) {
        link->ids[inst->result_id] = link->glsl;
    } else if (inst->opcode == SpvOpName) {
        call_by_name(link, (const char *)(inst->words + 2), link->ids[inst->words[1]]);
    }
    wf_bytes *section = section_for(link, inst);
    if (!section) {
        return SPV_SUCCESS;
    }
    size_t start = section->size;
    uint32_t *words = wf_bytes_extend(section, inst->num_words * sizeof *words);
    if (!words) {
        return SPV_ERROR_OUT_OF_MEMORY;
    }
    memcpy(words, inst->words, inst->num_words * sizeof *words);
    for (const spv_parsed_operand_t *each = inst->operands;
         each < inst->operands + inst->num_operands; each++) {
        if (each->type == SPV_OPERAND_TYPE_ID || each->type == SPV_OPERAND_TYPE_TYPE_ID ||
            each->type == SPV_OPERAND_TYPE_RESULT_ID) {
            words[each->offset] = link->ids[words[each->offset]];
        }
    }
    uint32_t equal = find_equal_type(link->module, words, start);
    if (equal) {
        link->ids[inst->result_id] = equal;
        wf_bytes_truncate(section, start);
    }
    return SPV_SUCCESS;
}

static weft_status link_library(linker *link, const wf_bytes *library) {
    const uint32_t *words = (const uint32_t *)library->data;
    uint32_t bound = words[WF_BOUND_WORD];
    link->ids = calloc(bound, sizeof *link->ids);
    if (!link->ids) {
        return wf_out_of_memory();
    }
    for (uint32_t id = 1; id < bound; id++) {
        link->ids[id] = link->module->bound++;
    }
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_result_t result = spvBinaryParse(context, link, words, library->size / sizeof *words, NULL,
                                         add_instruction, NULL);
    spvContextDestroy(context);
    free(link->ids);
    return result == SPV_SUCCESS ? WEFT_OK : wf_out_of_memory();
}

weft_status wf_hlsl_link_double_functions(wf_editor *module) {
    linker link = {.module = module};
    wf_source source = {.language = WEFT_LANGUAGE_GLSL, .name = wf_hlsl_double_functions[0].path};
    wf_bytes_printf(&source.code, "%svoid main() {\n",
                    (const char *)wf_hlsl_double_functions[0].code);
    for (const uint32_t *at = module->first; at < module->end; at += wf_length(at)) {
        const char *name = placeholder_name(module, at);
        if (name) {
            wf_bytes_printf(&source.code, FUNCTION_PREFIX "%s(0, 0);\n", name);
            link.glsl = at[FMA_SET];
        }
    }
    wf_bytes_printf(&source.code, "}\n");
    wf_bytes library = {0}, consulted = {0};
    weft_status status = wf_bytes_status(&source.code);
    if (status == WEFT_OK && link.glsl) {
        status = wf_glsl_to_spirv(&source, &(weft_kernel_options){0}, WF_SPIRV_VERSION(1, 3),
                                  &library, &consulted);
        status = status == WEFT_OK ? link_library(&link, &library) : status;
    }
    wf_bytes_free(&source.code);
    wf_bytes_free(&library);
    wf_bytes_free(&consulted);
    return status;
}
