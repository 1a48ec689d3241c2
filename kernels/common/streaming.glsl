// load_once(x) reads a vector from a buffer, and marks it as not worth keeping in a cache. Unlike
// the keyword `nontemporal`, this works with older versions of glslang.
#ifndef STREAMING_GLSL
#define STREAMING_GLSL
#extension GL_EXT_spirv_intrinsics : require

spirv_instruction(id = 61) vec4 op_load(spirv_by_reference vec4 x, spirv_literal int how);
spirv_instruction(id = 61) uvec2 op_load(spirv_by_reference uvec2 x, spirv_literal int how);
spirv_instruction(id = 61) uvec4 op_load(spirv_by_reference uvec4 x, spirv_literal int how);
#define load_once(x) op_load(x, 4) // Nontemporal

// Asks for `size` bytes of a buffer, from the element `first` on, to be brought into the cache. Only
// Hopper does that. If a kernel begins with it, it happens while the previous kernel still runs.
void weft_prefetch(const uvec4 first, const uint size) {}

#endif
