/* The kernels that are built into the suite. */
#ifndef WEFT_CONFORMANCE_KERNEL_FILES_H
#define WEFT_CONFORMANCE_KERNEL_FILES_H

#include <weft/weft.h>

/* All under conformance/kernels/. Those in invalid/ are meant to be refused. */
extern const weft_source wf_suite_sources[];
extern const size_t wf_suite_sources_count;
/* SPIR-V that the build assembles or optimises from some of them, as NAME.spv. */
extern const weft_source wf_suite_modules[];
extern const size_t wf_suite_modules_count;
/* The files of sources/, which are not among those above, and each kernel there as NAME.spv. */
extern const weft_source wf_suite_c_sources[], wf_suite_c_modules[];
extern const size_t wf_suite_c_sources_count, wf_suite_c_modules_count;
/* The GLSL in examples/kernels/. */
extern const weft_source wf_suite_examples[];
extern const size_t wf_suite_examples_count;

#endif
