// Declares the buffer at BINDING for input.glsl and output.glsl, both as single elements and as
// quads. ELEMENT is the type that its elements are converted to when they are read.
#undef ELEMENT
#undef ELEMENT4
#undef TO_ELEMENT
#undef UNPACK
#undef PACK
#undef MEMBER

#define MEMBER(suffix) JOIN(NAME, suffix)

#if TYPE == F64
#define ELEMENT double
#define ELEMENT4 dvec4
#define TO_ELEMENT to_double
#elif TYPE == I32 || TYPE == I8
#define ELEMENT int
#define ELEMENT4 ivec4
#define TO_ELEMENT to_int
#elif TYPE == U32 || TYPE == U16
#define ELEMENT uint
#define ELEMENT4 uvec4
#define TO_ELEMENT to_uint
#else
#define ELEMENT float
#define ELEMENT4 vec4
#define TO_ELEMENT to_float
#endif

// 16-bit elements are converted two at a time.
#if TYPE == F16
#define UNPACK unpack_f16
#define PACK pack_f16
#elif TYPE == BF16
#define UNPACK unpack_bf16
#define PACK pack_bf16
#elif TYPE == U16
#define UNPACK unpack_u16
#define PACK pack_u16
#endif

#if TYPE == I8 // only inputs have this type
#if STORAGE16
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Scalars) { int8_t MEMBER(_scalars)[]; };
#endif
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Quads) { int MEMBER(_quads)[]; };
#elif !defined(PACK)
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Scalars) { ELEMENT MEMBER(_scalars)[]; };
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Quads) { ELEMENT4 MEMBER(_quads)[]; };
#else
#if STORAGE16
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Scalars) { uint16_t MEMBER(_scalars)[]; };
#else
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Pairs) { uint MEMBER(_pairs)[]; };
#endif
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Quads) { uvec2 MEMBER(_quads)[]; };
#endif
#undef QUALIFIER
