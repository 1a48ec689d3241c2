/* What mend.c needs to know of the source, and the lists of intrinsics that it treats. */
#ifndef WEFT_COMPILER_FRONTENDS_HLSL_GLSLANG_SURVEY_H
#define WEFT_COMPILER_FRONTENDS_HLSL_GLSLANG_SURVEY_H

#include "compiler/frontends/hlsl/scopes.h"

/* Intrinsics that the prelude replaces with _wf_NAME. */
#define WF_REPLACED                                                                                \
    "abs and asfloat asint asuint dot dst f16tof32 f32tof16 fmod frexp InterlockedCompareStore "   \
    "ldexp lit mad mul or select sign sincos WaveActiveAllEqual WaveGetLaneCount WaveGetLaneIndex"
#define WF_REPLACED_IF_WIDE "clamp max min saturate"
/* Those that doubles.hlsl replaces. */
#define WF_REPLACED_IF_DOUBLES                                                                     \
    "acos asin atan atan2 ceil cos cosh cross degrees distance exp exp2 faceforward "              \
    "floor frac isfinite isinf isnan length lerp log log10 log2 modf normalize pow radians "       \
    "reflect refract round rsqrt sin sinh smoothstep sqrt step tan tanh trunc"
/* Other intrinsics of one argument, which is a number or a condition. */
#define WF_OF_NUMBER                                                                               \
    "acos asin atan ceil cos cosh countbits degrees determinant exp exp2 firstbithigh "            \
    "firstbitlow floor frac isfinite isinf isnan length log log10 log2 normalize "                 \
    "QuadReadAcrossDiagonal QuadReadAcrossX QuadReadAcrossY "                                      \
    "radians rcp reversebits round rsqrt saturate sin sinh sqrt tan tanh transpose trunc "         \
    "WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor WaveActiveMax WaveActiveMin "               \
    "WaveActiveProduct WaveActiveSum WavePrefixProduct WavePrefixSum WaveReadLaneFirst"
#define WF_OF_CONDITION                                                                            \
    "WaveActiveAllTrue WaveActiveAnyTrue WaveActiveBallot WaveActiveCountBits "                    \
    "WavePrefixCountBits"
#define WF_COMPOUND_ASSIGNMENTS "+= -= *= /= %= <<= >>="

typedef struct wf_mender {
    wf_hlsl *hlsl;
    wf_token *first;
    wf_bytes uses;        /* defines for the prelude */
    wf_bytes first_calls; /* statements that go at the start of the entry point */
    wf_token *entry_body;
    wf_bytes body;
    bool doubles, longs; /* it names these 64-bit types */
} wf_mender;

/* Takes note of a token, or refuses it. Called on each in order. */
weft_status wf_survey(wf_mender *state, wf_token *token);

/* Whether the tokens up to `end` name no variable. */
bool wf_names_no_variable(const wf_token *token, const wf_token *end);
/* What follows `scalar` in a type's name, such as "", "3" or "4x4"; null for another type. */
const char *wf_shape_of(const wf_token *token, const char *scalar, int *length);
/* The type of the index in this `[` if it selects a texel of a writable image; else null. */
const char *wf_texel_index_type(const wf_token *bracket);
/* Whether it is a matrix type of floats. */
bool wf_is_matrix_type(const wf_token *token);

static inline bool wf_is_constant(const wf_token *name) {
    return name->declaration && name->declaration->is_constant;
}

#endif
