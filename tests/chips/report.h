/* How a stand-in driver reports the kernels that it has compiled. */
#ifndef WEFT_TESTS_CHIPS_REPORT_H
#define WEFT_TESTS_CHIPS_REPORT_H

#include <limits.h>
#include <stddef.h>

typedef struct chips_kernel {
    char path[PATH_MAX]; /* of its generated code, or empty for a backend's own kernel */
    unsigned registers;  /* of an invocation, 32 bits each */
    unsigned spilled;    /* bytes of an invocation that live in memory instead of registers */
} chips_kernel;

/* Identifies the kernel that is being compiled. Weft has just written its code into the folder
 * WEFT_DUMP, and this moves that file into the subfolder "built". */
chips_kernel chips_claim_kernel(void);

/* Writes the compiler's output beside the kernel's code, for a disassembler. */
void chips_keep_binary(const chips_kernel *kernel, const void *binary, size_t size);

/* Prints the kernel's line for chips.py. */
void chips_report(const chips_kernel *kernel);

/* The contents, with a NUL after them, for the caller to free. */
char *chips_read_file(const char *path, size_t *size);

/* Ends the process with a message. */
_Noreturn void chips_fail(const char *message);

#endif
