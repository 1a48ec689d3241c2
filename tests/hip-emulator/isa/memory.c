/* Executes loads, stores and atomics. Each lane's access must lie within one allocation, the
 * group's LDS or the lane's scratch memory. The hardware would let many strays pass. */
#include "isa/arithmetic.h"
#include "isa/decode.h"
#include "isa/wave.h"

#include <inttypes.h>

#define EACH_ACTIVE_LANE(lane, exec)                                                               \
    for (u64 rest = (exec), lane; rest && ((lane) = (u64)__builtin_ctzll(rest), true);             \
         rest &= rest - 1)

static bool holds(const region *place, u64 address, unsigned size) {
    return address - place->start < place->size && address - place->start + size <= place->size;
}

static void look_up(wave *self, u64 address, unsigned size) {
    machine *shared = self->machine;
    shared->recent = shared->arguments;
    if (!holds(&shared->recent, address, size) &&
        !(shared->find_region(address, &shared->recent) && holds(&shared->recent, address, size))) {
        fault(self, "%u bytes at %#" PRIx64 " are in no allocation", size, address);
    }
}

static inline char *locate_global(wave *self, u64 address, unsigned size) {
    if (!holds(&self->machine->recent, address, size)) {
        look_up(self, address, size);
    }
    return (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): registers hold it
}

static inline char *locate(wave *self, address_space space, u64 address, unsigned size, u64 lane) {
    if (space == FLAT) {
        u64 aperture = address >> 32;
        space = aperture == SHARED_APERTURE ? LDS : aperture == PRIVATE_APERTURE ? SCRATCH : GLOBAL;
    }
    if (space == GLOBAL) {
        return locate_global(self, address, size);
    }
    u64 offset = (u32)address;
    u32 limit = space == LDS ? self->machine->lds_size : self->machine->scratch_size;
    if (offset + size > limit) {
        fault(self, "%u bytes at %" PRIu64 " are outside the %u bytes of %s", size, offset, limit,
              space == LDS ? "LDS" : "scratch memory");
    }
    return space == LDS ? self->lds + offset : self->scratch + lane * limit + offset;
}

/* The lanes' addresses, but for the instruction's offset. */
static void compute_addresses(const wave *self, const memory_access *access,
                              u64 *restrict addresses) {
    static const vgpr zeros;
    const operand *address = &access->address;
    const u32 *low = address->count > 0 ? self->vgprs[address->index] : zeros;
    const u32 *high = address->count > 1 ? self->vgprs[address->index + 1] : zeros;
    u64 base = read_scalar(self, &access->base) >> access->base_shift;
    EACH_LANE(lane, self->width) {
        addresses[lane] = base + (low[lane] | (u64)high[lane] << 32);
    }
}

/* Widens a byte or a short to the register, or to the half of it that `data` selects. */
static inline u32 widen(const memory_access *access, const operand *data, u32 loaded, u32 old) {
    u32 value = access->is_signed ? (u32)sign_extend(loaded, 8 * access->size) : loaded;
    u32 field = data->bits ? 0xffffU << data->shift : UINT32_MAX;
    return (value << data->shift & field) | (old & ~field);
}

/* Inlined for each size, which makes the copies plain moves. */
__attribute__((always_inline)) static inline void
transfer_lanes(wave *self, const memory_access *access, bool stores, unsigned size) {
    u64 addresses[MAX_LANES];
    compute_addresses(self, access, addresses);
    const address_space space = access->space;
    for (size_t i = 0; i < access->count; i++) {
        const operand *data = &access->data[i];
        const i64 offset = access->offsets[i];
        vgpr *registers = &self->vgprs[data->index];
        EACH_ACTIVE_LANE(lane, read_mask(self, EXEC)) {
            char *place = locate(self, space, addresses[lane] + (u64)offset, size, lane);
            for (size_t word = 0; word < (size + 3) / 4; word++) {
                u32 *held = &registers[word][lane];
                u32 value = !stores ? 0 : size < 4 ? *held >> data->shift : *held;
                if (stores) {
                    memcpy(place + 4 * word, &value, MIN(size, 4));
                } else {
                    memcpy(&value, place + 4 * word, MIN(size, 4));
                    *held = size < 4 ? widen(access, data, value, *held) : value;
                }
            }
        }
    }
}

__attribute__((always_inline)) static inline void transfer(wave *self, const memory_access *access,
                                                           bool stores) {
    switch (access->size) {
    case 1:
        transfer_lanes(self, access, stores, 1);
        break;
    case 2:
        transfer_lanes(self, access, stores, 2);
        break;
    case 4:
        transfer_lanes(self, access, stores, 4);
        break;
    case 8:
        transfer_lanes(self, access, stores, 8);
        break;
    case 12:
        transfer_lanes(self, access, stores, 12);
        break;
    default:
        transfer_lanes(self, access, stores, 16);
    }
}

void execute_load(wave *self, const instruction *in) {
    transfer(self, &in->memory, false);
}

void execute_store(wave *self, const instruction *in) {
    transfer(self, &in->memory, true);
}

void execute_scalar_load(wave *self, const instruction *in) {
    const memory_access *access = &in->memory;
    u64 address = read_scalar(self, &access->address) + read_scalar(self, &access->base) +
                  (u64)(i64)access->offsets[0];
    if (address % MIN(access->size, 4)) {
        fault(self, "the hardware would ignore the low bits of %#" PRIx64, address);
    }
    u32 *to = &self->sgprs[access->data[0].index];
    const char *from = locate_global(self, address, access->size);
    *to = 0;
    memcpy(to, from, access->size);
    *to = widen(access, access->data, *to, 0);
}

/* ---- Atomics ---- */

static u64 combine_floats(const memory_access *access, u64 old, u64 value) {
    bool wide = access->size == 8;
    double a = wide ? double_from_bits(old) : float_from_bits((u32)old);
    double b = wide ? double_from_bits(value) : float_from_bits((u32)value);
    double result = access->atomic == ATOMIC_MIN   ? min_number(a, b)
                    : access->atomic == ATOMIC_MAX ? max_number(a, b)
                                                   : a + b;
    return wide ? double_bits(result) : float_bits((float)result);
}

static u64 combine(const memory_access *access, u64 old, u64 value, u64 compared) {
    if (access->is_float && access->atomic != ATOMIC_COMPARE_SWAP) {
        return combine_floats(access, old, value);
    }
    unsigned bits = 8 * access->size;
    bool less = access->is_signed ? sign_extend(value, bits) < sign_extend(old, bits) : value < old;
    const u64 results[] = {
        [ATOMIC_ADD] = old + value,
        [ATOMIC_SWAP] = value,
        [ATOMIC_COMPARE_SWAP] = old == compared ? value : old,
        [ATOMIC_SUB] = old - value,
        [ATOMIC_MIN] = less ? value : old,
        [ATOMIC_MAX] = less ? old : value,
        [ATOMIC_AND] = old & value,
        [ATOMIC_OR] = old | value,
        [ATOMIC_XOR] = old ^ value,
        [ATOMIC_INC] = old >= value ? 0 : old + 1,
        [ATOMIC_DEC] = old == 0 || old > value ? value : old - 1,
    };
    return results[access->atomic];
}

/* Returns the old value. Other streams and the host may be using the same memory. */
static u64 update(const memory_access *access, void *place, u64 value, u64 compared) {
#define UPDATE(type)                                                                               \
    type old = __atomic_load_n((type *)place, __ATOMIC_RELAXED);                                   \
    while (!__atomic_compare_exchange_n((type *)place, &old,                                       \
                                        (type)combine(access, old, value, compared), true,         \
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {                     \
    }                                                                                              \
    return old
    if (access->size == 8) {
        UPDATE(u64);
    }
    UPDATE(u32);
}

static u64 lane_value(const wave *self, const operand *source, unsigned size, u64 lane) {
    vgpr *registers = &self->vgprs[source->index];
    return registers[0][lane] | (size == 8 ? (u64)registers[1][lane] << 32 : 0);
}

void execute_atomic(wave *self, const instruction *in) {
    const memory_access *access = &in->memory;
    bool compares = access->atomic == ATOMIC_COMPARE_SWAP;
    bool crosses_pcie = access->atomic <= ATOMIC_COMPARE_SWAP && !access->is_float;
    u64 addresses[MAX_LANES];
    compute_addresses(self, access, addresses);
    EACH_ACTIVE_LANE(lane, read_mask(self, EXEC)) {
        u64 address = addresses[lane] + (u64)(i64)access->offsets[0];
        char *place = locate(self, access->space, address, access->size, lane);
        const region *recent = &self->machine->recent;
        if (address % access->size) {
            fault(self, "the atomic's address %#" PRIx64 " is not aligned", address);
        }
        if (!crosses_pcie && recent->on_host && holds(recent, (uintptr_t)place, access->size)) {
            fault(self, "PCIe has only integer add, swap and compare-and-swap for host memory");
        }
        u64 old = update(access, place, lane_value(self, &access->data[0], access->size, lane),
                         compares ? lane_value(self, &access->data[1], access->size, lane) : 0);
        for (unsigned word = 0; word < access->result.count; word++) {
            self->vgprs[access->result.index + word][lane] = (u32)(old >> 32 * word);
        }
    }
}
