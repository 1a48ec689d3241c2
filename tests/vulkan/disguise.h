/* Makes the real driver pass for one with other limits, features or failures. The linker's --wrap
 * lets a test edit the adapter and the table of functions as the device opens. */
#ifndef WEFT_TESTS_VULKAN_DISGUISE_H
#define WEFT_TESTS_VULKAN_DISGUISE_H

#include "backends/vulkan/adapter.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct disguise {
    void (*edit_adapter)(wf_vk_adapter *adapter);
    void (*edit_functions)(wf_vk_functions *functions);
} disguise;

/* The driver's own functions, for those that stand in front of them. */
extern wf_vk_functions real;

weft_status open_disguised(disguise as, weft_device **device);

#define OK(call) expect(call, WEFT_OK, "", #call)
#define REFUSED(call, status, words) expect(call, status, words, #call)
void expect(weft_status status, weft_status wanted, const char *words, const char *call);

/* A kernel that does b[0] = b[0] * 3 + addend. */
weft_status create_step(weft_device *device, bool unchecked, weft_kernel **kernel);
weft_status step(weft_queue *queue, weft_kernel *kernel, weft_buffer *buffer, uint32_t addend);

int test_limits(void);
int test_failures(void);
int test_stalls(void);
int test_copies(void);
int test_submissions(void);

#endif
