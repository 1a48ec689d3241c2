#include "compiler/ir/ir.h"

#include "compiler/ir/build.h"
#include "compiler/ir/intrinsics.h"
#include "compiler/ir/opcodes.h"
#include "compiler/ir/text.h"

#include <spirv-tools/libspirv.h>

typedef struct op_info {
    wf_op_kind kind;
    uint16_t first_literal, literal_count;
} op_info;

#define INFO(op, kind, first, count)                                                               \
    case op:                                                                                       \
        return (op_info){WF_KIND_##kind, first, count};
#define PURE(name) case SpvOp##name:
#define SUBGROUP(name) case SpvOpGroupNonUniform##name:
#define OTHER(name, kind, first, count) INFO(SpvOp##name, kind, first, count)
#define EXTRA(op, name, kind, first, count) INFO(WF_OP_##op, kind, first, count)

static op_info info_of(uint32_t op) {
    // clang-format off
    switch (op) { // NOLINTBEGIN(bugprone-branch-clone): rows of a table
    WF_PURE_OPCODES(PURE) return (op_info){WF_KIND_PURE, 0, 0};
    WF_ATOMIC_OPCODES(PURE) return (op_info){WF_KIND_ATOMIC, 0, 0};
    WF_SUBGROUP_OPCODES(SUBGROUP) return (op_info){WF_KIND_SUBGROUP, 0, 0};
    WF_REDUCTION_OPCODES(SUBGROUP) return (op_info){WF_KIND_SUBGROUP, 1, 1};
    WF_OTHER_OPCODES(OTHER)
    WF_EXTRA_OPCODES(EXTRA)
    default: return (op_info){WF_KIND_UNKNOWN, 0, 0};
    } // NOLINTEND(bugprone-branch-clone)
    // clang-format on
}

wf_op_kind wf_kind_of(uint32_t op) {
    return info_of(op).kind;
}

bool wf_arg_is_id(const wf_inst *inst, uint32_t n) {
    if (inst->op == WF_OP_PLACE && n >= WF_PLACE_TERMS) {
        return (n - WF_PLACE_TERMS) % WF_TERM_WORDS == 0;
    }
    op_info info = info_of(inst->op);
    return n < info.first_literal || n - info.first_literal >= info.literal_count;
}

bool wf_has_effect(const wf_inst *inst) {
    wf_op_kind kind = wf_kind_of(inst->op);
    return kind == WF_KIND_ATOMIC || kind == WF_KIND_EFFECT || kind == WF_KIND_TERMINATOR ||
           (kind == WF_KIND_READ && inst->flags & WF_VOLATILE);
}

bool wf_is_type(uint32_t op) {
    return (op >= SpvOpTypeVoid && op <= SpvOpTypePointer) || op == WF_OP_TYPE_COOPERATIVE;
}

bool wf_is_atomic(const wf_inst *inst) {
    return wf_kind_of(inst->op) == WF_KIND_ATOMIC || inst->op == SpvOpAtomicStore;
}

bool wf_is_matrix_access(const wf_inst *inst) {
    return inst->op == WF_OP_COOPERATIVE_LOAD || inst->op == WF_OP_COOPERATIVE_STORE;
}

bool wf_is_terminator(const wf_inst *inst) {
    return wf_kind_of(inst->op) == WF_KIND_TERMINATOR;
}

bool wf_is_group_barrier(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == SpvOpControlBarrier &&
           wf_constant_bits(ir, inst->args[0]) != SpvScopeSubgroup;
}

bool wf_needs_lane_mask(const wf_ir *ir, const wf_inst *inst) {
    uint32_t op = inst->op;
    if (op == SpvOpControlBarrier) {
        return wf_constant_bits(ir, inst->args[0]) == SpvScopeSubgroup;
    }
    bool reads_a_ballot =
        op >= SpvOpGroupNonUniformInverseBallot && op <= SpvOpGroupNonUniformBallotFindMSB;
    return (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap &&
            !reads_a_ballot) ||
           op == SpvOpGroupNonUniformRotateKHR;
}

bool wf_is_glsl(const wf_inst *inst, uint32_t operation) {
    return inst->op == WF_OP_GLSL && inst->args[0] == operation;
}

wf_id wf_intrinsic_memory(const wf_ir *ir, wf_intrinsic intrinsic) {
    WF_EACH(inst, ir->body) {
        if (inst->op == WF_OP_INTRINSIC && inst->args[0] == intrinsic) {
            return inst->args[1];
        }
    }
    return 0;
}

wf_id wf_warpgroup_memory(const wf_ir *ir) {
    wf_id memory = wf_intrinsic_memory(ir, WF_INTRINSIC_MULTIPLY);
    return memory ? memory : wf_intrinsic_memory(ir, WF_INTRINSIC_MULTIPLY_HELD);
}

uint32_t *wf_count_uses(wf_ir *ir) {
    uint32_t *uses = wf_ir_alloc(ir, ir->bound, sizeof *uses);
    WF_EACH(inst, ir->body) {
        for (uint32_t n = 0; n < inst->count; n++) {
            uses[wf_arg_is_id(inst, n) ? inst->args[n] : 0]++;
        }
    }
    return uses;
}

wf_inst *wf_terminator(const wf_ir *ir, wf_id id) {
    wf_inst *inst = wf_def(ir, id);
    while (!wf_is_terminator(inst)) {
        inst = inst->next;
    }
    return inst;
}

uint32_t wf_successor_count(const wf_inst *terminator) {
    switch (terminator->op) {
    case SpvOpBranch:
        return 1;
    case SpvOpBranchConditional:
        return 2;
    case SpvOpSwitch:
        return terminator->count / 2;
    default:
        return 0;
    }
}

wf_id *wf_successor_operand(const wf_inst *terminator, uint32_t n) {
    if (terminator->op == SpvOpSwitch) {
        return &terminator->args[1 + 2 * n];
    }
    return &terminator->args[terminator->op == SpvOpBranch ? 0 : 1 + n];
}

wf_id wf_successor(const wf_inst *terminator, uint32_t n) {
    return *wf_successor_operand(terminator, n);
}

const char *wf_op_name(uint32_t op) {
    for (const wf_enumerant *each = wf_opcode_names; op > WF_OP_GLSL && each->name; each++) {
        if (each->value == op) {
            return each->name;
        }
    }
    return spvOpcodeString(op == WF_OP_GLSL ? SpvOpExtInst : op);
}

bool wf_is_constant(const wf_ir *ir, wf_id value) {
    uint32_t op = wf_def(ir, value)->op;
    return op == SpvOpConstant || op == SpvOpConstantTrue || op == SpvOpConstantFalse ||
           op == SpvOpConstantComposite || op == SpvOpConstantNull;
}

uint64_t wf_constant_bits(const wf_ir *ir, wf_id constant) {
    const wf_inst *inst = wf_def(ir, constant);
    if (inst->op != SpvOpConstant) {
        return inst->op == SpvOpConstantTrue;
    }
    return inst->args[0] | (inst->count > 1 ? (uint64_t)inst->args[1] << 32 : 0);
}

uint32_t wf_part_count(const wf_ir *ir, wf_id type) {
    const wf_inst *inst = wf_def(ir, type);
    switch (inst->op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return inst->args[1];
    case SpvOpTypeArray:
        return (uint32_t)wf_constant_bits(ir, inst->args[1]);
    case SpvOpTypeStruct:
        return inst->count;
    default:
        return 0;
    }
}

wf_id wf_part_type(const wf_ir *ir, wf_id type, uint32_t n) {
    const wf_inst *inst = wf_def(ir, type);
    return inst->args[inst->op == SpvOpTypeStruct ? n : 0];
}

wf_id wf_scalar_type(const wf_ir *ir, wf_id type) {
    const wf_inst *inst = wf_def(ir, type);
    while (inst->op == SpvOpTypeVector || inst->op == SpvOpTypeMatrix ||
           inst->op == WF_OP_TYPE_COOPERATIVE) {
        inst = wf_def(ir, inst->args[0]);
    }
    return inst->id;
}

uint32_t wf_scalar_width(const wf_ir *ir, wf_id type) {
    const wf_inst *scalar = wf_def(ir, wf_scalar_type(ir, type));
    return scalar->op == SpvOpTypeInt || scalar->op == SpvOpTypeFloat ? scalar->args[0] : 32;
}

bool wf_is_bfloat(const wf_ir *ir, wf_id type) {
    const wf_inst *scalar = wf_def(ir, wf_scalar_type(ir, type));
    return scalar->op == SpvOpTypeFloat && scalar->count > 1;
}

bool wf_is_half(const wf_ir *ir, wf_id type) {
    const wf_inst *inst = wf_def(ir, type);
    return inst->op == SpvOpTypeFloat && inst->args[0] == 16 && !wf_is_bfloat(ir, type);
}

uint64_t wf_type_size(const wf_ir *ir, wf_id type) {
    return wf_def(ir, type)->size;
}

wf_inst *wf_pointer_root(const wf_ir *ir, wf_id pointer) {
    wf_inst *root = wf_def(ir, pointer);
    while (root->op == SpvOpAccessChain) {
        root = wf_def(ir, root->args[0]);
    }
    return root;
}

wf_inst *wf_root_variable(const wf_ir *ir, wf_id pointer) {
    wf_inst *root = wf_pointer_root(ir, pointer);
    return root->op == SpvOpVariable ? root : NULL;
}

wf_place wf_place_of(const wf_ir *ir, const wf_inst *place) {
    const wf_inst *pointer = wf_def(ir, place->type);
    return (wf_place){
        .space = (SpvStorageClass)pointer->args[0],
        .pointee = pointer->args[1],
        .slot = place->args[WF_PLACE_SLOT],
        .offset = place->args[WF_PLACE_OFFSET],
        .base = place->args[WF_PLACE_BASE],
        .guard = place->args[WF_PLACE_GUARD],
        .term_count = (place->count - WF_PLACE_TERMS) / WF_TERM_WORDS,
    };
}

wf_term wf_place_term(const wf_inst *place, uint32_t n) {
    const uint32_t *words = place->args + WF_PLACE_TERMS + WF_TERM_WORDS * n;
    return (wf_term){words[0], words[1], words[2]};
}

bool wf_is_buffer_place(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == WF_OP_PLACE &&
           wf_def(ir, inst->type)->args[0] == SpvStorageClassStorageBuffer;
}

uint32_t wf_place_access(const wf_inst *place) {
    switch (place->next->op) {
    case WF_OP_ARRAY_LENGTH:
        return 0;
    case SpvOpLoad:
    case SpvOpAtomicLoad:
    case WF_OP_COOPERATIVE_LOAD:
        return WEFT_ACCESS_READ;
    case SpvOpStore:
    case SpvOpAtomicStore:
    case WF_OP_COOPERATIVE_STORE:
        return WEFT_ACCESS_WRITE;
    default:
        return WEFT_ACCESS_READ | WEFT_ACCESS_WRITE;
    }
}
