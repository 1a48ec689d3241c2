/* Executes vector ALU instructions: fetches the sources, computes, and writes the active lanes. */
#include "isa/vector.h"

#include "isa/arithmetic.h"
#include "isa/decode.h"

typedef struct lane_values {
    _Alignas(64) u32 words[2 * MAX_LANES];
} lane_values;

/* `kept` is MODE_DENORMAL_INPUTS or MODE_DENORMAL_RESULTS. */
static bool flushes(const wave *self, value_type type, u32 kept) {
    return (self->mode & 0xf0) != 0xf0 && is_float(type) &&
           !(self->mode & (type == type_f32 ? kept : kept << 2));
}

static void flush_subnormals(value_type type, unsigned width, u32 *words) {
    u32 exponent = type == type_f16 ? 0x7c00 : type == type_f32 ? 0x7f800000 : 0x7ff00000;
    u32 sign = type == type_f16 ? 0x8000 : 0x80000000;
    u32 *top = type == type_f64 ? words + MAX_LANES : words;
    EACH_LANE(lane, width) {
        if (!(top[lane] & exponent)) {
            u32 zero = top[lane] & sign;
            words[lane] = 0;
            top[lane] = zero;
        }
    }
}

/* ---- Sources ---- */

static void modify_source(const operand *source, unsigned width, u32 *words) {
    if (source->bits) {
        unsigned left = 32U - source->shift - source->bits, right = 32U - source->bits;
        bool extend = source->padding == PAD_SIGN;
        EACH_LANE(lane, width) {
            words[lane] =
                extend ? (u32)((i32)(words[lane] << left) >> right) : words[lane] << left >> right;
        }
    }
    if (source->widen) {
        EACH_LANE(lane, width) {
            words[lane] = float_bits(half_from_bits(words[lane]));
        }
    }
    unsigned bits = bits_of_type(source->type);
    u32 sign = bits == 16 ? 0x8000 : 0x80000000, *top = bits == 64 ? words + MAX_LANES : words;
    u32 kept = source->absolute ? ~sign : UINT32_MAX, flipped = source->negate ? sign : 0;
    EACH_LANE(lane, width) {
        top[lane] = (top[lane] & kept) ^ flipped;
    }
}

static void copy_source(const wave *self, const operand *source, u32 *restrict words) {
    unsigned width = self->width;
    if (source->type == type_bit) {
        expand_mask(read_scalar(self, source), 1, width, words);
        return;
    }
    u64 scalar = read_scalar(self, source);
    for (unsigned word = 0; word < (source->type >= type_u64 ? 2U : 1U); word++) {
        u32 *to = words + word * MAX_LANES;
        if (source->kind == OPERAND_VGPR) {
            memcpy(to, self->vgprs[source->index + word], sizeof(vgpr));
        } else {
            for (size_t lane = 0; lane < MAX_LANES; lane++) {
                to[lane] = (u32)(scalar >> 32 * word);
            }
        }
    }
}

/* Returns the register itself where it can, and otherwise `copy`. */
static inline const u32 *fetch(const wave *self, const operand *source, lane_values *copy) {
    bool flush = flushes(self, source->type, MODE_DENORMAL_INPUTS);
    if (source->kind == OPERAND_VGPR && !source->modified && !flush) {
        return self->vgprs[source->index];
    }
    copy_source(self, source, copy->words);
    if (source->modified) {
        modify_source(source, self->width, copy->words);
    }
    if (flush) {
        flush_subnormals(source->type, self->width, copy->words);
    }
    return copy->words;
}

static inline void fetch_all(const wave *self, const vector_part *part, lane_values *copies,
                             vector_input *in) {
    in->vcc = read_mask(self, VCC);
    in->width = self->width;
    for (size_t i = 0; i < MAX_SOURCES && part->sources[i].type != type_none; i++) {
        in->sources[i] = fetch(self, &part->sources[i], &copies[i]);
    }
}

/* ---- Results ---- */

static void scale_and_clamp(const vector_part *part, unsigned width, u32 *words) {
    value_type type = part->result.type;
    EACH_LANE(lane, width) {
        u32 *word = words + lane;
        double value = type == type_f16   ? half_from_bits(*word)
                       : type == type_f32 ? float_from_bits(*word)
                                          : double_from_bits(*word | (u64)word[MAX_LANES] << 32);
        value *= part->scale != 0 ? part->scale : 1;
        value = part->clamp ? saturate(value, 0, 1) : value;
        *word = type == type_f16   ? half_bits(value)
                : type == type_f32 ? float_bits((float)value)
                                   : (u32)double_bits(value);
        word[MAX_LANES] = (u32)(double_bits(value) >> 32);
    }
}

/* Moves a result that is narrower than its register into place. */
static void place_result(const operand *result, const u32 *old, unsigned width,
                         u32 *restrict words) {
    unsigned left = 32U - result->bits, right = left - result->shift;
    u32 field = (u32)low_bits(result->bits) << result->shift;
    u32 of_new = result->padding == PAD_SIGN ? UINT32_MAX : field;
    u32 of_old = result->padding == PAD_PRESERVE ? ~field : 0;
    EACH_LANE(lane, width) {
        words[lane] = ((u32)((i32)(words[lane] << left) >> right) & of_new) | (old[lane] & of_old);
    }
}

static u64 gather_flags(const u32 *flags, unsigned width) {
    u64 mask = 0;
    for (unsigned first = 0; first < width; first += 32) {
        const u32 *part = flags + first;
        u32 word = 0;
#pragma GCC unroll 1 /* or it is unrolled before it is vectorised */
        for (u32 i = 0; i < 32; i++) {
            word |= part[i] << i;
        }
        mask |= (u64)word << first;
    }
    return mask;
}

static inline void write_back(wave *self, const vector_part *part, u64 exec, vector_output *out) {
    const operand *result = &part->result;
    if (part->clamp || part->scale != 0) {
        scale_and_clamp(part, self->width, out->values);
    }
    if (flushes(self, result->type, MODE_DENORMAL_RESULTS)) {
        flush_subnormals(result->type, self->width, out->values);
    }
    if (result->kind == OPERAND_VGPR) {
        vgpr *to = &self->vgprs[result->index];
        if (result->bits) {
            place_result(result, to[0], self->width, out->values);
        }
        write_lanes(self, exec, to[0], out->values);
        if (result->count > 1) {
            write_lanes(self, exec, to[1], out->values + MAX_LANES);
        }
    } else if (result->kind == OPERAND_SGPR) { /* a scalar float instruction, which ignores EXEC */
        self->sgprs[result->index] = out->values[0];
    }
    if (part->flags.kind == OPERAND_SGPR) {
        u64 flags = gather_flags(out->flags, self->width);
        write_scalar(self, &part->flags, flags & (part->flags.index == SCC ? 1 : exec));
    }
}

/* ---- Instructions ---- */

static inline void compute(const wave *self, const vector_part *part, vector_output *out) {
    lane_values copies[MAX_SOURCES];
    vector_input in;
    fetch_all(self, part, copies, &in);
    part->operation->compute(&in, out);
}

void execute_vector(wave *self, const instruction *in) {
    vector_output out;
    compute(self, &in->vector.parts[0], &out);
    write_back(self, &in->vector.parts[0], read_mask(self, EXEC), &out);
}

/* Both parts read their sources before either writes. */
void execute_vector_pair(wave *self, const instruction *in) {
    vector_output out[2];
    for (size_t i = 0; i < 2; i++) {
        compute(self, &in->vector.parts[i], &out[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        write_back(self, &in->vector.parts[i], read_mask(self, EXEC), &out[i]);
    }
}

void execute_vector_with_dpp(wave *self, const instruction *in) {
    const vector_part *part = &in->vector.parts[0];
    const dpp *pattern = in->vector.dpp;
    lane_values copies[MAX_SOURCES], moved;
    vector_input input = {.sources = {copies[0].words}};
    fetch_all(self, part, copies, &input);
    u64 exec = read_mask(self, EXEC), written = exec & pattern->enabled;
    EACH_LANE(lane, self->width) {
        int from = (int)pattern->from[lane];
        bool valid = from >= 0 && (pattern->fetch_inactive || exec >> from & 1);
        moved.words[lane] = valid ? input.sources[0][from] : 0;
        written &= valid || pattern->zero_if_invalid ? UINT64_MAX : ~((u64)1 << lane);
    }
    input.sources[0] = moved.words;
    vector_output out;
    part->operation->compute(&input, &out);
    write_back(self, part, written, &out);
}
