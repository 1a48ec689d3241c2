/* The state of a running wave. */
#ifndef HIP_EMULATOR_ISA_WAVE_H
#define HIP_EMULATOR_ISA_WAVE_H

#include "isa/program.h"

#include <setjmp.h>

/* The rounding tells the compiler that the loop needs no scalar remainder. */
#define EACH_LANE(lane, width) for (size_t lane = 0; (lane) < (size_t)(width) / 32 * 32; (lane)++)

typedef u32 vgpr[MAX_LANES];

/* Memory that kernels may access. */
typedef struct region {
    u64 start, size;
    bool on_host;
} region;

typedef enum wave_state { WAVE_ENDED, WAVE_RUNNING, WAVE_AT_BARRIER } wave_state;

/* What the waves of one launch share. */
typedef struct machine {
    const chip *chip;
    const program *program;
    bool (*find_region)(u64 address, region *found);
    region arguments;
    region recent; /* spares most calls of find_region() */
    u32 lds_size, scratch_size;
    jmp_buf on_fault;
    char fault[512];
} machine;

struct wave {
    _Alignas(64)
        vgpr active; /* all ones or zero for each lane, as EXEC was when it had the next value */
    u64 active_exec;
    u32 sgprs[SGPR_COUNT];
    vgpr *vgprs;
    const instruction *next;
    wave_state state;
    unsigned width;
    u32 mode; /* the MODE register */
    machine *machine;
    char *lds;
    char *scratch; /* one lane's after another's */
};

/* MODE's low byte. The denormal bits say what is kept; those for f16 and f64 follow f32's. */
enum { MODE_ROUNDING = 0xf, MODE_DENORMAL_INPUTS = 0x10, MODE_DENORMAL_RESULTS = 0x20 };

/* Runs until the wave ends, waits at a barrier, or has executed `limit` instructions. */
void run_wave(wave *self, unsigned limit);
/* Ends the launch, with a message that names the instruction that is being executed. */
__attribute__((format(printf, 2, 3))) _Noreturn void fault(wave *self, const char *format, ...);
/* Faults on a rounding mode other than to nearest. */
void set_mode(wave *self, u32 mode);

static inline u64 read_pair(const wave *self, unsigned index) {
    return self->sgprs[index] | (u64)self->sgprs[index + 1] << 32;
}

static inline void write_pair(wave *self, unsigned index, u64 value) {
    self->sgprs[index] = (u32)value;
    self->sgprs[index + 1] = (u32)(value >> 32);
}

static inline u64 read_mask(const wave *self, unsigned index) {
    return self->width == 64 ? read_pair(self, index) : self->sgprs[index];
}

static inline u64 read_scalar(const wave *self, const operand *source) {
    if (source->kind != OPERAND_SGPR) {
        return source->value;
    }
    return source->count > 1 ? read_pair(self, source->index) : self->sgprs[source->index];
}

static inline void write_scalar(wave *self, const operand *result, u64 value) {
    self->sgprs[result->index] = (u32)value;
    if (result->count > 1) {
        self->sgprs[result->index + 1] = (u32)(value >> 32);
    }
}

/* Sets each lane to its bit of `mask`, times `one`. */
static inline void expand_mask(u64 mask, u32 one, unsigned width, u32 *lanes) {
    for (unsigned first = 0; first < width; first += 32) {
        u32 word = (u32)(mask >> first), *part = lanes + first;
#pragma GCC unroll 1 /* or it is unrolled before it is vectorised */
        for (u32 i = 0; i < 32; i++) {
            part[i] = (word >> i & 1) * one;
        }
    }
}

/* Copies the lanes of `mask`, which is usually EXEC. */
static inline void write_lanes(wave *self, u64 mask, u32 *restrict to, const u32 *restrict from) {
    unsigned width = self->width;
    if (self->active_exec != mask) {
        self->active_exec = mask;
        expand_mask(mask, UINT32_MAX, width, self->active);
    }
    EACH_LANE(lane, width) {
        to[lane] = (from[lane] & self->active[lane]) | (to[lane] & ~self->active[lane]);
    }
}

#endif
