/* What the parts of the stand-in for HIP's runtime share. */
#ifndef HIP_EMULATOR_RUNTIME_RUNTIME_H
#define HIP_EMULATOR_RUNTIME_RUNTIME_H

#include "isa/wave.h"

#pragma GCC visibility push(default) /* HIP's functions are all that the library exports */
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

/* ---- device.c ---- */

enum { MAX_GROUP_THREADS = 1024, MAX_LDS_SIZE = 65536, COMPUTE_UNITS = 4 };
/* Enough for the cases about offsets beyond 4 GiB. Only pages that are touched take memory. */
#define MEMORY_SIZE ((size_t)16 << 30)

/* What registers and memory hold before they are written: a NaN, and no valid address. */
enum { POISON_BYTE = 0xff };

typedef enum run_order { ORDER_FORWARD, ORDER_REVERSE, ORDER_SHUFFLED } run_order;

typedef struct settings {
    const chip *chip; /* null if the environment's settings are wrong */
    run_order order;
    u64 seed;
} settings;

const settings *get_settings(void);

/* ---- allocations.c ---- */

bool add_region(region added);
void remove_region(u64 start);
bool find_region(u64 address, region *found);

/* ---- streams.c ---- */

/* Runs `work` on the stream's thread, after the work before it, and then frees `data`. An error
 * from it is a fault of the device: it lasts, and all later work is dropped. */
hipError_t enqueue(hipStream_t stream, hipError_t (*work)(void *data), void *data);

/* ---- modules.c ---- */

/* AMDHSA's kernel descriptor, as the code object has it. */
typedef struct kernel_descriptor {
    u32 lds_size, scratch_size, arguments_size, reserved;
    i64 entry_offset; /* from the descriptor */
    u32 more_reserved[5];
    u32 resources_3, resources_1, resources_2;
    u16 properties, preloaded_arguments;
} kernel_descriptor;

typedef struct kernel_argument {
    char kind[32]; /* "global_buffer", "by_value", or one that starts with "hidden_" */
    u32 offset, size;
} kernel_argument;

typedef struct ihipModuleSymbol_t {
    char *name;
    const program *program;
    const kernel_descriptor *descriptor;
    kernel_argument *arguments;
    size_t argument_count;
    u32 max_threads, registers;
} kernel;

/* ---- launch.c and scheduler.c ---- */

typedef struct launch {
    const kernel *kernel;
    u32 groups[3], threads[3];
    u32 lds_size;
    size_t size;                  /* of the rest */
    _Alignas(64) char packet[64]; /* HSA's dispatch packet */
    char arguments[];
} launch;

/* Sets the registers that a wave starts with. `number` is its place in the group. */
void start_wave(const launch *job, const u32 group[3], unsigned number, wave *self);
/* Runs every group of a launch. */
hipError_t run_launch(void *data);

#endif
