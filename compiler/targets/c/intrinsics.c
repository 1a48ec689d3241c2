/* NVIDIA's instructions for the functions of weft/tile.glsl. */
#include "compiler/ir/intrinsics.h"
#include "compiler/ir/opcodes.h"
#include "compiler/targets/c/emitter.h"

#include <string.h>

#define HOPPER 90
#define PIECE_SIZE 16
#define MAX_SUM_DEPTH 8
#define FIRST_ARG 2 /* after the intrinsic's number and the tile memory */

enum { TYPE_F16, TYPE_BF16, TYPE_I8 }; /* as TILE_TYPE */

static const struct {
    const char *name; /* glslang appends the parameters' types */
    uint32_t sm;      /* the first to have it; only Hopper has its own */
    /* Scalars in each parameter and then in the result, with `s` for as many as there are sums. */
    const char *signature;
} intrinsics[WF_INTRINSIC_COUNT] = {
    [WF_INTRINSIC_EXCHANGE] = {"weft_exchange(", 70, "41:4"},
    [WF_INTRINSIC_PACK] = {"weft_pack(", 80, "21:1"},
    [WF_INTRINSIC_COPY] = {"weft_copy(", 80, "141:0"},
    [WF_INTRINSIC_COPIES_COMMIT] = {"weft_copies_commit(", 80, ":0"},
    [WF_INTRINSIC_COPIES_WAIT] = {"weft_copies_wait(", 80, "1:0"},
    [WF_INTRINSIC_LOAD_MATRICES] = {"weft_load_matrices(", 80, "11:4"},
    [WF_INTRINSIC_MULTIPLY_BLOCK] = {"weft_multiply_block(", 80, "8441:8"},
    [WF_INTRINSIC_TENSOR_COPY] = {"weft_tensor_copy(", HOPPER, "111411111311:1"},
    [WF_INTRINSIC_MAPPED_COPY] = {"weft_tensor_copy(", HOPPER, "1111311:1"},
    [WF_INTRINSIC_MBARRIER_PREPARE] = {"weft_mbarrier_prepare(", HOPPER, "11:0"},
    [WF_INTRINSIC_MBARRIER_COMMIT] = {"weft_mbarrier_commit(", HOPPER, "1:0"},
    [WF_INTRINSIC_MBARRIER_WAIT] = {"weft_mbarrier_wait(", HOPPER, "11:0"},
    [WF_INTRINSIC_CLUSTER_BARRIER] = {"weft_cluster_barrier(", HOPPER, ":0"},
    [WF_INTRINSIC_TURN_WAIT] = {"weft_turn_wait(", HOPPER, "1:0"},
    [WF_INTRINSIC_TURN_GIVE] = {"weft_turn_give(", HOPPER, "1:0"},
    [WF_INTRINSIC_TURN_TAKE_BACK] = {"weft_turn_take_back(", HOPPER, "1:0"},
    [WF_INTRINSIC_MULTIPLY] = {"weft_multiply(", HOPPER, "s111111:s"},
    [WF_INTRINSIC_MULTIPLY_HELD] = {"weft_multiply_held(", HOPPER, "s41111:s"},
    [WF_INTRINSIC_PIN] = {"weft_pin(", HOPPER, "s:s"},
    [WF_INTRINSIC_PRODUCTS_BEGIN] = {"weft_products_begin(", HOPPER, ":0"},
    [WF_INTRINSIC_PRODUCTS_COMMIT] = {"weft_products_commit(", HOPPER, ":0"},
    [WF_INTRINSIC_PRODUCTS_WAIT] = {"weft_products_wait(", HOPPER, "1:0"},
    [WF_INTRINSIC_PREFETCH] = {"weft_prefetch(", HOPPER, "41:0"},
};

static bool has_warpgroups(const wf_target *target) {
    return target->language == WEFT_LANGUAGE_CUDA && target->sm == HOPPER &&
           (target->features & WEFT_FEATURE_WARPGROUP_MATRIX);
}

wf_intrinsic wf_find_intrinsic(const wf_target *target, const char *name) {
    for (wf_intrinsic n = WF_NO_INTRINSIC + 1; n < WF_INTRINSIC_COUNT; n++) {
        bool present = intrinsics[n].sm == HOPPER
                           ? has_warpgroups(target)
                           : wf_c_has_ptx(target) && target->sm >= intrinsics[n].sm;
        if (present && strncmp(name, intrinsics[n].name, strlen(intrinsics[n].name)) == 0) {
            return n;
        }
    }
    return WF_NO_INTRINSIC;
}

bool wf_c_elects_thread(const wf_inst *inst) {
    return inst->op == WF_OP_INTRINSIC && inst->args[0] >= WF_INTRINSIC_MAPPED_COPY &&
           inst->args[0] <= WF_INTRINSIC_MBARRIER_COMMIT;
}

/* ---- Operands ---- */

static _Noreturn void refuse(const wf_emitter *e, const char *why) {
    const char *name = intrinsics[e->inst->args[0]].name;
    wf_ir_fail(e->ir, WEFT_ERROR_INVALID, "%.*s %s", (int)strcspn(name, "("), name, why);
}

static void check_signature(wf_emitter *e, wf_c_value result) {
    const char *signature = intrinsics[e->inst->args[0]].signature;
    uint32_t count = (uint32_t)strcspn(signature, ":");
    bool fits = e->inst->count == FIRST_ARG + count;
    for (uint32_t n = 0; fits && n <= count; n++) {
        char size = signature[n + (n == count)];
        uint32_t scalars = n < count ? wf_c_arg(e, FIRST_ARG + n).count : result.count;
        fits = size == 's' ? scalars == result.count && scalars % 4 == 0 && scalars - 1 < 128
                           : scalars == (uint32_t)(size - '0');
    }
    if (!fits) {
        refuse(e, "is a name of weft/tile.glsl, which gives it other parameters");
    }
}

static const char *argument(wf_emitter *e, uint32_t n) {
    return wf_c_scalar_arg(e, FIRST_ARG + n).text;
}

static uint32_t constant(const wf_emitter *e, uint32_t n) {
    wf_id id = e->inst->args[FIRST_ARG + n];
    if (!wf_is_constant(e->ir, id)) {
        refuse(e, "needs constant layouts, types and counts");
    }
    return (uint32_t)wf_constant_bits(e->ir, id);
}

/* A byte offset, as a sum of variables with constant factors, and a constant. */
typedef struct offset {
    const char *terms;
    uint32_t constant;
} offset;

/* Adds `id` times `factor`, and multiplies out up to `depth` levels of sums. */
static void add_terms(wf_emitter *e, wf_id id, uint32_t factor, int depth, offset *sum) {
    const wf_inst *inst = wf_def(e->ir, id);
    if (wf_is_constant(e->ir, id)) {
        sum->constant += factor * (uint32_t)wf_constant_bits(e->ir, id);
    } else if (depth > 0 && inst->op == SpvOpIAdd) {
        add_terms(e, inst->args[0], factor, depth - 1, sum);
        add_terms(e, inst->args[1], factor, depth - 1, sum);
    } else if (depth > 0 && inst->op == SpvOpIMul && wf_is_constant(e->ir, inst->args[1])) {
        factor *= (uint32_t)wf_constant_bits(e->ir, inst->args[1]);
        add_terms(e, inst->args[0], factor, depth - 1, sum);
    } else {
        sum->terms = wf_c_format(e->ir, "%s + %s * %uu", sum->terms,
                                 wf_c_value_of(e, id).at[0].text, factor);
    }
}

/* With the constant set apart, it becomes the instruction's immediate offset, and neighbouring
 * accesses share one address register. NVIDIA's compiler does not find that by itself. */
wf_c_address wf_c_tile_piece(wf_emitter *e, uint32_t arg) {
    offset sum = {.terms = "0"};
    add_terms(e, e->inst->args[arg], PIECE_SIZE, MAX_SUM_DEPTH, &sum);
    wf_c_address at = e->shared[e->inst->args[1]];
    at.text = wf_c_format(e->ir, "%s + (i32)(%s) + %d", at.text, sum.terms, (int32_t)sum.constant);
    return at;
}

/* ---- Copies ---- */

static void mapped_copy(wf_emitter *e) {
    enum { DESTINATION, LINES, PANELS, MAP, CORNER, MBARRIER, CLUSTER_SIZE };
    wf_c_value corner = wf_c_arg(e, FIRST_ARG + CORNER);
    wf_c_line(
        e,
        "wf_tensor_copy(subgroup_id, %u, %s, %u, %s, &arguments.tensor_maps[%u], %s, %s, %s, %s);",
        constant(e, CLUSTER_SIZE), wf_c_tile_piece(e, FIRST_ARG + DESTINATION).text,
        constant(e, LINES), argument(e, PANELS), constant(e, MAP), corner.at[0].text,
        corner.at[1].text, corner.at[2].text, wf_c_tile_piece(e, FIRST_ARG + MBARRIER).text);
}

/* Finds where the piece in argument `n` is loaded from, if that is an aligned place in a buffer. */
static bool find_source(wf_emitter *e, uint32_t n, wf_c_address *from) {
    const wf_inst *load = wf_def(e->ir, e->inst->args[FIRST_ARG + n]);
    const wf_inst *place = load->op == SpvOpLoad ? wf_def(e->ir, load->args[0]) : load;
    if (place->op != WF_OP_PLACE || (load->flags & (WF_VOLATILE | WF_COHERENT))) {
        return false;
    }
    *from = wf_c_address_of(e, place->id);
    return from->space && from->space[0] == 'g' && from->alignment == PIECE_SIZE;
}

static void copy(wf_emitter *e) {
    wf_c_address to = wf_c_tile_piece(e, FIRST_ARG), from;
    if (find_source(e, 1, &from)) {
        wf_c_line(e, "wf_copy_async(%s, %s, %s, \"%s\");", to.text, from.text,
                  from.guard ? from.guard : "true", constant(e, 2) ? "ca" : "cg");
    } else {
        wf_c_access_scalars(e, to, wf_c_arg(e, FIRST_ARG + 1), NULL, true);
    }
}

/* A bounds check covers only the first piece, so a checked kernel fetches nothing ahead. */
static void prefetch(wf_emitter *e) {
    wf_c_address from;
    if (find_source(e, 0, &from) && !from.guard) {
        wf_c_line(e, "wf_prefetch(%s, %s);", from.text, argument(e, 1));
    }
    if (e->inst == e->opening_prefetch) {
        wf_c_line(e, "wf_await_predecessor(~0u, ~0u);");
    }
}

static bool is_prefetch(const wf_inst *inst) {
    return inst->op == WF_OP_INTRINSIC && inst->args[0] == WF_INTRINSIC_PREFETCH;
}

/* Whether a load is of a push constant, or only names the place of the next prefetch. */
static bool needs_no_earlier_result(wf_ir *ir, const wf_inst *load) {
    const wf_inst *place = wf_def(ir, load->args[0]), *next = load;
    if (place->op == WF_OP_PLACE && wf_place_of(ir, place).space == SpvStorageClassPushConstant) {
        return true;
    }
    while (!is_prefetch(next) && !wf_is_terminator(next)) {
        next = next->next;
    }
    return is_prefetch(next) && next->args[FIRST_ARG] == load->id &&
           wf_count_uses(ir)[load->id] == 1;
}

const wf_inst *wf_c_opening_prefetch(wf_ir *ir) {
    const wf_inst *last = NULL, *inst = ir->body.first->next;
    for (; wf_kind_of(inst->op) == WF_KIND_PURE || is_prefetch(inst) ||
           (inst->op == SpvOpLoad && needs_no_earlier_result(ir, inst));
         inst = inst->next) {
        last = is_prefetch(inst) ? inst : last;
    }
    return last;
}

static void load_matrices(wf_emitter *e, wf_c_value result) {
    wf_c_line(e, "{");
    wf_c_line(e, "u32 words[4];");
    wf_c_line(e, "wf_ldmatrix_4_%s(words, %s);", constant(e, 1) ? "trans" : "plain",
              wf_c_tile_piece(e, FIRST_ARG).text);
    for (uint32_t n = 0; n < result.count; n++) {
        result.at[n] = wf_c_let(e, WF_C_U32, "words[%u]", n);
    }
    wf_c_line(e, "}");
}

/* ---- Products ---- */

/* The depth and the types of a product's instruction, for the TILE_TYPE in argument `n`. */
static const char *depth_and_types(const wf_emitter *e, uint32_t n) {
    static const char *const kinds[] = {"16.f32.f16.f16", "16.f32.bf16.bf16", "32.s32.s8.s8"};
    if (constant(e, n) >= WF_COUNT(kinds)) {
        refuse(e, "was given an unknown type");
    }
    return kinds[constant(e, n)];
}

/* The words of argument `n`, as the inputs of an `asm`. */
static const char *bind_words(wf_emitter *e, uint32_t n) {
    const wf_c_scalar *at = wf_c_arg(e, FIRST_ARG + n).at;
    return wf_c_format(e->ir, "\"r\"(%s), \"r\"(%s), \"r\"(%s), \"r\"(%s)", at[0].text, at[1].text,
                       at[2].text, at[3].text);
}

/* Copies the sums to the result's variables, and returns those as the outputs of an `asm`. */
static const char *bind_sums(wf_emitter *e, wf_c_value result) {
    const char *list = "";
    for (uint32_t n = 0; n < result.count; n++) {
        wf_c_scalar given = wf_c_arg(e, FIRST_ARG).at[n];
        result.at[n] = wf_c_let(e, given.type, "%s", given.text);
        list = wf_c_format(e->ir, "%s%s\"+%c\"(%s)", list, n > 0 ? ", " : "",
                           given.type == WF_C_F32 ? 'f' : 'r', result.at[n].text);
    }
    return list;
}

static void multiply_block(wf_emitter *e, wf_c_value result) {
    const char *kind = depth_and_types(e, 3), *types = strchr(kind, '.');
    wf_c_line(e, "asm volatile(wf_mma_block(\"m16n8k%.2s.row.col%s%.4s\") : %s : %s, %s);", kind,
              types, types, bind_sums(e, result), bind_words(e, 1), bind_words(e, 2));
}

static const char *number_operands(wf_emitter *e, uint32_t first, uint32_t count) {
    const char *list = wf_c_format(e->ir, "%%%u", first);
    for (uint32_t n = 1; n < count; n++) {
        list = wf_c_format(e->ir, "%s, %%%u", list, first + n);
    }
    return count > 1 ? wf_c_format(e->ir, "{%s}", list) : list;
}

static const char *descriptor(wf_emitter *e, uint32_t n) {
    return wf_c_format(e->ir, "\"l\"(wf_descriptor(%s, %s, %u))", e->shared[e->inst->args[1]].text,
                       argument(e, n), constant(e, n + 1));
}

static void multiply(wf_emitter *e, wf_c_value result, bool held) {
    uint32_t b = held ? 2 : 3, type = constant(e, b + 3), left_count = held ? 4 : 1;
    const char *left = held ? bind_words(e, 1) : descriptor(e, 1), *modes = "";
    if (type != TYPE_I8) { /* the signs of the factors, and which are transposed */
        modes = wf_c_format(e->ir, ", 1, 1%s, %d",
                            held             ? ""
                            : constant(e, 2) ? ", 1"
                                             : ", 0",
                            constant(e, b + 1) != 0);
    }
    const char *sums = bind_sums(e, result);
    wf_c_line(e,
              "asm volatile(\"{ .reg .pred p; setp.ne.u32 p, %%%u, 0; "
              "wgmma.mma_async.sync.aligned.m64n%uk%s %s, %s, %%%u, p%s; }\" : %s : %s, %s, "
              "\"r\"((u32)%s));",
              result.count + left_count + 1, 2 * result.count, depth_and_types(e, b + 3),
              number_operands(e, 0, result.count), number_operands(e, result.count, left_count),
              result.count + left_count, modes, sums, left, descriptor(e, b), argument(e, b + 2));
}

/* ---- Instructions ---- */

bool wf_c_intrinsic(wf_emitter *e, wf_c_value result) {
    if (e->inst->op != WF_OP_INTRINSIC) {
        return false;
    }
    check_signature(e, result);
    switch (e->inst->args[0]) {
    case WF_INTRINSIC_EXCHANGE:
        for (uint32_t n = 0; n < result.count; n++) {
            const char *own = wf_c_arg(e, FIRST_ARG).at[n].text;
            result.at[n] = strcmp(own, "0u") == 0
                               ? wf_c_literal(e, WF_C_U32, 0)
                               : wf_c_let(e, WF_C_U32, "wf_shuffle_bfly_u32(wf_full, %s, %s)", own,
                                          argument(e, 1));
        }
        break;
    case WF_INTRINSIC_PACK:
        result.at[0] =
            wf_c_let(e, WF_C_U32, "wf_pack_%s(%s, %s)", constant(e, 1) == TYPE_F16 ? "f16" : "bf16",
                     argument(e, 0), wf_c_arg(e, FIRST_ARG).at[1].text);
        break;
    case WF_INTRINSIC_COPY:
        copy(e);
        break;
    case WF_INTRINSIC_PREFETCH:
        prefetch(e);
        break;
    case WF_INTRINSIC_COPIES_COMMIT:
        wf_c_line(e, "wf_instruction(\"cp.async.commit_group\");");
        break;
    case WF_INTRINSIC_COPIES_WAIT:
        wf_c_line(e, "wf_instruction(\"cp.async.wait_group %u%s\");", constant(e, 0),
                  e->warpgroup_memory ? "; fence.proxy.async.shared::cta" : "");
        break;
    case WF_INTRINSIC_LOAD_MATRICES:
        load_matrices(e, result);
        break;
    case WF_INTRINSIC_MULTIPLY_BLOCK:
        multiply_block(e, result);
        break;
    case WF_INTRINSIC_TENSOR_COPY: /* wf_assign_tensor_maps() found no map for it */
        result.at[0] = wf_c_literal(e, WF_C_BOOL, false);
        break;
    case WF_INTRINSIC_MAPPED_COPY:
        mapped_copy(e);
        result.at[0] = wf_c_literal(e, WF_C_BOOL, true);
        break;
    case WF_INTRINSIC_MBARRIER_PREPARE:
        wf_c_line(e, "wf_mbarrier_prepare(subgroup_id, %s, %u);",
                  wf_c_tile_piece(e, FIRST_ARG).text, constant(e, 1));
        break;
    case WF_INTRINSIC_MBARRIER_COMMIT:
        wf_c_line(e, "wf_mbarrier_commit(subgroup_id, %s);", wf_c_tile_piece(e, FIRST_ARG).text);
        break;
    case WF_INTRINSIC_MBARRIER_WAIT:
        wf_c_line(e, "wf_mbarrier_wait(%s, %s);", wf_c_tile_piece(e, FIRST_ARG).text,
                  argument(e, 1));
        break;
    case WF_INTRINSIC_CLUSTER_BARRIER:
        wf_c_line(e,
                  e->calling->hopper.clustered ? "wf_barrier_cluster();" : "wf_barrier_local();");
        break;
    case WF_INTRINSIC_TURN_WAIT:
        wf_c_line(e, "wf_turn(\"sync\", %s);", argument(e, 0));
        break;
    case WF_INTRINSIC_TURN_GIVE:
        wf_c_line(e, "wf_turn(\"arrive\", %s);", argument(e, 0));
        break;
    case WF_INTRINSIC_TURN_TAKE_BACK:
        wf_c_line(e, "if (%s == 0) wf_turn(\"sync\", 0);", argument(e, 0));
        break;
    case WF_INTRINSIC_PIN:
        wf_c_line(e, "asm volatile(\"\" : %s);", bind_sums(e, result));
        break;
    case WF_INTRINSIC_PRODUCTS_BEGIN:
        wf_c_line(e, "wf_instruction(\"wgmma.fence.sync.aligned\");");
        break;
    case WF_INTRINSIC_PRODUCTS_COMMIT:
        wf_c_line(e, "wf_instruction(\"wgmma.commit_group.sync.aligned\");");
        break;
    case WF_INTRINSIC_PRODUCTS_WAIT:
        wf_c_line(e, "wf_instruction(\"wgmma.wait_group.sync.aligned %u\");", constant(e, 0));
        break;
    default:
        multiply(e, result, e->inst->args[0] == WF_INTRINSIC_MULTIPLY_HELD);
    }
    return true;
}
