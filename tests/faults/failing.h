/* Makes one call fail: of a real backend, or of the C library's allocator. The linker's --wrap puts
 * these between the library's objects and the real things. */
#ifndef WEFT_TESTS_FAULTS_FAILING_H
#define WEFT_TESTS_FAULTS_FAILING_H

#include <weft/weft.h>

#include <stdatomic.h>

typedef struct fault_plan {
    _Atomic long calls_left;       /* the backend's call that takes this to 0 fails */
    weft_status status;            /* with this */
    _Atomic long allocations_left; /* likewise */
    _Atomic long objects;          /* of the backend's, made and not yet destroyed */
} fault_plan;

extern fault_plan faults;

/* Wraps "vulkan" or "opencl". */
void wrap_backend(const char *name);

#endif
