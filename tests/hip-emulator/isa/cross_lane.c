/* Instructions that move values between lanes, or between registers chosen at run time. */
#include "isa/arithmetic.h"
#include "isa/decode.h"
#include "isa/wave.h"

static u32 *lanes_of(const wave *self, const instruction *in, size_t which) {
    return self->vgprs[in->operands[which].index];
}

static u32 scalar_of(const wave *self, const instruction *in, size_t which) {
    return (u32)read_scalar(self, &in->operands[which]);
}

static void read_first_lane(wave *self, const instruction *in) {
    i32 lane = MAX(trailing_zeros(read_mask(self, EXEC)), 0);
    write_scalar(self, &in->operands[0], lanes_of(self, in, 1)[lane]);
}

static void read_lane(wave *self, const instruction *in) {
    u32 lane = scalar_of(self, in, 2) % self->width;
    write_scalar(self, &in->operands[0], lanes_of(self, in, 1)[lane]);
}

static void write_lane(wave *self, const instruction *in) {
    lanes_of(self, in, 0)[scalar_of(self, in, 2) % self->width] = scalar_of(self, in, 1);
}

/* Each active lane gets `data` of the lane that `from` names, or 0 if that is not `readable`. */
static void gather(wave *self, const instruction *in, const u32 *data, const u32 *from,
                   u64 readable) {
    vgpr result;
    u32 last = self->width - 1;
    EACH_LANE(lane, self->width) {
        result[lane] = readable >> (from[lane] & last) & 1 ? data[from[lane] & last] : 0;
    }
    write_lanes(self, read_mask(self, EXEC), lanes_of(self, in, 0), result);
}

static void permute_backward(wave *self, const instruction *in) {
    vgpr from;
    const u32 *addresses = lanes_of(self, in, 1);
    EACH_LANE(lane, self->width) {
        from[lane] = (addresses[lane] + in->immediate) / 4;
    }
    gather(self, in, lanes_of(self, in, 2), from, read_mask(self, EXEC));
}

static void permute_forward(wave *self, const instruction *in) {
    vgpr result = {0};
    u64 exec = read_mask(self, EXEC);
    EACH_LANE(lane, self->width) {
        if (exec >> lane & 1) {
            u32 to = (lanes_of(self, in, 1)[lane] + in->immediate) / 4 % self->width;
            result[to] = lanes_of(self, in, 2)[lane];
        }
    }
    write_lanes(self, exec, lanes_of(self, in, 0), result);
}

/* The immediate is a permutation of each four lanes, or three masks for the lane's number. */
static void swizzle(wave *self, const instruction *in) {
    u32 pattern = in->immediate;
    if (pattern >= 0xc000) {
        fault(self, "the rotating and FFT swizzles are not emulated");
    }
    vgpr from;
    for (u32 lane = 0; lane < self->width; lane++) {
        u32 in_quad = (lane & ~3U) | (pattern >> lane % 4 * 2 & 3);
        u32 masked = (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
        from[lane] = pattern & 0x8000 ? in_quad : masked;
    }
    gather(self, in, lanes_of(self, in, 1), from, read_mask(self, EXEC));
}

/* Two scalars hold four bits for each lane of a row. The immediate is op_sel: its first bit lets
 * inactive lanes be read, and its second makes them read as 0 where the result would be kept. */
static void permute_rows(wave *self, const instruction *in, u32 other_row) {
    u64 selectors = scalar_of(self, in, 2) | (u64)scalar_of(self, in, 3) << 32;
    u64 exec = read_mask(self, EXEC), readable = in->immediate & 1 ? UINT64_MAX : exec;
    vgpr result;
    for (u32 lane = 0; lane < self->width; lane++) {
        u32 from = ((lane & ~15U) ^ other_row) | (u32)(selectors >> lane % 16 * 4 & 15);
        u32 otherwise = in->immediate & 2 ? 0 : lanes_of(self, in, 0)[lane];
        result[lane] = readable >> from & 1 ? lanes_of(self, in, 1)[from] : otherwise;
    }
    write_lanes(self, exec, lanes_of(self, in, 0), result);
}

static void permute_in_rows(wave *self, const instruction *in) {
    permute_rows(self, in, 0);
}

static void permute_across_rows(wave *self, const instruction *in) {
    permute_rows(self, in, 16);
}

static void swap_registers(wave *self, const instruction *in) {
    vgpr old[2];
    for (size_t i = 0; i < 2; i++) {
        memcpy(old[i], lanes_of(self, in, i), sizeof(vgpr));
    }
    for (size_t i = 0; i < 2; i++) {
        write_lanes(self, read_mask(self, EXEC), lanes_of(self, in, i), old[1 - i]);
    }
}

/* M0 is added to a register's number. Past the wave's registers the hardware reads register 0 and
 * drops a write, and the compiler counts on that when it moves an access above its guard. */
static u64 indexed(const wave *self, const instruction *in, size_t which) {
    return (u64)in->operands[which].index + self->sgprs[M0];
}

static void move_from_indexed_vgpr(wave *self, const instruction *in) {
    u64 index = indexed(self, in, 1);
    vgpr value;
    memcpy(value, self->vgprs[index < self->machine->program->vgpr_count ? index : 0],
           sizeof value);
    write_lanes(self, read_mask(self, EXEC), lanes_of(self, in, 0), value);
}

static void move_to_indexed_vgpr(wave *self, const instruction *in) {
    u64 index = indexed(self, in, 0);
    bool is_vector = in->operands[1].kind == OPERAND_VGPR;
    vgpr value;
    EACH_LANE(lane, self->width) {
        value[lane] = is_vector ? lanes_of(self, in, 1)[lane] : scalar_of(self, in, 1);
    }
    if (index < self->machine->program->vgpr_count) {
        write_lanes(self, read_mask(self, EXEC), self->vgprs[index], value);
    }
}

static void move_from_indexed_sgpr(wave *self, const instruction *in) {
    u64 index = indexed(self, in, 1);
    write_scalar(self, &in->operands[0], read_pair(self, index < VCC ? (unsigned)index : 0));
}

static void move_to_indexed_sgpr(wave *self, const instruction *in) {
    u64 index = indexed(self, in, 0);
    operand result = in->operands[0];
    result.index = index < VCC ? (u16)index : DISCARDED;
    write_scalar(self, &result, read_scalar(self, &in->operands[1]));
}

static const struct {
    const char *name;
    executor *execute;
} moves[] = {
    {"v_readfirstlane_b32", read_first_lane},
    {"v_readlane_b32", read_lane},
    {"v_writelane_b32", write_lane},
    {"ds_bpermute_b32", permute_backward},
    {"ds_permute_b32", permute_forward},
    {"ds_swizzle_b32", swizzle},
    {"v_permlane16_b32", permute_in_rows},
    {"v_permlanex16_b32", permute_across_rows},
    {"v_swap_b32", swap_registers},
    {"v_movrels_b32", move_from_indexed_vgpr},
    {"v_movreld_b32", move_to_indexed_vgpr},
    {"s_movrels_b32", move_from_indexed_sgpr},
    {"s_movrels_b64", move_from_indexed_sgpr},
    {"s_movreld_b32", move_to_indexed_sgpr},
};

bool decode_cross_lane(statement *s, instruction *in) {
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        if (is_named(s, moves[i].name)) {
            in->execute = moves[i].execute;
            for (size_t which = 0; which < COUNT_OF(in->operands); which++) {
                in->operands[which] = with_type(s->operands[which], type_u32);
            }
            in->immediate =
                take_text(s, "offset") ? s->first_word & 0xffff : take_bits(s, "op_sel", 0);
            return true;
        }
    }
    return false;
}
