/* A program that uses a GPU API itself, and Weft inside it. Each API's file is one such host. */
#ifndef WEFT_TESTS_INTEROP_HOST_H
#define WEFT_TESTS_INTEROP_HOST_H

#include <stdio.h>
#include <stdlib.h>
#include <weft/interop.h>

enum { HOST_FLOATS = 4096, HOST_SIZE = HOST_FLOATS * sizeof(float), HOST_SKIP = 77 };

/* The bits of 1.0f. */
#define HOST_ONE 0x3f800000U

/* For any call that gives 0 when it succeeds. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        int checked = (int)(call);                                                                 \
        if (checked != 0) {                                                                        \
            printf("%s:%d: %s gave %d; %s\n", __FILE__, __LINE__, #call, checked,                  \
                   weft_last_error());                                                             \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

typedef struct host {
    const char *backend;
    weft_native_device device;
    void *queue;
    weft_native_buffer buffer;
    weft_features offered, withheld; /* what Weft must and must not find on the device */
} host;

/* Creates the host's objects, and starts filling its buffer with ones. */
void host_open(host *self);
/* Starts a copy on the host's queue. */
void host_copy(const weft_native_buffer *to, const weft_native_buffer *from);
void host_close(void);

#endif
