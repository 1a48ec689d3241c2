/* Reads the code objects that AMD's compiler makes, for HIP and OpenCL alike. */
#ifndef WEFT_TESTS_CHIPS_CODE_OBJECT_H
#define WEFT_TESTS_CHIPS_CODE_OBJECT_H

#include "tests/chips/report.h"

/* Sets the kernel's registers and spills, and keeps the binary. */
void chips_read_code_object(const void *image, chips_kernel *kernel);

#endif
