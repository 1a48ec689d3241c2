/* The chips that can be emulated, and how they differ. */
#ifndef HIP_EMULATOR_ISA_CHIP_H
#define HIP_EMULATOR_ISA_CHIP_H

#include <stdbool.h>

typedef struct chip {
    const char *architecture;
    unsigned generation; /* 9 for CDNA, and 10 to 12 for RDNA 2 to 4 */
    unsigned wave_size;
    bool packs_thread_ids;      /* x, y and z arrive in ten bits each of v0, not in v0 to v2 */
    bool flushes_half_products; /* matrix and dot instructions take 16-bit subnormals for zero */
} chip;

/* Null for a chip that is not emulated. */
const chip *find_chip(const char *architecture);

#endif
