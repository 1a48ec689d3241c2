/* Cooperative matrices. A lane holds its share of one as a list of scalars, like any other value,
 * so only loads, stores, products and changes of layout need code of their own. */
#include "compiler/targets/c/emitter.h"
#include "compiler/targets/c/matrix_layout.h"

#include <string.h>

#define MAX_SIDE 256
#define MAX_WORDS 8 /* of one operand of a matrix instruction */

/* The operands mask of OpCooperativeMatrixMulAddKHR. */
enum { A_SIGNED = 1, B_SIGNED = 2, C_SIGNED = 4, RESULT_SIGNED = 8, SATURATES = 16 };

typedef struct matrix {
    wf_matrix_layout layout;
    wf_c_value value;
} matrix;

static uint32_t constant(const wf_emitter *e, wf_id id) {
    return (uint32_t)wf_constant_bits(e->ir, id);
}

static wf_matrix_layout layout_of(const wf_emitter *e, wf_id type) {
    const uint32_t *args = wf_def(e->ir, type)->args;
    uint32_t rows = constant(e, args[2]), columns = constant(e, args[3]);
    if (rows % 8 || columns % 8 || rows - 1 >= MAX_SIDE || columns - 1 >= MAX_SIDE) {
        wf_ir_refuse(e->ir,
                     "a cooperative matrix of %u by %u is not supported: its sides must be "
                     "multiples of 8, up to %d",
                     rows, columns, MAX_SIDE);
    }
    if (e->ir->group_size[0] % e->lanes != 0 && !e->whole_subgroups) {
        wf_ir_refuse(e->ir, "cooperative matrices need a group width that is a multiple of %u",
                     e->lanes);
    }
    return wf_matrix_layout_for(e->target, (wf_matrix_use)constant(e, args[4]),
                                wf_scalar_width(e->ir, args[0]), rows, columns);
}

uint32_t wf_c_matrix_length(const wf_emitter *e, wf_id type) {
    wf_matrix_layout layout = layout_of(e, type);
    return wf_matrix_length(&layout);
}

static matrix matrix_arg(wf_emitter *e, uint32_t n) {
    return (matrix){layout_of(e, wf_def(e->ir, e->inst->args[n])->type), wf_c_arg(e, n)};
}

/* wf_lane_position(), as generated code computes it. */
static const char *lane_line(wf_emitter *e, const wf_matrix_layout *layout, const char *lane) {
    return wf_c_format(e->ir, "(%s / %u %% %u)", lane, layout->lanes_per_line, layout->block_lines);
}

static const char *lane_along(wf_emitter *e, const wf_matrix_layout *layout, const char *lane) {
    return wf_c_format(e->ir, "(%s / %u %% %u * %u)", lane, layout->lanes_per_group, layout->groups,
                       layout->group_step);
}

/* ---- Loads and stores ---- */

typedef struct transfer {
    wf_c_address start;
    uint32_t size;       /* of an element */
    const char *pitch;   /* bytes between the memory's rows or columns */
    bool lines_in_order; /* the layout's lines run as the memory does */
} transfer;

static transfer plan_transfer(wf_emitter *e, const matrix *m) {
    const wf_inst *inst = e->inst;
    wf_id stride = inst->args[inst->count - 1];
    uint32_t unit = (uint32_t)wf_type_size(e->ir, wf_type_of(e->ir, inst->args[0])->args[1]);
    transfer t = {
        .start = wf_c_address_of(e, inst->args[0]),
        .size = wf_c_width(m->value.at[0].type) / 8,
        .lines_in_order = constant(e, inst->args[inst->count - 2]) == m->layout.lines_are_columns,
    };
    t.pitch = wf_c_format(e->ir, "((%s)%s * %u)", t.start.space[0] == 'l' ? "i32" : "u64",
                          wf_c_value_of(e, stride).at[0].text, unit);
    /* Vulkan has the pointer and the stride aligned as a row or column is, up to 16 bytes. */
    uint32_t contiguous = t.lines_in_order ? m->layout.line_length : m->layout.line_count;
    t.start.alignment =
        wf_align_with(inst->flags & WF_UNALIGNED ? t.size : 16, (uint64_t)contiguous * t.size);
    if (wf_is_constant(e->ir, stride)) {
        t.start.alignment = wf_align_with(t.start.alignment, constant(e, stride) * unit);
    }
    return t;
}

static wf_c_address move(wf_emitter *e, const transfer *t, wf_c_address from, const char *line,
                         const char *along) {
    from.text = wf_c_format(e->ir, "%s + (i32)%s * %s + (i32)%s * %u", from.text,
                            t->lines_in_order ? line : along, t->pitch,
                            t->lines_in_order ? along : line, t->size);
    return from;
}

static wf_c_address move_to_element(wf_emitter *e, const transfer *t, const matrix *m,
                                    wf_c_address from, uint32_t element) {
    wf_matrix_position at = wf_element_position(&m->layout, element);
    return move(e, t, from, wf_c_format(e->ir, "%u", at.line), wf_c_format(e->ir, "%u", at.along));
}

/* `ldmatrix` takes up to four blocks at once. Each lane names a row of 16 bytes in one of them. */
static void load_blocks(wf_emitter *e, const transfer *t, const matrix *m) {
    const wf_matrix_layout *layout = &m->layout;
    uint32_t across = layout->line_count / layout->block_lines,
             blocks = m->value.count / layout->run;
    uint32_t wide = across % 2 ? 1 : 2, deep = blocks / across % 2 ? 1 : 2;
    /* The registers of one instruction's operand should be neighbours, and B's follow the depth. */
    uint32_t line_step = layout->lines_are_columns ? deep : 1;
    uint32_t along_step = layout->lines_are_columns ? 1 : wide;
    const char *line = wf_c_format(e->ir, "(wf_lane() / %u %% %u * 8%s)", 8 * line_step, wide,
                                   t->lines_in_order ? " + wf_lane() % 8" : "");
    const char *along = wf_c_format(e->ir, "(wf_lane() / %u %% %u * %u%s)", 8 * along_step, deep,
                                    16 / t->size, t->lines_in_order ? "" : " + wf_lane() % 8");
    wf_c_address own = move(e, t, t->start, line, along);
    for (uint32_t first = 0; first < blocks; first++) {
        if (first % across % wide || first / across % deep) {
            continue;
        }
        wf_c_line(e, "{");
        wf_c_line(e, "u32 words[4];");
        wf_c_line(e, "wf_ldmatrix_%u_%s(words, %s);", wide * deep,
                  t->lines_in_order ? "plain" : "trans",
                  move_to_element(e, t, m, own, first * layout->run).text);
        for (uint32_t n = 0; n < wide * deep; n++) {
            wf_c_scalar word = wf_c_let(e, WF_C_U32, "words[%u]", n);
            uint32_t block = first + n / line_step % wide + n / along_step % deep * across;
            wf_c_bitcast(e, (wf_c_value){&word, 1},
                         (wf_c_value){&m->value.at[block * layout->run], layout->run});
        }
        wf_c_line(e, "}");
    }
}

static void load_or_store(wf_emitter *e, matrix m, bool store) {
    const wf_matrix_layout *layout = &m.layout;
    transfer t = plan_transfer(e, &m);
    if (!store && layout->unit == WF_UNIT_MMA && t.start.space[0] == 'l' && !t.start.guard &&
        t.start.alignment == 16 && layout->run * t.size == 4 && (t.lines_in_order || t.size == 2)) {
        load_blocks(e, &t, &m);
        return;
    }
    uint32_t run = t.lines_in_order && layout->element_step == 1 ? layout->run : 1;
    wf_c_address own =
        move(e, &t, t.start, lane_line(e, layout, "wf_lane()"), lane_along(e, layout, "wf_lane()"));
    own.alignment = (uint32_t)wf_max(t.size, wf_align_with(own.alignment, run * t.size));
    for (uint32_t n = 0; n < m.value.count; n += run) {
        wf_c_access_scalars(e, move_to_element(e, &t, &m, own, n),
                            (wf_c_value){&m.value.at[n], run}, NULL, store);
    }
}

/* ---- Without a matrix unit ---- */

static void declare_list(wf_emitter *e, const char *name, wf_c_value value) {
    wf_c_line(e, "%s %s[] = {", wf_c_name(value.at[0].type, false), name);
    for (uint32_t n = 0; n < value.count; n++) {
        wf_c_line(e, "%s,", value.at[n].text);
    }
    wf_c_line(e, "};");
}

/* Declares an array of where each element lies, and returns the index by rows of a lane's nth. */
static const char *index_by_rows(wf_emitter *e, const char *name, const wf_matrix_layout *layout,
                                 const char *lane) {
    uint32_t line_step = layout->lines_are_columns ? 1 : layout->line_length;
    uint32_t along_step = layout->lines_are_columns ? layout->line_count : 1;
    wf_bytes_printf(e->code, "const u16 %s_at[] = {", name);
    for (uint32_t n = 0; n < wf_matrix_length(layout); n++) {
        wf_matrix_position at = wf_element_position(layout, n);
        wf_bytes_printf(e->code, "%u,", at.line * line_step + at.along * along_step);
    }
    wf_bytes_printf(e->code, "};\n");
    return wf_c_format(e->ir, "(%s_at[n] + %s * %u + %s * %u)", name, lane_line(e, layout, lane),
                       line_step, lane_along(e, layout, lane), along_step);
}

/* Declares an array that holds, in every lane, the whole matrix by rows. */
static void gather(wf_emitter *e, const char *name, const matrix *m) {
    const char *type = wf_c_name(m->value.at[0].type, false);
    wf_c_line(e, "%s %s[%u];", type, name, m->layout.line_count * m->layout.line_length);
    declare_list(e, wf_c_format(e->ir, "%s_own", name), m->value);
    const char *index = index_by_rows(e, name, &m->layout, "lane");
    wf_c_line(e, "#pragma unroll 1");
    wf_c_line(e, "for (u32 lane = 0; lane < WF_LANES; lane++) {");
    wf_c_line(e,
              "for (u32 n = 0; n < %u; n++) %s[%s] = wf_shuffle_idx_%s(wf_full, %s_own[n], lane);",
              m->value.count, name, index, type, name);
    wf_c_line(e, "}");
}

static matrix converted(wf_emitter *e, matrix m, wf_c_type type, bool is_signed) {
    wf_c_value from = m.value;
    if (from.at[0].type != type) {
        m.value.at = wf_ir_alloc(e->ir, from.count, sizeof *from.at);
        for (uint32_t n = 0; n < from.count; n++) {
            m.value.at[n] = wf_c_convert(e, from.at[n], type, is_signed);
        }
    }
    return m;
}

static wf_c_value read_list(wf_emitter *e, const char *name, wf_c_type type, uint32_t count) {
    wf_c_value value = {wf_ir_alloc(e->ir, count, sizeof *value.at), count};
    for (uint32_t n = 0; n < count; n++) {
        value.at[n] = wf_c_let(e, type, "%s[%u]", name, n);
    }
    return value;
}

static matrix rearranged(wf_emitter *e, matrix m, const wf_matrix_layout *layout) {
    if (m.layout.unit == layout->unit && m.layout.run == layout->run &&
        m.layout.lines_are_columns == layout->lines_are_columns) {
        return m;
    }
    wf_c_type type = m.value.at[0].type;
    uint32_t count = wf_matrix_length(layout);
    wf_c_line(e, "{");
    gather(e, "a", &m);
    wf_c_line(e, "%s d[%u];", wf_c_name(type, false), count);
    wf_c_line(e, "for (u32 n = 0; n < %u; n++) d[n] = a[%s];", count,
              index_by_rows(e, "d", layout, "wf_lane()"));
    m = (matrix){*layout, read_list(e, "d", type, count)};
    wf_c_line(e, "}");
    return m;
}

static void plain_product(wf_emitter *e, matrix a, matrix b, matrix *sum, uint32_t operands) {
    const char *type = wf_c_name(sum->value.at[0].type, false);
    uint32_t depth = a.layout.line_length, columns = b.layout.line_count;
    a = converted(e, a, sum->value.at[0].type, operands & A_SIGNED);
    b = converted(e, b, sum->value.at[0].type, operands & B_SIGNED);
    wf_c_line(e, "{");
    gather(e, "a", &a);
    gather(e, "b", &b);
    declare_list(e, "d", sum->value);
    const char *index = index_by_rows(e, "d", &sum->layout, "wf_lane()");
    wf_c_line(e, "#pragma unroll 1");
    wf_c_line(e, "for (u32 n = 0; n < %u; n++) {", sum->value.count);
    wf_c_line(e, "u32 row = %s / %u, column = %s %% %u;", index, columns, index, columns);
    wf_c_line(e, "%s dot = 0;", type);
    wf_c_line(e, "for (u32 k = 0; k < %u; k++) dot += a[row * %u + k] * b[k * %u + column];", depth,
              depth, columns);
    wf_c_line(
        e, "d[n] = wf_add%s_%s(d[n], dot);", operands & SATURATES ? "sat" : "",
        wf_c_name(sum->value.at[0].type, (operands & SATURATES) && (operands & RESULT_SIGNED)));
    wf_c_line(e, "}");
    sum->value = read_list(e, "d", sum->value.at[0].type, sum->value.count);
    wf_c_line(e, "}");
}

/* ---- With a matrix unit ---- */

static bool unit_multiplies(const wf_emitter *e, const matrix *a, const matrix *b, wf_c_type result,
                            uint32_t operands) {
    wf_matrix_unit unit = a->layout.unit;
    wf_c_type type = a->value.at[0].type;
    if (unit == WF_UNIT_NONE || b->layout.unit != unit || b->value.at[0].type != type) {
        return false;
    }
    if (type == WF_C_U8) {
        bool both_signed = (operands & A_SIGNED) && (operands & B_SIGNED);
        bool can_saturate = unit == WF_UNIT_MMA && (operands & RESULT_SIGNED);
        return result == WF_C_U32 && (can_saturate || !(operands & SATURATES)) &&
               wf_unit_takes(e->target, both_signed ? WEFT_TYPE_I8 : WEFT_TYPE_U8);
    }
    return (type == WF_C_F16 || type == WF_C_BF16) && wf_c_is_float(result) && result != WF_C_F64 &&
           wf_unit_takes(e->target, type == WF_C_F16 ? WEFT_TYPE_F16 : WEFT_TYPE_BF16);
}

/* The scalars that a lane holds of a tile, in the order of the instruction's registers. */
static uint32_t find_tile(const matrix *m, wf_matrix_position first, wf_matrix_position size,
                          wf_c_scalar **scalars) {
    uint32_t count = 0;
    for (uint32_t n = 0; n < m->value.count; n++) {
        wf_matrix_position at = wf_element_position(&m->layout, n);
        if (at.line - first.line < size.line && at.along - first.along < size.along) {
            scalars[count++] = &m->value.at[n];
        }
    }
    return count;
}

typedef struct tile {
    wf_c_scalar *scalars[4 * MAX_WORDS];
    uint32_t count, per_word;
    wf_c_type word_type;
} tile;

static tile declare_tile(wf_emitter *e, const char *name, const matrix *m, wf_matrix_position first,
                         wf_matrix_position size) {
    wf_c_type type = m->value.at[0].type;
    tile t = {.per_word = 32 / wf_c_width(type), .word_type = type == WF_C_F32 ? type : WF_C_U32};
    t.count = find_tile(m, first, size, t.scalars);
    const char *list = "";
    for (uint32_t n = 0; n < t.count; n += t.per_word) {
        wf_c_scalar word = *t.scalars[n];
        if (t.per_word > 1) {
            word.type = WF_C_U32;
            wf_c_bitcast(e, (wf_c_value){t.scalars[n], t.per_word}, (wf_c_value){&word, 1});
        }
        list = wf_c_format(e->ir, "%s%s%s", list, n > 0 ? ", " : "", word.text);
    }
    wf_c_line(e, "%s %s[] = {%s};", wf_c_name(t.word_type, false), name, list);
    return t;
}

static void multiply_tile(wf_emitter *e, const matrix *a, const matrix *b, const matrix *sum,
                          const char *call, wf_matrix_tile at) {
    wf_matrix_tile size = wf_matrix_tile_for(e->target, wf_c_width(a->value.at[0].type));
    bool turned = sum->layout.lines_are_columns;
    wf_c_line(e, "{");
    declare_tile(e, "a", a, (wf_matrix_position){at.m, at.k}, (wf_matrix_position){size.m, size.k});
    declare_tile(e, "b", b, (wf_matrix_position){at.n, at.k}, (wf_matrix_position){size.n, size.k});
    tile d =
        declare_tile(e, "d", sum, (wf_matrix_position){turned ? at.n : at.m, turned ? at.m : at.n},
                     (wf_matrix_position){turned ? size.n : size.m, turned ? size.m : size.n});
    wf_c_line(e, "%s(d, a, b);", call);
    for (uint32_t n = 0; n < d.count; n += d.per_word) {
        wf_c_scalar word = wf_c_let(e, d.word_type, "d[%u]", n / d.per_word);
        wf_c_bitcast(e, (wf_c_value){&word, 1}, (wf_c_value){d.scalars[n], d.per_word});
    }
    wf_c_line(e, "}");
}

static void unit_product(wf_emitter *e, const matrix *a, const matrix *b, matrix *sum,
                         uint32_t operands) {
    wf_c_type type = a->value.at[0].type;
    const char *call =
        wf_c_format(e->ir, "wf_mma_%s_%s_%s", wf_c_name(type, operands & A_SIGNED),
                    wf_c_name(type, operands & B_SIGNED),
                    operands & SATURATES ? "sat" : wf_c_name(sum->value.at[0].type, true));
    wf_c_scalar *copy = wf_ir_alloc(e->ir, sum->value.count, sizeof *copy);
    sum->value.at = memcpy(copy, sum->value.at, sum->value.count * sizeof *copy);
    wf_matrix_tile size = wf_matrix_tile_for(e->target, wf_c_width(type)), at;
    for (at.k = 0; at.k < a->layout.line_length; at.k += size.k) {
        for (at.m = 0; at.m < a->layout.line_count; at.m += size.m) {
            for (at.n = 0; at.n < b->layout.line_count; at.n += size.n) {
                multiply_tile(e, a, b, sum, call, at);
            }
        }
    }
}

/* ---- Instructions ---- */

static void multiply_add(wf_emitter *e, wf_c_value result) {
    matrix a = matrix_arg(e, 0), b = matrix_arg(e, 1);
    wf_c_type type = result.at[0].type;
    uint32_t operands = e->inst->count > 3 && !wf_c_is_float(type) ? e->inst->args[3] : 0;
    bool unit = unit_multiplies(e, &a, &b, type, operands);
    bool half_sums = unit && a.layout.unit == WF_UNIT_MMA && a.value.at[0].type == type;
    wf_c_type summed = wf_c_width(type) >= 32 || (half_sums && type == WF_C_F16) ? type
                       : wf_c_is_float(type)                                     ? WF_C_F32
                       : operands & SATURATES                                    ? type
                                                                                 : WF_C_U32;
    matrix sum = converted(e, matrix_arg(e, 2), summed, operands & C_SIGNED);
    if (unit) {
        unit_product(e, &a, &b, &sum, operands);
    } else {
        plain_product(e, a, b, &sum, operands);
    }
    memcpy(result.at, converted(e, sum, type, false).value.at, result.count * sizeof *result.at);
}

wf_c_value wf_c_arg_like_result(wf_emitter *e) {
    if (wf_def(e->ir, e->inst->type)->op != WF_OP_TYPE_COOPERATIVE) {
        return wf_c_arg(e, 0);
    }
    wf_matrix_layout layout = layout_of(e, e->inst->type);
    return rearranged(e, matrix_arg(e, 0), &layout).value;
}

bool wf_c_matrix(wf_emitter *e, wf_c_value result) {
    switch (e->inst->op) {
    case WF_OP_COOPERATIVE_LOAD:
        load_or_store(e, (matrix){layout_of(e, e->inst->type), result}, false);
        return true;
    case WF_OP_COOPERATIVE_STORE:
        load_or_store(e, matrix_arg(e, 1), true);
        return true;
    case WF_OP_COOPERATIVE_MUL_ADD:
        multiply_add(e, result);
        return true;
    case WF_OP_COOPERATIVE_LENGTH:
        result.at[0] = wf_c_literal(e, WF_C_U32, wf_c_matrix_length(e, e->inst->args[0]));
        return true;
    case SpvOpCompositeConstruct:
        if (wf_def(e->ir, e->inst->type)->op != WF_OP_TYPE_COOPERATIVE) {
            return false;
        }
        for (uint32_t n = 0; n < result.count; n++) {
            result.at[n] = wf_c_scalar_arg(e, 0);
        }
        return true;
    default:
        return false;
    }
}
