/* What the calls of build_library are written with. Each file under workloads/ has a table. */
#ifndef WEFT_TESTS_CHIPS_WORKLOADS_H
#define WEFT_TESTS_CHIPS_WORKLOADS_H

#include <weft/tensor.h>

#define F16 WEFT_TYPE_F16
#define BF16 WEFT_TYPE_BF16
#define F32 WEFT_TYPE_F32
#define F64 WEFT_TYPE_F64
#define I8 WEFT_TYPE_I8
#define U32 WEFT_TYPE_U32
#define U64 WEFT_TYPE_U64

enum { BUFFER_SIZE = 1 << 28, BUFFER_COUNT = 4, LARGE = 1 << 24 };

typedef struct workload {
    const char *name; /* null ends a table */
    weft_status (*call)(const struct workload *);
    weft_type type;
    uint64_t sizes[3];
    unsigned form; /* each function says what it means */
} workload;

extern weft_queue *queue;
extern weft_buffer *buffers[BUFFER_COUNT];

static inline weft_array array(int buffer, weft_type type, uint64_t count) {
    return weft_elements(buffers[buffer], type, 0, count);
}

#endif
