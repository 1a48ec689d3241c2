// Floating-point arithmetic and GLSL.std.450, from the functions that every dialect's library has.
// A compiler may fuse any `+` or `-` here with the product that made an argument, and then sees that
// product unrounded. Where a function uses an argument twice and needs the same value both times, it
// calls a wf_precise_ function instead.

// ---- f16, computed in f32 ----

//: wf_neg_f16
WF_FN f16 wf_neg_f16(f16 x) { return x ^ 0x8000; }

//: wf_abs_f16
WF_FN f16 wf_abs_f16(f16 x) { return x & 0x7fff; }

//: wf_$O_f16 O=a*sin*,a*cos*,a*tan,a*tanh,sin*,cos*,tan*,exp,exp2,log*,*sqrt,rint,trunc,floor,ceil
WF_FN f16 wf_$O_f16(f16 x) { return wf_narrow_f32(wf_$O_f32(wf_widen_f16(x))); }

//: wf_$O_f16 O=sign,fract,radians,degrees,fraction,significand
WF_FN f16 wf_$O_f16(f16 x) { return wf_narrow_f32(wf_$O_f32(wf_widen_f16(x))); }

//: wf_$O_f16 O=add,sub,mul,div,rem,mod,min,max,pow,atan2,step
WF_FN f16 wf_$O_f16(f16 a, f16 b) {
    return wf_narrow_f32(wf_$O_f32(wf_widen_f16(a), wf_widen_f16(b)));
}

//: wf_$O_f16 O=mad,fma,mix,smoothstep
WF_FN f16 wf_$O_f16(f16 a, f16 b, f16 c) {
    return wf_narrow_f32(wf_$O_f32(wf_widen_f16(a), wf_widen_f16(b), wf_widen_f16(c)));
}

//: wf_precise_sqrt_f16
#define wf_precise_sqrt_f16 wf_sqrt_f16

//: wf_precise_$O_f16
WF_FN f16 wf_precise_$O_f16(f16 a, f16 b) {
    return wf_narrow_f32(wf_precise_$O_f32(wf_widen_f16(a), wf_widen_f16(b)));
}

//: wf_ldexp_f16
WF_FN f16 wf_ldexp_f16(f16 x, i32 n) { return wf_narrow_f32(wf_ldexp_f32(wf_widen_f16(x), n)); }

//: wf_exponent_f16
WF_FN i32 wf_exponent_f16(f16 x) { return wf_exponent_f32(wf_widen_f16(x)); }

// Rounding to f32 and then to 16 bits could differ from rounding once. It cannot if the first step
// truncates, and sets the lowest bit when that lost anything.
//: wf_round_to_odd_$T
WF_FN f32 wf_round_to_odd_$T($T x) {
    f32 below = wf_rtz_f32_$T(x);
    return wf_as_f32(wf_bits_f32(below) | (($T)below != x));
}

//: wf_narrow_f64
WF_FN f16 wf_narrow_f64(f64 x) { return wf_narrow_f32(wf_round_to_odd_f64(x)); }

//: wf_join_f16
WF_FN u32 wf_join_f16(f16 low, f16 high) { return (u32)high << 16 | low; }

//: wf_low_f16
WF_FN f16 wf_low_f16(u32 x) { return (f16)x; }

//: wf_high_f16
WF_FN f16 wf_high_f16(u32 x) { return (f16)(x >> 16); }

// These get and set one of the two halves in a word.
//: wf_part_f16
WF_FN f16 wf_part_f16(u32 word, u32 n) { return n ? wf_high_f16(word) : wf_low_f16(word); }

//: wf_with_part_f16
WF_FN u32 wf_with_part_f16(u32 word, u32 n, f16 x) {
    return n ? wf_join_f16(wf_low_f16(word), x) : wf_join_f16(x, wf_high_f16(word));
}

// ---- bfloat16, computed in f32 ----

//: wf_widen_b16
WF_FN f32 wf_widen_b16(b16 x) { return wf_as_f32((u32)x << 16); }

// Rounds to nearest even with integer arithmetic. A NaN stays a NaN.
//: wf_plain_bfloat
WF_FN b16 wf_plain_bfloat(f32 x) {
    u32 bits = wf_bits_f32(x);
    return (b16)(x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

//: wf_bfloat_f32
#define wf_bfloat_f32 wf_plain_bfloat

//: wf_bfloat_$T T=?8,?16
WF_FN b16 wf_bfloat_$T($T x) { return wf_bfloat_f32((f32)x); }

//: wf_bfloat_$T
WF_FN b16 wf_bfloat_$T($T x) { return wf_bfloat_f32(wf_round_to_odd_$T(x)); }

//: wf_rtz_b16_f32
WF_FN b16 wf_rtz_b16_f32(f32 x) { return (b16)(wf_bits_f32(x) >> 16 | (x != x) << 6); }

//: wf_rtz_b16_$T
WF_FN b16 wf_rtz_b16_$T($T x) { return wf_rtz_b16_f32(wf_rtz_f32_$T(x)); }

//: wf_neg_b16
WF_FN b16 wf_neg_b16(b16 x) { return x ^ 0x8000; }

//: wf_$O_b16 O=add,sub,mul,div
WF_FN b16 wf_$O_b16(b16 a, b16 b) { return wf_bfloat_f32(wf_$O_f32(wf_widen_b16(a), wf_widen_b16(b))); }

//: wf_precise_$O_b16
#define wf_precise_$O_b16 wf_$O_b16

//: wf_mad_b16
WF_FN b16 wf_mad_b16(b16 a, b16 b, b16 c) {
    return wf_bfloat_f32(wf_widen_b16(a) * wf_widen_b16(b) + wf_widen_b16(c));
}

// ---- Single and double precision ----

//: wf_$O_$T O=a*sin*,a*cos*,a*tan,a*tanh,sin*,cos*,tan*,exp,exp2,log*,*sqrt,rint,trunc,floor,ceil
WF_FN $T wf_$O_$T($T x) { return $O(x); }

//: wf_$O_$T O=pow,atan2
WF_FN $T wf_$O_$T($T a, $T b) { return $O(a, b); }

//: wf_$O_$T O=min,max T=f*
WF_FN $T wf_$O_$T($T a, $T b) { return f$O(a, b); }

//: wf_neg_$T
WF_FN $T wf_neg_$T($T x) { return -x; }

//: wf_abs_$T T=f*
WF_FN $T wf_abs_$T($T x) { return fabs(x); }

// The test uses no arithmetic, which a compiler could fuse with the product that made x.
//: wf_isinf_$T T=f32,f64
WF_FN bool wf_isinf_$T($T x) { return fabs(x) == ($T)wf_as_f32(0x7f800000u); }

//: wf_isinf_$T
WF_FN bool wf_isinf_$T($T x) { return wf_isinf_f32(wf_widen_$T(x)); }

//: wf_sign_$T T=f*
WF_FN $T wf_sign_$T($T x) { return x > 0 ? 1 : x < 0 ? -1 : 0; }

//: wf_fract_$T
WF_FN $T wf_fract_$T($T x) { return wf_precise_sub_$T(x, floor(x)); }

//: wf_radians_f32
WF_FN f32 wf_radians_f32(f32 x) { return x * 0x1.1df46ap-6f; }

//: wf_degrees_f32
WF_FN f32 wf_degrees_f32(f32 x) { return x * 0x1.ca5dc2p+5f; }

//: wf_rem_$T T=f*
WF_FN $T wf_rem_$T($T a, $T b) { return fmod(a, b); }

//: wf_mod_$T T=f*
WF_FN $T wf_mod_$T($T a, $T b) { return fma(-b, floor(wf_precise_div_$T(a, b)), a); }

//: wf_mad_$T
WF_FN $T wf_mad_$T($T a, $T b, $T c) { return a * b + c; }

//: wf_fma_$T
WF_FN $T wf_fma_$T($T a, $T b, $T c) { return fma(a, b, c); }

//: wf_mix_$T
WF_FN $T wf_mix_$T($T a, $T b, $T t) { return a * (1 - t) + b * t; }

//: wf_step_$T
WF_FN $T wf_step_$T($T edge, $T x) { return x < edge ? 0 : 1; }

//: wf_smoothstep_$T
WF_FN $T wf_smoothstep_$T($T low, $T high, $T x) {
    $T t = wf_clamp_$T(wf_div_$T(x - low, high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

//: wf_ldexp_$T
WF_FN $T wf_ldexp_$T($T x, i32 n) { return ldexp(x, n); }

//: wf_fraction_$T
WF_FN $T wf_fraction_$T($T x) {
    return copysign(wf_isinf_$T(x) ? ($T)0 : wf_precise_sub_$T(x, trunc(x)), x);
}

//: wf_significand_$T
WF_FN $T wf_significand_$T($T x) {
    int exponent;
    return frexp(x, &exponent);
}

// C's frexp() need not store an exponent for infinity or NaN.
//: wf_exponent_$T
WF_FN i32 wf_exponent_$T($T x) {
    int exponent = 0;
    frexp(x, &exponent);
    return x != x || wf_isinf_$T(x) ? 0 : exponent;
}

//: wf_quantize_f32
WF_FN f32 wf_quantize_f32(f32 x) { return wf_widen_f16(wf_flush_f16(wf_narrow_f32(x))); }

// Converts a float to an integer as GPUs do: it saturates, and NaN gives 0. C's cast is undefined out
// of range, and an optimiser may then drop the kernel's own checks, bounds checks included.
//: wf_cast_$T_$U T=u*
WF_FN $T wf_cast_$T_$U($U x) {
    return x >= ($U)(($T)1 << ($B - 1)) * 2 ? ($T)-1 : ($T)(x > 0 ? x : 0);
}

//: wf_cast_$T_$U T=i*
WF_FN $T wf_cast_$T_$U($U x) {
    const u$B half_range = (u$B)1 << ($B - 1);
    $T inside = ($T)(fabs(x) < ($U)half_range ? x : 0);
    return fabs(x) >= ($U)half_range ? ($T)(half_range - (x > 0)) : inside;
}

// ---- NoContraction ----

//: wf_precise_add_$T
WF_FN $T wf_precise_add_$T($T a, $T b) {
    WF_UNFUSED
    return a + b;
}

//: wf_precise_sub_$T
WF_FN $T wf_precise_sub_$T($T a, $T b) {
    WF_UNFUSED
    return a - b;
}

//: wf_precise_mul_$T
WF_FN $T wf_precise_mul_$T($T a, $T b) {
    WF_UNFUSED
    return a * b;
}

//: wf_precise_sqrt_$T
WF_FN $T wf_precise_sqrt_$T($T x) { return sqrt(x); }

//: wf_precise_div_$T
WF_FN $T wf_precise_div_$T($T a, $T b) { return a / b; }

// ---- Float controls ----

// Turns a subnormal number into a zero of the same sign.
//: wf_flush_$T
WF_FN $T wf_flush_$T($T x) {
    u$B sign = (u$B)1 << ($B - 1), least = (u$B)1 << ($B == 16 ? 10 : $B == 32 ? 23 : 52) % $B;
    return (wf_bits_$T(x) & (sign - 1)) < least ? wf_as_$T(wf_bits_$T(x) & sign) : x;
}

// To round toward zero, these functions round to nearest, and then step back by one ulp if the
// result is larger in magnitude than the exact value.
//: wf_back_$T
WF_FN $T wf_back_$T($T nearest, bool beyond) { return wf_as_$T(wf_bits_$T(nearest) - beyond); }

//: wf_rtz_$O_f16 O=add,sub,mul
WF_FN f16 wf_rtz_$O_f16(f16 a, f16 b) {
    return wf_rtz_f16_f32(wf_rtz_$O_f32(wf_widen_f16(a), wf_widen_f16(b)));
}

// Dekker's Fast2Sum gives the rounding error of the sum exactly.
//: wf_rtz_add_$T
WF_FN $T wf_rtz_add_$T($T a, $T b) {
    $T large = fabs(a) < fabs(b) ? b : a, small = fabs(a) < fabs(b) ? a : b;
    $T sum = wf_precise_add_$T(a, b);
    $T excess = wf_precise_sub_$T(wf_precise_sub_$T(sum, large), small);
    return wf_back_$T(sum, sum < 0 ? excess < 0 : excess > 0);
}

//: wf_rtz_sub_$T
WF_FN $T wf_rtz_sub_$T($T a, $T b) { return wf_rtz_add_$T(a, -b); }

// The rounding error is computed from the significands alone, so that it cannot underflow.
//: wf_rtz_mul_$T
WF_FN $T wf_rtz_mul_$T($T a, $T b) {
    $T product = wf_precise_mul_$T(a, b);
    $T scaled = ldexp(fabs(product), -wf_exponent_$T(a) - wf_exponent_$T(b));
    $T excess = fma(-fabs(wf_significand_$T(a)), fabs(wf_significand_$T(b)), scaled);
    return wf_back_$T(product, excess > 0);
}

//: wf_rtz_f16_f32
WF_FN f16 wf_rtz_f16_f32(f32 x) {
    f16 nearest = wf_narrow_f32(x);
    return wf_back_f16(nearest, fabs(wf_widen_f16(nearest)) > fabs(x));
}

//: wf_rtz_f16_$T
WF_FN f16 wf_rtz_f16_$T($T x) { return wf_rtz_f16_f32(wf_rtz_f32_$T(x)); }

//: wf_rtz_f32_f64
WF_FN f32 wf_rtz_f32_f64(f64 x) { return wf_back_f32((f32)x, fabs((f64)(f32)x) > fabs(x)); }

// Drops the bits that the significand has no room for, so that the conversion is exact.
//: wf_rtz_$T_$U U=u*
WF_FN $T wf_rtz_$T_$U($U x) {
    i32 spare = wf_max_i32(wf_msb_$U(x) - ($B == 32 ? 23 : 52), 0);
    return ($T)($U)(x >> spare << spare);
}

//: wf_rtz_$T_$U U=i*
WF_FN $T wf_rtz_$T_$U($U x) { return wf_rtz_$T_u64(wf_abs_$U(x)) * (x < 0 ? -1 : 1); }
