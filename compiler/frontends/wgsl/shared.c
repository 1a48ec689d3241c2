/* The built-in functions on memory that invocations share, and those of subgroups. */
#include "compiler/frontends/wgsl/unit.h"

/* The first of `count` arguments, which must be a pointer. */
static wf_wgsl_value pointer_argument(wf_wgsl_unit *u, const wf_wgsl_call *call, uint32_t count) {
    if (call->count != count || call->arguments->type->kind != WF_WGSL_POINTER) {
        wf_wgsl_mismatch(u, call);
    }
    return *call->arguments;
}

static wf_wgsl_value array_length(wf_wgsl_unit *u, const wf_wgsl_call *call) {
    wf_wgsl_value pointer = pointer_argument(u, call, 1);
    if (pointer.type->element->kind != WF_WGSL_ARRAY || !pointer.type->element->unsized) {
        wf_wgsl_mismatch(u, call);
    }
    uint32_t member = (uint32_t)wf_constant_bits(u->ir, pointer.path->id);
    return WF_WGSL_EMIT(u, SpvOpArrayLength, wf_wgsl_scalar(u, WF_WGSL_U32),
                        pointer.path->outer->id, member);
}

/* ---- Atomics ---- */

typedef struct atomic {
    const char *name;
    uint32_t count;
    SpvOp is_signed, is_unsigned;
} atomic;

#define ATOMIC(name, count, op)                                                                    \
    { "atomic" name, count, SpvOpAtomic##op, SpvOpAtomic##op }

static const atomic atomics[] = {
    ATOMIC("Load", 1, Load),
    ATOMIC("Store", 2, Store),
    ATOMIC("Add", 2, IAdd),
    ATOMIC("Sub", 2, ISub),
    ATOMIC("And", 2, And),
    ATOMIC("Or", 2, Or),
    ATOMIC("Xor", 2, Xor),
    ATOMIC("Exchange", 2, Exchange),
    ATOMIC("CompareExchangeWeak", 3, CompareExchange),
    {"atomicMin", 2, SpvOpAtomicSMin, SpvOpAtomicUMin},
    {"atomicMax", 2, SpvOpAtomicSMax, SpvOpAtomicUMax},
};

static wf_wgsl_value call_atomic(wf_wgsl_unit *u, const atomic *row, const wf_wgsl_call *call) {
    wf_wgsl_value pointer = pointer_argument(u, call, row->count);
    if (pointer.type->element->kind != WF_WGSL_ATOMIC) {
        wf_wgsl_mismatch(u, call);
    }
    wf_wgsl_type *type = pointer.type->element->element;
    if (type->size == 8) {
        wf_wgsl_require(u, SpvCapabilityInt64Atomics);
    }
    SpvOp op = wf_wgsl_among(type, WF_WGSL_SIGNED) ? row->is_signed : row->is_unsigned;
    wf_id scope = wf_uint(u->ir, pointer.type->space == SpvStorageClassWorkgroup ? SpvScopeWorkgroup
                                                                                 : SpvScopeDevice);
    wf_id relaxed = wf_uint(u->ir, SpvMemorySemanticsMaskNone),
          address = wf_wgsl_address(u, pointer);
    if (op == SpvOpAtomicLoad) {
        return WF_WGSL_EMIT(u, op, type, address, scope, relaxed);
    }
    wf_id operand = wf_wgsl_id(u, wf_wgsl_convert(u, call->arguments[row->count - 1], type));
    if (op == SpvOpAtomicStore) {
        WF_WGSL_DO(u, op, address, scope, relaxed, operand);
        return (wf_wgsl_value){0};
    }
    if (op != SpvOpAtomicCompareExchange) {
        return WF_WGSL_EMIT(u, op, type, address, scope, relaxed, operand);
    }
    wf_wgsl_value expected = wf_wgsl_convert(u, call->arguments[1], type);
    wf_wgsl_value old = WF_WGSL_EMIT(u, op, type, address, scope, relaxed, relaxed, operand,
                                     wf_wgsl_id(u, expected));
    return wf_wgsl_compose(u, wf_wgsl_result_type(u, WF_WGSL_EXCHANGE, type),
                           (wf_wgsl_value[]){old, wf_wgsl_binary(u, "==", old, expected)});
}

/* ---- Barriers ---- */

static const struct {
    const char *name;
    SpvScope scope;
    uint32_t memory;
} barriers[] = {
    {"workgroupBarrier", SpvScopeWorkgroup, SpvMemorySemanticsWorkgroupMemoryMask},
    {"storageBarrier", SpvScopeWorkgroup, SpvMemorySemanticsUniformMemoryMask},
    {"textureBarrier", SpvScopeWorkgroup, SpvMemorySemanticsImageMemoryMask},
    {"subgroupBarrier", SpvScopeSubgroup, SpvMemorySemanticsWorkgroupMemoryMask},
};

static void barrier(wf_wgsl_unit *u, SpvScope scope, uint32_t memory) {
    wf_id id = wf_uint(u->ir, scope);
    WF_WGSL_DO(u, SpvOpControlBarrier, id, id,
               wf_uint(u->ir, SpvMemorySemanticsAcquireReleaseMask | memory));
}

static wf_wgsl_value uniform_load(wf_wgsl_unit *u, const wf_wgsl_call *call) {
    wf_wgsl_value pointer = pointer_argument(u, call, 1);
    if (pointer.type->space != SpvStorageClassWorkgroup) {
        wf_wgsl_mismatch(u, call);
    }
    barrier(u, SpvScopeWorkgroup, SpvMemorySemanticsWorkgroupMemoryMask);
    wf_wgsl_value value = pointer.type->element->kind == WF_WGSL_ATOMIC
                              ? call_atomic(u, atomics, call)
                              : wf_wgsl_load(u, pointer);
    barrier(u, SpvScopeWorkgroup, SpvMemorySemanticsWorkgroupMemoryMask);
    return value;
}

/* ---- Subgroups ---- */

typedef struct collective {
    const char *name;
    uint32_t count, kinds;
    SpvCapability capability;
    SpvOp ops[3];     /* for floats and bools, signed integers and unsigned ones */
    uint32_t variant; /* the group operation, or the direction of a swap */
} collective;

#define OPS(real, is_signed, is_unsigned)                                                          \
    {                                                                                              \
        SpvOpGroupNonUniform##real, SpvOpGroupNonUniform##is_signed,                               \
            SpvOpGroupNonUniform##is_unsigned                                                      \
    }
#define PLAIN(name, count, kinds, capability, op, variant)                                         \
    {                                                                                              \
        name, count, WF_WGSL_##kinds, SpvCapabilityGroupNonUniform##capability, OPS(op, op, op),   \
            variant                                                                                \
    }
#define ARITHMETIC(name, kinds, ops, variant)                                                      \
    {                                                                                              \
        name, 1, WF_WGSL_##kinds, SpvCapabilityGroupNonUniformArithmetic, ops,                     \
            SpvGroupOperation##variant                                                             \
    }

static const collective collectives[] = {
    ARITHMETIC("subgroupAdd", NUMBERS, OPS(FAdd, IAdd, IAdd), Reduce),
    ARITHMETIC("subgroupInclusiveAdd", NUMBERS, OPS(FAdd, IAdd, IAdd), InclusiveScan),
    ARITHMETIC("subgroupExclusiveAdd", NUMBERS, OPS(FAdd, IAdd, IAdd), ExclusiveScan),
    ARITHMETIC("subgroupMul", NUMBERS, OPS(FMul, IMul, IMul), Reduce),
    ARITHMETIC("subgroupInclusiveMul", NUMBERS, OPS(FMul, IMul, IMul), InclusiveScan),
    ARITHMETIC("subgroupExclusiveMul", NUMBERS, OPS(FMul, IMul, IMul), ExclusiveScan),
    ARITHMETIC("subgroupMin", NUMBERS, OPS(FMin, SMin, UMin), Reduce),
    ARITHMETIC("subgroupMax", NUMBERS, OPS(FMax, SMax, UMax), Reduce),
    PLAIN("subgroupAnd", 1, INTEGERS, Arithmetic, BitwiseAnd, SpvGroupOperationReduce),
    PLAIN("subgroupOr", 1, INTEGERS, Arithmetic, BitwiseOr, SpvGroupOperationReduce),
    PLAIN("subgroupXor", 1, INTEGERS, Arithmetic, BitwiseXor, SpvGroupOperationReduce),
    PLAIN("subgroupElect", 0, BOOLS, Vote, Elect, 0),
    PLAIN("subgroupAll", 1, BOOLS, Vote, All, 0),
    PLAIN("subgroupAny", 1, BOOLS, Vote, Any, 0),
    PLAIN("subgroupBallot", 1, BOOLS, Ballot, Ballot, 0),
    PLAIN("subgroupBroadcast", 2, NUMBERS, Ballot, Broadcast, 0),
    PLAIN("subgroupBroadcastFirst", 1, NUMBERS, Ballot, BroadcastFirst, 0),
    PLAIN("subgroupShuffle", 2, NUMBERS, Shuffle, Shuffle, 0),
    PLAIN("subgroupShuffleXor", 2, NUMBERS, Shuffle, ShuffleXor, 0),
    PLAIN("subgroupShuffleUp", 2, NUMBERS, ShuffleRelative, ShuffleUp, 0),
    PLAIN("subgroupShuffleDown", 2, NUMBERS, ShuffleRelative, ShuffleDown, 0),
    PLAIN("quadBroadcast", 2, NUMBERS, Quad, QuadBroadcast, 0),
    PLAIN("quadSwapX", 1, NUMBERS, Quad, QuadSwap, 0),
    PLAIN("quadSwapY", 1, NUMBERS, Quad, QuadSwap, 1),
    PLAIN("quadSwapDiagonal", 1, NUMBERS, Quad, QuadSwap, 2),
};

static wf_wgsl_value call_collective(wf_wgsl_unit *u, const collective *row,
                                     const wf_wgsl_call *call) {
    wf_wgsl_value value = call->count ? wf_wgsl_concretize(u, *call->arguments)
                                      : wf_wgsl_integer(wf_wgsl_scalar(u, WF_WGSL_BOOL), 1);
    wf_wgsl_type *type = value.type;
    SpvOp op = row->ops[wf_wgsl_made_of(type, WF_WGSL_SIGNED)     ? 1
                        : wf_wgsl_made_of(type, WF_WGSL_UNSIGNED) ? 2
                                                                  : 0];
    bool ballot = op == SpvOpGroupNonUniformBallot; /* for which wgpu needs no argument */
    if ((call->count != row->count && (call->count || !ballot)) ||
        !wf_wgsl_made_of(type, row->kinds) || (row->kinds == WF_WGSL_BOOLS && type->count) ||
        (call->count == 2 && !wf_wgsl_among(call->arguments[1].type, WF_WGSL_INTEGERS))) {
        wf_wgsl_mismatch(u, call);
    }
    wf_wgsl_require(u, row->capability);
    uint32_t words[3] = {wf_uint(u->ir, SpvScopeSubgroup)}, count = 1;
    if (row->capability == SpvCapabilityGroupNonUniformArithmetic) {
        words[count++] = row->variant;
    }
    if (row->count) {
        words[count++] = wf_wgsl_id(u, value);
    }
    if (row->count == 2) {
        words[count++] = wf_wgsl_id(u, wf_wgsl_cast(u, call->arguments[1], WF_WGSL_U32));
    } else if (op == SpvOpGroupNonUniformQuadSwap) {
        words[count++] = wf_uint(u->ir, row->variant);
    }
    return wf_wgsl_emit(u, op, ballot ? wf_wgsl_vector(u, wf_wgsl_scalar(u, WF_WGSL_U32), 4) : type,
                        count, words);
}

bool wf_wgsl_call_shared(wf_wgsl_unit *u, const wf_wgsl_call *call, wf_wgsl_value *result) {
    for (size_t n = 0; n < WF_COUNT(atomics); n++) {
        if (strcmp(call->name, atomics[n].name) == 0) {
            *result = call_atomic(u, &atomics[n], call);
            return true;
        }
    }
    for (size_t n = 0; n < WF_COUNT(collectives); n++) {
        if (strcmp(call->name, collectives[n].name) == 0) {
            *result = call_collective(u, &collectives[n], call);
            return true;
        }
    }
    for (size_t n = 0; n < WF_COUNT(barriers); n++) {
        if (strcmp(call->name, barriers[n].name) == 0) {
            if (call->count) {
                wf_wgsl_mismatch(u, call);
            }
            barrier(u, barriers[n].scope, barriers[n].memory);
            return true;
        }
    }
    if (strcmp(call->name, "arrayLength") == 0) {
        *result = array_length(u, call);
    } else if (strcmp(call->name, "workgroupUniformLoad") == 0) {
        *result = uniform_load(u, call);
    }
    return result->type != NULL;
}
