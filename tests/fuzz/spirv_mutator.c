/* Changes to bytes rarely get past the validator. These change instructions, and mostly keep the
 * rules of types and of dominance. */
#include "tests/fuzz/fuzz.h"

#include "base/util.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <string.h>

enum { BOUND_WORD = 3, HEADER_WORDS = 5, MAX_WORDS = 1 << 16, TRIES = 200 };

typedef enum role { HEAD, TYPE, RESULT, ID, LITERAL, TEXT } role;

typedef struct instruction {
    uint32_t at, length, op, type, id;
    uint32_t function, block; /* the ids that start them; 0 outside any */
    bool in_first_block;
} instruction;

typedef struct module {
    uint32_t *words;
    uint32_t size, capacity, count;
    unsigned seed;
    instruction instructions[MAX_WORDS];
    uint32_t definition[MAX_WORDS]; /* by id */
    uint8_t roles[MAX_WORDS];
} module;

static uint32_t below(module *m, uint32_t limit) {
    return (uint32_t)rand_r(&m->seed) % limit;
}

static role role_of(spv_operand_type_t type) {
    switch (type) {
    case SPV_OPERAND_TYPE_TYPE_ID:
        return TYPE;
    case SPV_OPERAND_TYPE_RESULT_ID:
        return RESULT;
    case SPV_OPERAND_TYPE_ID:
    case SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID:
    case SPV_OPERAND_TYPE_SCOPE_ID:
        return ID;
    case SPV_OPERAND_TYPE_LITERAL_STRING:
        return TEXT;
    default:
        return LITERAL;
    }
}

static spv_result_t note(void *context, const spv_parsed_instruction_t *parsed) {
    module *m = context;
    instruction *noted = &m->instructions[m->count];
    *noted = m->count ? noted[-1] : (instruction){.at = HEADER_WORDS};
    noted->at += noted->length;
    noted->length = parsed->num_words;
    noted->op = parsed->opcode;
    noted->type = parsed->type_id;
    noted->id = parsed->result_id;
    if (noted->op == SpvOpFunction) {
        noted->function = noted->id;
        noted->block = 0;
        noted->in_first_block = true;
    } else if (noted->op == SpvOpLabel) {
        noted->in_first_block = !noted->block;
        noted->block = noted->id;
    }
    m->roles[noted->at] = HEAD;
    for (uint32_t n = 0; n < parsed->num_operands; n++) {
        const spv_parsed_operand_t *operand = &parsed->operands[n];
        memset(m->roles + noted->at + operand->offset, (int)role_of(operand->type),
               operand->num_words);
    }
    m->definition[noted->id % MAX_WORDS] = m->count++;
    return SPV_SUCCESS;
}

static bool parse(module *m) {
    static spv_context context;
    context = context ? context : spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    m->count = 0;
    return m->size > HEADER_WORDS &&
           spvBinaryParse(context, m, m->words, m->size, NULL, note, NULL) == SPV_SUCCESS;
}

static const instruction *defined(const module *m, uint32_t id) {
    return &m->instructions[m->definition[id % MAX_WORDS] % m->count];
}

static const instruction *any_instruction(module *m) {
    return &m->instructions[below(m, m->count)];
}

/* An id of the same type as `id`, or a type or a label like it, that `user` can see. */
static uint32_t stand_in(module *m, const instruction *user, uint32_t id) {
    const instruction *old = defined(m, id);
    bool careless = below(m, 8) == 0; /* to find what the validator does not check */
    for (int try = 0; try < TRIES; try++) {
        const instruction *other = any_instruction(m);
        bool alike = careless    ? other->id && !other->type == !old->type
                     : old->type ? other->type == old->type
                                 : other->op == old->op;
        bool beside = other->function == user->function;
        bool dominates = other->at < user->at && (!other->function || other->block == user->block ||
                                                  (beside && other->in_first_block));
        if (other != old && alike && (other->op == SpvOpLabel ? beside : dominates)) {
            return other->id;
        }
    }
    return id;
}

static uint32_t other_number(module *m, uint32_t old) {
    static const uint32_t edges[] = {0,  1,  2,   3,       4,         8,        16,
                                     32, 64, 255, 1 << 16, INT32_MAX, 1U << 31, ~0U};
    const uint32_t choices[] = {edges[below(m, WF_COUNT(edges))],
                                old + below(m, 9) - 4,
                                old ^ 1U << below(m, 32),
                                below(m, 82),
                                old * 2,
                                old / 2};
    return choices[below(m, WF_COUNT(choices))];
}

static bool change_operand(module *m, const instruction *inst) {
    uint32_t at = inst->at + below(m, inst->length);
    uint32_t old = m->words[at];
    if (m->roles[at] == ID || (m->roles[at] == TYPE && below(m, 4) == 0)) {
        m->words[at] = stand_in(m, inst, old);
    } else if (m->roles[at] == LITERAL) {
        m->words[at] = other_number(m, old);
    } else if (m->roles[at] == TEXT && inst->op == SpvOpString) {
        static const char marks[] = "%%%lv234dufpx.*\"\\\n";
        ((char *)&m->words[at])[below(m, 4)] = marks[below(m, sizeof marks - 1)];
    }
    return m->words[at] != old;
}

/* Operations with like operands have neighbouring numbers. */
static bool change_opcode(module *m, const instruction *inst) {
    bool operation = inst->op >= SpvOpConvertFToU && inst->op != SpvOpPhi;
    uint32_t op = inst->op + below(m, 13) - 6;
    if (inst->op == SpvOpConstant && below(m, 2)) {
        op = SpvOpSpecConstant;
    } else if (inst->op == SpvOpConstantTrue || inst->op == SpvOpConstantFalse) {
        op = SpvOpConstantTrue + SpvOpConstantFalse - inst->op;
    } else if (!operation || !inst->type || !inst->block) {
        return false;
    }
    m->words[inst->at] = inst->length << 16 | op;
    return op != inst->op;
}

static bool splice(module *m, uint32_t at, uint32_t removed, const uint32_t *added,
                   uint32_t count) {
    if (m->size - removed + count > m->capacity) {
        return false;
    }
    memmove(m->words + at + count, m->words + at + removed,
            (m->size - at - removed) * sizeof *added);
    memcpy(m->words + at, added, count * sizeof *added);
    m->size += count - removed;
    return true;
}

/* Makes a value undefined, null or a copy of another, or drops a statement or a decoration. */
static bool blank(module *m, const instruction *inst) {
    if (!inst->id) {
        bool optional = inst->op == SpvOpStore || inst->op == SpvOpDecorate ||
                        inst->op == SpvOpMemberDecorate || inst->op == SpvOpName ||
                        inst->op == SpvOpMemberName || inst->op == SpvOpExecutionMode;
        return optional && splice(m, inst->at, inst->length, (uint32_t[1]){0}, 0);
    }
    if (!inst->type || inst->op == SpvOpFunction || inst->op == SpvOpFunctionParameter ||
        inst->op == SpvOpVariable) {
        return false;
    }
    uint32_t op = below(m, 3) == 0 ? SpvOpUndef : inst->block ? SpvOpCopyObject : SpvOpConstantNull;
    uint32_t length = op == SpvOpCopyObject ? 4 : 3;
    const uint32_t words[] = {length << 16 | op, inst->type, inst->id, stand_in(m, inst, inst->id)};
    return splice(m, inst->at, inst->length, words, length);
}

/* Passes an operand through a select, or through a second instruction like the one that made it. */
static bool lengthen(module *m, const instruction *inst) {
    uint32_t at = inst->at + below(m, inst->length);
    const instruction *source = defined(m, m->words[at]);
    uint32_t words[16];
    if (!inst->block || m->roles[at] != ID || !source->type || source->length > WF_COUNT(words)) {
        return false;
    }
    uint32_t id = m->words[BOUND_WORD];
    uint32_t length = source->length;
    const instruction *condition = any_instruction(m);
    for (int try = 0; try < TRIES && defined(m, condition->type)->op != SpvOpTypeBool; try++) {
        condition = any_instruction(m);
    }
    if (!source->block || source->op == SpvOpVariable || below(m, 3) == 0) {
        const uint32_t select[] = {6 << 16 | SpvOpSelect,
                                   source->type,
                                   id,
                                   stand_in(m, inst, condition->id),
                                   source->id,
                                   stand_in(m, inst, source->id)};
        length = WF_COUNT(select);
        memcpy(words, select, sizeof select);
    } else {
        memcpy(words, m->words + source->at, length * sizeof *words);
        words[2] = id;
        uint32_t n = below(m, length);
        words[n] = m->roles[source->at + n] == ID ? stand_in(m, inst, words[n]) : words[n];
    }
    if (!splice(m, inst->at, 0, words, length)) {
        return false;
    }
    m->words[at + length] = id;
    m->words[BOUND_WORD]++;
    return true;
}

/* Copies a statement or a decoration to another place. */
static bool repeat(module *m, const instruction *inst) {
    const instruction *place = any_instruction(m);
    uint32_t words[16];
    bool statement = inst->block && (inst->op < SpvOpPhi || inst->op == SpvOpReturn);
    bool fits = inst->block ? statement && place->function == inst->function && place->block
                            : place->op == inst->op;
    if (inst->id || !fits || inst->length > WF_COUNT(words)) {
        return false;
    }
    memcpy(words, m->words + inst->at, inst->length * sizeof *words);
    for (uint32_t n = 1; n < inst->length; n++) {
        if (m->roles[inst->at + n] == ID && (!inst->block || defined(m, words[n])->function)) {
            words[n] = stand_in(m, place, words[n]);
        }
    }
    return splice(m, place->at, 0, words, inst->length);
}

/* Turns a branch into a return, or a conditional branch into a plain one. */
static bool cut_flow(module *m, const instruction *inst) {
    if (inst->op == SpvOpBranch) {
        const uint32_t end = 1 << 16 | (below(m, 2) ? SpvOpReturn : SpvOpUnreachable);
        return splice(m, inst->at, inst->length, &end, 1);
    }
    if (inst->op != SpvOpBranchConditional) {
        return false;
    }
    const uint32_t branch[] = {2 << 16 | SpvOpBranch, m->words[inst->at + 2 + below(m, 2)]};
    uint32_t start = inst[-1].op == SpvOpSelectionMerge ? inst[-1].at : inst->at;
    return splice(m, start, inst->at + inst->length - start, branch, WF_COUNT(branch));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static bool (*const changes[])(module *, const instruction *) = {
        change_operand, change_operand, change_operand, change_operand, change_opcode,
        change_opcode,  blank,          lengthen,       repeat,         cut_flow};
    static module m;
    m.words = (uint32_t *)data;
    m.size = (uint32_t)(size / sizeof *m.words);
    m.capacity = (uint32_t)wf_min(max_size / sizeof *m.words, MAX_WORDS);
    m.seed = seed;
    if (m.size > m.capacity || !parse(&m)) {
        return size;
    }
    bool (*change)(module *, const instruction *) = changes[below(&m, WF_COUNT(changes))];
    for (int try = 0; try < TRIES && !change(&m, any_instruction(&m)); try++) {
    }
    if (below(&m, 2)) {
        m.words[FUZZ_GENERATOR_WORD] = (uint32_t)rand_r(&m.seed) * 2654435761U;
    }
    return m.size * sizeof *m.words;
}
