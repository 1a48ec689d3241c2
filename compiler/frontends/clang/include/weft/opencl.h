// What every OpenCL C source sees, beside clang's own declarations of the built-in functions.
#pragma once

#define __OPENCL_VERSION__ 120
#define printf __weft_printf
int __weft_printf(__constant const char *format, ...);

// clang calls this to make a sampler. With it defined, the refusal names the image function.
__constant void *__translate_sampler_initializer(int flags) { return 0; }
