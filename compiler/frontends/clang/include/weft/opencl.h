// What every OpenCL C source sees, beside clang's own declarations of the built-in functions.
#pragma once

#define __OPENCL_VERSION__ 120
#define __IMAGE_SUPPORT__ 1
#define printf __weft_printf
int __weft_printf(__constant const char *format, ...);

// clang calls this to make a sampler. The extra bit keeps the pointer from being null.
__constant void *__translate_sampler_initializer(int flags) {
    return (__constant void *)(long)(flags | 0x100);
}
