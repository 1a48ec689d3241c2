#include "tests/chips/code_object.h"

#include <elf.h>
#include <string.h>

/* The metadata is a MessagePack map, and these values are unsigned integers of up to 16 bits. */
static unsigned metadata_number(const void *image, size_t size, const char *key) {
    const unsigned char *at = memmem(image, size, key, strlen(key));
    if (!at) {
        chips_fail("the code object has no metadata");
    }
    at += strlen(key);
    return at[0] < 0x80 ? at[0] : at[0] == 0xcc ? at[1] : at[1] << 8 | at[2];
}

void chips_read_code_object(const void *image, chips_kernel *kernel) {
    const Elf64_Ehdr *header = image;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    kernel->registers = metadata_number(image, size, ".vgpr_count");
    kernel->spilled = metadata_number(image, size, ".private_segment_fixed_size");
    chips_keep_binary(kernel, image, size);
}
