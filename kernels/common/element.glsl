// Declares the buffer at BINDING for input.glsl and output.glsl, both as single elements and as
// quads. ELEMENT is the type that its elements are converted to when they are read.
#undef ELEMENT
#undef ELEMENT4
#undef TO_ELEMENT
#undef UNPACK
#undef PACK
#undef PACKING
#undef IS_COMPLEX
#undef MEMBER
#undef PLACE_OF

#define MEMBER(suffix) JOIN(NAME, suffix)
#define PLACE_OF(i) JOIN(PLACE_, BINDING)(i)
#define IS_COMPLEX (TYPE == C64 || TYPE == C128)

#if TYPE == F64
#define ELEMENT double
#define ELEMENT4 dvec4
#define TO_ELEMENT to_double
#elif TYPE <= BF16
#define ELEMENT float
#define ELEMENT4 vec4
#define TO_ELEMENT to_float
#elif TYPE == U32
#define ELEMENT uint
#define ELEMENT4 uvec4
#define TO_ELEMENT to_uint
#elif TYPE == I64
#define ELEMENT int64_t
#define ELEMENT4 i64vec4
#define TO_ELEMENT to_int64_t
#elif TYPE == U64
#define ELEMENT uint64_t
#define ELEMENT4 u64vec4
#define TO_ELEMENT to_uint64_t
#elif TYPE == C64
#define ELEMENT vec2
#define ELEMENT4 mat4x2
#define TO_ELEMENT vec2
#elif TYPE == C128
#define ELEMENT dvec2
#define ELEMENT4 dmat4x2
#define TO_ELEMENT dvec2
#else
#define ELEMENT int
#define ELEMENT4 ivec4
#if TYPE == I8
#define TO_ELEMENT to_i8
#elif TYPE == U8
#define TO_ELEMENT to_u8
#elif TYPE == I16
#define TO_ELEMENT to_i16
#elif TYPE == U16
#define TO_ELEMENT to_u16
#elif TYPE == I32
#define TO_ELEMENT to_int
#else
#define TO_ELEMENT to_bool
#endif
#endif

// UNPACK gives all the elements of a word, and PACK takes them.
#if TYPE == F16
#define UNPACK unpack_f16
#define PACK pack_f16
#elif TYPE == BF16
#define UNPACK unpack_bf16
#define PACK pack_bf16
#elif TYPE == I16
#define UNPACK unpack_i16
#define PACK pack_i16
#elif TYPE == U16
#define UNPACK unpack_u16
#define PACK pack_u16
#elif TYPE == I8
#define UNPACK(word) (ivec4(word) << ivec4(24, 16, 8, 0) >> 24)
#elif TYPE == U8
#define UNPACK(word) ivec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 0xffu)
#elif TYPE == BOOL8
#define UNPACK(word) ivec4(bvec4(uvec4(word) & uvec4(0xffu) << uvec4(0, 8, 16, 24)))
#endif

#ifdef PACK
#define PACKING 2
#elif defined(UNPACK)
#define PACKING 4
#else
#define PACKING 1
#endif

#if PACKING == 1
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Scalars) { ELEMENT MEMBER(_scalars)[]; };
#elif !STORAGE16
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Words) { uint MEMBER(_words)[]; };
#elif PACKING == 2
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Scalars) { uint16_t MEMBER(_scalars)[]; };
#else
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Scalars) { uint8_t MEMBER(_scalars)[]; };
#endif

#if PACKING == 4
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Quads) { uint MEMBER(_quads)[]; };
#elif PACKING == 2
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Quads) { uvec2 MEMBER(_quads)[]; };
#elif !IS_COMPLEX // those are always reached one by one
layout(binding = BINDING) QUALIFIER buffer MEMBER(_Quads) { ELEMENT4 MEMBER(_quads)[]; };
#endif
#undef QUALIFIER
