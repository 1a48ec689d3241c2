/* Branches, calls, barriers and modes. */
#include "isa/decode.h"
#include "isa/wave.h"

#include <inttypes.h>

static void jump(wave *self, u64 address) {
    const instruction *target = instruction_at(self->machine->program, address);
    if (!target) {
        fault(self, "no instruction is at %#" PRIx64, address);
    }
    self->next = target;
}

/* X(name, condition) */
#define BRANCHES(X)                                                                                \
    X(s_branch, true)                                                                              \
    X(s_cbranch_scc0, !self->sgprs[SCC])                                                           \
    X(s_cbranch_scc1, self->sgprs[SCC])                                                            \
    X(s_cbranch_vccz, !read_mask(self, VCC))                                                       \
    X(s_cbranch_vccnz, read_mask(self, VCC))                                                       \
    X(s_cbranch_execz, !read_mask(self, EXEC))                                                     \
    X(s_cbranch_execnz, read_mask(self, EXEC))

#define DEFINE_BRANCH(name, condition)                                                             \
    static void name(wave *self, const instruction *in) {                                          \
        if (condition) {                                                                           \
            jump(self, in->next_address + 4 * sign_extend(in->operands[0].value, 16));             \
        }                                                                                          \
    }
BRANCHES(DEFINE_BRANCH)

static void get_pc(wave *self, const instruction *in) {
    write_scalar(self, &in->operands[0], in->next_address);
}

static void set_pc(wave *self, const instruction *in) {
    jump(self, read_scalar(self, &in->operands[0]));
}

static void swap_pc(wave *self, const instruction *in) {
    jump(self, read_scalar(self, &in->operands[1]));
    get_pc(self, in);
}

static void end_wave(wave *self, const instruction *in) {
    (void)in;
    self->state = WAVE_ENDED;
}

static void wait_at_barrier(wave *self, const instruction *in) {
    (void)in;
    self->state = WAVE_AT_BARRIER;
}

static void trap(wave *self, const instruction *in) {
    (void)in;
    fault(self, "the kernel has trapped");
}

static void set_denormal_mode(wave *self, const instruction *in) {
    set_mode(self, (self->mode & ~0xf0U) | (in->immediate & 0xf) << 4);
}

static void set_rounding_mode(wave *self, const instruction *in) {
    set_mode(self, (self->mode & ~0xfU) | (in->immediate & 0xf));
}

/* The immediate names a hardware register, and the offset and size of a field of it. */
static void set_register(wave *self, const instruction *in) {
    enum { MODE = 1, FLAT_SCRATCH_LOW = 20, FLAT_SCRATCH_HIGH = 21 };
    u32 id = in->immediate & 63, offset = in->immediate >> 6 & 31;
    u32 field = (u32)low_bits((in->immediate >> 11) + 1) << offset;
    u32 value = (u32)read_scalar(self, &in->operands[0]) << offset;
    if (id == MODE) {
        set_mode(self, (self->mode & ~field) | (value & field));
    } else if (id != FLAT_SCRATCH_LOW && id != FLAT_SCRATCH_HIGH) {
        fault(self, "this hardware register is not emulated");
    }
}

static void set_vgpr_index(wave *self, const instruction *in) {
    self->sgprs[M0] = read_scalar(self, &in->operands[0]) & 0xff;
}

static void do_nothing(wave *self, const instruction *in) {
    (void)self;
    (void)in;
}

#define BRANCH_ROW(name, condition) {#name, name},

static const struct {
    const char *name;
    executor *execute;
} controls[] = {{"s_getpc_b64", get_pc},
                {"s_setpc_b64", set_pc},
                {"s_swappc_b64", swap_pc},
                {"s_endpgm", end_wave},
                {"s_barrier", wait_at_barrier},
                {"s_barrier_signal", do_nothing}, /* a wave counts as arrived once it waits */
                {"s_barrier_wait", wait_at_barrier},
                {"s_trap", trap},
                {"s_code_end", trap},
                {"s_sethalt", trap},
                {"s_sendmsg_rtn_b32", trap}, /* part of the sequence that reports a trap */
                {"s_denorm_mode", set_denormal_mode},
                {"s_round_mode", set_rounding_mode},
                {"s_setreg_b32", set_register},
                {"s_setreg_imm32_b32", set_register},
                {"s_set_gpr_idx_on", set_vgpr_index},
                {"s_set_gpr_idx_off", do_nothing},
                BRANCHES(BRANCH_ROW)};

/* How the names start of instructions about timing and caches. Here every instruction has finished,
 * and its stores are seen by all, before the next one starts. */
static const char *const without_effect[] = {
    "s_wait",          "s_delay_alu", "s_nop",
    "v_nop",           "s_clause",    "s_sleep",
    "s_setprio",       "s_sendmsg",   "s_set_inst_prefetch",
    "s_inst_prefetch", "s_dcache_",   "buffer_gl",
    "buffer_inv",      "buffer_wb",   "global_inv",
    "global_wb",
};

bool decode_control(statement *s, instruction *in) {
    for (size_t i = 0; !in->execute && i < COUNT_OF(controls); i++) {
        in->execute = is_named(s, controls[i].name) ? controls[i].execute : NULL;
    }
    for (size_t i = 0; !in->execute && i < COUNT_OF(without_effect); i++) {
        in->execute = name_starts_with(s, without_effect[i]) ? do_nothing : NULL;
    }
    if (!in->execute) {
        return false;
    }
    in->operands[0] = with_type(s->operands[0], type_u32);
    in->operands[1] = s->operands[1];
    in->immediate = s->first_word & 0xffff;
    s->modifier_count = 0; /* they only spell the immediate out */
    return true;
}
