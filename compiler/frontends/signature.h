/* How a SPIR-V module that was made from CUDA, HIP or OpenCL C describes its kernel's parameters.
 *
 * Parameter n, if it is a pointer, an image or a sampler, is binding n of set 0. Values lie in the
 * push constants, which are one array of words. Variables that the host can set are the bindings of
 * WEFT_VARIABLE_SET. The rest is told by instructions of a non-semantic set, whose numeric operands
 * are 32-bit constants. */
#ifndef WEFT_COMPILER_FRONTENDS_SIGNATURE_H
#define WEFT_COMPILER_FRONTENDS_SIGNATURE_H

#define WF_SIGNATURE_SET "NonSemantic.Weft.Signature"
/* Apart from that, an OpModuleProcessed may have this text, and then weft_kernel_info.push_defaults
 * in hexadecimal. */
#define WF_DEFAULTS_NOTE "weft: the push constants start as "
#define WF_WARP_SIZE 32
/* A sampler that OpenCL C source defines is in this set. Its binding is its CLK_ flags. */
#define WF_DEFINED_SAMPLER_SET 2
#define WF_SAMPLER_FLAGS 0x3F

typedef enum wf_signature_op {
    /* (the size of the warps that the code expects, or 0 for any) */
    WF_SIGNATURE_KERNEL = 1,
    /* One of the next three stands for each parameter, in order. All take (name, bits of
     * weft_resource_info.scalar_types, bytes, offset among the push constants). */
    WF_SIGNATURE_BUFFER,
    WF_SIGNATURE_VALUE,
    WF_SIGNATURE_LOCAL,
    /* The same, for each variable. In place of the offset is a constant array of words. */
    WF_SIGNATURE_VARIABLE,
    /* More kinds of parameter, with the same operands, of which only the name counts. */
    WF_SIGNATURE_TEXTURE, /* a sampled image */
    WF_SIGNATURE_IMAGE,   /* a storage image */
    WF_SIGNATURE_SURFACE, /* a storage image whose rows are accessed as bytes */
    WF_SIGNATURE_SAMPLER,
} wf_signature_op;

/* The ids of the specialization constants. */
enum {
    WF_GROUP_SIZE_ID = 0, /* x, y and z, unless the source fixes them */
    /* The bytes of `extern __shared__` memory, or of each __local parameter in turn. */
    WF_SHARED_SIZE_ID = 3,
};

#endif
