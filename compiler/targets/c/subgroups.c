/* Subgroup operations. Each names the lanes that take part by a mask, which flow.c keeps. */
#include "compiler/targets/c/emitter.h"

#define QUAD 4

typedef enum identity { ZERO, ONE, ALL_BITS, HIGHEST, LOWEST } identity;

static const struct {
    SpvOp op;
    const char *name;
    bool is_signed;
    identity start;
} reductions[] = {
    {SpvOpGroupNonUniformIAdd, "add", false, ZERO},
    {SpvOpGroupNonUniformFAdd, "add", false, ZERO},
    {SpvOpGroupNonUniformIMul, "mul", false, ONE},
    {SpvOpGroupNonUniformFMul, "mul", false, ONE},
    {SpvOpGroupNonUniformSMin, "min", true, HIGHEST},
    {SpvOpGroupNonUniformUMin, "min", false, ALL_BITS},
    {SpvOpGroupNonUniformFMin, "min", false, HIGHEST},
    {SpvOpGroupNonUniformSMax, "max", true, LOWEST},
    {SpvOpGroupNonUniformUMax, "max", false, ZERO},
    {SpvOpGroupNonUniformFMax, "max", false, LOWEST},
    {SpvOpGroupNonUniformBitwiseAnd, "and", false, ALL_BITS},
    {SpvOpGroupNonUniformBitwiseOr, "or", false, ZERO},
    {SpvOpGroupNonUniformBitwiseXor, "xor", false, ZERO},
    {SpvOpGroupNonUniformLogicalAnd, "and", false, ONE},
    {SpvOpGroupNonUniformLogicalOr, "or", false, ZERO},
    {SpvOpGroupNonUniformLogicalXor, "xor", false, ZERO},
};

/* ---- Masks ---- */

const char *wf_c_entry_mask(const wf_emitter *e) {
    return e->whole_subgroups ? "wf_full" : "wf_first_lanes(wf_subgroup_members())";
}

const char *wf_c_mask(const wf_emitter *e) {
    return e->block->flags & WF_DIVERGENT ? "mask" : wf_c_entry_mask(e);
}

/* ---- Shuffles ---- */

/* The prelude has no functions for bool. */
static const char *carrier(wf_c_type type, bool is_signed) {
    return wf_c_name(type == WF_C_BOOL ? WF_C_U32 : type, is_signed);
}

static wf_c_scalar shuffle_scalar(wf_emitter *e, const char *how, wf_c_scalar x, const char *lane) {
    return wf_c_let(e, x.type, "wf_shuffle_%s_%s(%s, %s, %s)", how, carrier(x.type, false),
                    wf_c_mask(e), x.text, lane);
}

static const char *first_lane(wf_emitter *e) {
    return e->block->flags & WF_DIVERGENT ? "wf_lanes_lsb(mask)" : "0";
}

static uint32_t cluster_size(const wf_emitter *e, uint32_t arg) {
    return arg < e->inst->count
               ? (uint32_t)wf_min(wf_constant_bits(e->ir, e->inst->args[arg]), e->lanes)
               : e->lanes;
}

/* The lane at `position`, counted around this lane's cluster. */
static const char *within_cluster(wf_emitter *e, const char *position, uint32_t size) {
    return wf_c_format(e->ir, "(wf_lane() & ~%uu) | ((%s) & %uu)", size - 1, position, size - 1);
}

static bool shuffle(wf_emitter *e, wf_c_value result) {
    const char *how = "idx", *lane = e->inst->count > 2 ? wf_c_scalar_arg(e, 2).text : NULL;
    uint32_t op = e->inst->op;
    if (e->lanes < QUAD &&
        (op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap)) {
        wf_ir_refuse(e->ir, "quad operations need subgroups of 4, and these have %u", e->lanes);
    }
    switch (op) {
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformShuffle:
        break;
    case SpvOpGroupNonUniformBroadcastFirst:
        lane = first_lane(e);
        break;
    case SpvOpGroupNonUniformShuffleXor:
        how = "bfly";
        break;
    case SpvOpGroupNonUniformShuffleUp:
        how = "up";
        break;
    case SpvOpGroupNonUniformShuffleDown:
        how = "down";
        break;
    case SpvOpGroupNonUniformQuadBroadcast:
        lane = within_cluster(e, lane, QUAD);
        break;
    case SpvOpGroupNonUniformQuadSwap:
        how = "bfly";
        lane = wf_c_format(e->ir, "%s + 1", lane);
        break;
    case SpvOpGroupNonUniformRotateKHR:
        lane = within_cluster(e, wf_c_format(e->ir, "wf_lane() + %s", lane), cluster_size(e, 3));
        break;
    default:
        return false;
    }
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = shuffle_scalar(e, how, wf_c_arg(e, 1).at[n], lane);
    }
    return true;
}

/* ---- Arithmetic ---- */

static wf_c_scalar identity_of(wf_emitter *e, wf_c_type type, identity which) {
    uint32_t width = wf_c_width(type);
    uint64_t sign = 1ULL << (width - 1);
    uint64_t infinity = width == 16 ? 0x7c00 : width == 32 ? 0x7f800000 : 0x7ffULL << 52;
    switch (which) {
    case ALL_BITS:
        return wf_c_literal(e, type, sign | (sign - 1));
    case HIGHEST:
        return wf_c_literal(e, type, wf_c_is_float(type) ? infinity : sign - 1);
    case LOWEST:
        return wf_c_literal(e, type, wf_c_is_float(type) ? sign | infinity : sign);
    default:
        return wf_c_number(e, type, which == ONE);
    }
}

static wf_c_scalar reduce_scalar(wf_emitter *e, size_t entry, wf_c_scalar x) {
    const char *call =
        wf_c_format(e->ir, "%s_%s(%s, %s", reductions[entry].name,
                    carrier(x.type, reductions[entry].is_signed), wf_c_mask(e), x.text);
    switch (e->inst->args[1]) {
    case SpvGroupOperationReduce:
        return wf_c_let(e, x.type, "wf_reduce_%s)", call);
    case SpvGroupOperationInclusiveScan:
        return wf_c_let(e, x.type, "wf_inclusive_%s)", call);
    case SpvGroupOperationExclusiveScan:
        return wf_c_let(e, x.type, "wf_exclusive_%s, %s)", call,
                        identity_of(e, x.type, reductions[entry].start).text);
    case SpvGroupOperationClusteredReduce:
        return wf_c_let(e, x.type, "wf_cluster_%s, %u)", call, cluster_size(e, 3));
    default:
        wf_ir_refuse(e->ir, "partitioned subgroup operations are not supported");
    }
}

static bool reduce(wf_emitter *e, wf_c_value result) {
    for (size_t entry = 0; entry < WF_COUNT(reductions); entry++) {
        if (reductions[entry].op == e->inst->op) {
            for (uint32_t n = 0; n < result.count; n++) {
                result.at[n] = reduce_scalar(e, entry, wf_c_arg(e, 2).at[n]);
            }
            return true;
        }
    }
    return false;
}

/* ---- Votes and ballots ---- */

static wf_c_scalar read_ballot(wf_emitter *e, wf_c_type type) {
    bool counts = e->inst->op == SpvOpGroupNonUniformBallotBitCount;
    wf_c_value words = wf_c_arg(e, counts ? 2 : 1);
    const char *bits =
        wf_c_format(e->ir, "wf_lanes_from(%s, %s)", words.at[0].text, words.at[1].text);
    switch (e->inst->op) {
    case SpvOpGroupNonUniformInverseBallot:
        return wf_c_let(e, type, "(%s & wf_lanes_eq()) != 0", bits);
    case SpvOpGroupNonUniformBallotBitExtract:
        return wf_c_let(e, type, "%s >> %s %% WF_LANES & 1", bits, wf_c_scalar_arg(e, 2).text);
    case SpvOpGroupNonUniformBallotFindLSB:
        return wf_c_let(e, type, "wf_lanes_lsb(%s)", bits);
    case SpvOpGroupNonUniformBallotFindMSB:
        return wf_c_let(e, type, "wf_lanes_msb(%s)", bits);
    default:
        return wf_c_let(e, type, "wf_lanes_popcount(%s%s)", bits,
                        e->inst->args[1] == SpvGroupOperationInclusiveScan   ? " & wf_lanes_le()"
                        : e->inst->args[1] == SpvGroupOperationExclusiveScan ? " & wf_lanes_lt()"
                                                                             : "");
    }
}

static void ballot(wf_emitter *e, wf_c_value result) {
    wf_c_scalar bits = wf_c_let(e, e->lanes > 32 ? WF_C_U64 : WF_C_U32, "wf_ballot(%s, %s)",
                                wf_c_mask(e), wf_c_scalar_arg(e, 1).text);
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_literal(e, WF_C_U32, 0);
    }
    wf_c_bitcast(e, (wf_c_value){&bits, 1}, (wf_c_value){result.at, wf_c_width(bits.type) / 32});
}

static wf_c_scalar all_equal(wf_emitter *e, wf_c_value x) {
    const char *same = "true";
    for (uint32_t n = 0; n < x.count; n++) {
        wf_c_scalar first = shuffle_scalar(e, "idx", x.at[n], first_lane(e));
        same = wf_c_format(e->ir, "%s & %s", same, wf_c_compare(e, x.at[n], "==", first).text);
    }
    return wf_c_let(e, WF_C_BOOL, "wf_all(%s, %s)", wf_c_mask(e), same);
}

bool wf_c_subgroup(wf_emitter *e, wf_c_value result) {
    uint32_t op = e->inst->op;
    if (op >= SpvOpGroupNonUniformInverseBallot && op <= SpvOpGroupNonUniformBallotFindMSB) {
        result.at[0] = read_ballot(e, result.at[0].type);
    } else if (op == SpvOpGroupNonUniformElect) {
        result.at[0] = e->block->flags & WF_DIVERGENT ? wf_c_let(e, WF_C_BOOL, "wf_elect(mask)")
                                                      : wf_c_let(e, WF_C_BOOL, "wf_lane() == 0");
    } else if (op == SpvOpGroupNonUniformAll || op == SpvOpGroupNonUniformAny) {
        result.at[0] =
            wf_c_let(e, WF_C_BOOL, "wf_%s(%s, %s)", op == SpvOpGroupNonUniformAll ? "all" : "any",
                     wf_c_mask(e), wf_c_scalar_arg(e, 1).text);
    } else if (op == SpvOpGroupNonUniformAllEqual) {
        result.at[0] = all_equal(e, wf_c_arg(e, 1));
    } else if (op == SpvOpGroupNonUniformBallot) {
        ballot(e, result);
    } else {
        return wf_needs_lane_mask(e->ir, e->inst) && (reduce(e, result) || shuffle(e, result));
    }
    return true;
}
