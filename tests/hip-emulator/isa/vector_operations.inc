/* The vector ALU's operations on one lane.
 *
 *     VALUE(name, the types of the result and of the sources a, b and c, the result)
 *     FLAGGED(the same, and the lane's bit of the mask that the instruction also writes)
 *
 * NAME_clamp is an integer instruction with the `clamp` modifier, which makes it saturate. */

/* ---- Moves and comparisons. A comparison's condition arrives as c. ---- */

VALUE(v_mov_b16, u16, u16, none, none, a)
VALUE(v_mov_b32, u32, u32, none, none, a)
VALUE(v_mov_b64, u64, u64, none, none, a)
VALUE(v_cndmask_b16, u16, u16, u16, bit, c ? b : a)
VALUE(v_cndmask_b32, u32, u32, u32, bit, c ? b : a)
VALUE(v_mbcnt_lo_u32_b32, u32, u32, u32, none, __builtin_popcount(a & (u32)low_bits(lane)) + b)
VALUE(v_mbcnt_hi_u32_b32, u32, u32, u32, none, __builtin_popcount(a & (low_bits(lane) >> 32)) + b)

#define COMPARISON(type) FLAGGED(v_cmp_##type, none, type, type, u32, 0, (OUTCOME(a, b) & c) != 0)
COMPARISON(u16)
COMPARISON(i16)
COMPARISON(f16)
COMPARISON(u32)
COMPARISON(i32)
COMPARISON(f32)
COMPARISON(u64)
COMPARISON(i64)
COMPARISON(f64)
FLAGGED(v_cmp_class_f16, none, u16, u32, none, 0, (class_of(a, 16, 10) & b) != 0)
FLAGGED(v_cmp_class_f32, none, u32, u32, none, 0, (class_of(a, 32, 23) & b) != 0)
FLAGGED(v_cmp_class_f64, none, u64, u32, none, 0, (class_of(a, 64, 52) & b) != 0)

/* ---- Bits ---- */

VALUE(v_not_b16, u16, u16, none, none, ~a)
VALUE(v_and_b16, u16, u16, u16, none, a & b)
VALUE(v_or_b16, u16, u16, u16, none, a | b)
VALUE(v_xor_b16, u16, u16, u16, none, a ^ b)
VALUE(v_not_b32, u32, u32, none, none, ~a)
VALUE(v_and_b32, u32, u32, u32, none, a & b)
VALUE(v_or_b32, u32, u32, u32, none, a | b)
VALUE(v_xor_b32, u32, u32, u32, none, a ^ b)
VALUE(v_xnor_b32, u32, u32, u32, none, ~(a ^ b))
VALUE(v_or3_b32, u32, u32, u32, u32, a | b | c)
VALUE(v_xor3_b32, u32, u32, u32, u32, a ^ b ^ c)
VALUE(v_and_or_b32, u32, u32, u32, u32, (a & b) | c)
VALUE(v_lshl_or_b32, u32, u32, u32, u32, a << b % 32 | c)
VALUE(v_lshlrev_b16, u16, u16, u16, none, b << a % 16)
VALUE(v_lshrrev_b16, u16, u16, u16, none, b >> a % 16)
VALUE(v_ashrrev_i16, i16, u16, i16, none, b >> a % 16)
VALUE(v_lshlrev_b32, u32, u32, u32, none, b << a % 32)
VALUE(v_lshrrev_b32, u32, u32, u32, none, b >> a % 32)
VALUE(v_ashrrev_i32, i32, u32, i32, none, b >> a % 32)
VALUE(v_lshlrev_b64, u64, u32, u64, none, b << a % 64)
VALUE(v_lshrrev_b64, u64, u32, u64, none, b >> a % 64)
VALUE(v_ashrrev_i64, i64, u32, i64, none, b >> a % 64)
VALUE(v_alignbit_b32, u32, u32, u32, u32, ((u64)a << 32 | b) >> c % 32)
VALUE(v_alignbyte_b32, u32, u32, u32, u32, ((u64)a << 32 | b) >> c % 4 * 8)
VALUE(v_bfe_u32, u32, u32, u32, u32, a >> b % 32 & ((1U << c % 32) - 1))
VALUE(v_bfe_i32, i32, i32, u32, u32, sign_extend(a >> b % 32, c % 32))
VALUE(v_bfi_b32, u32, u32, u32, u32, (a & b) | (~a & c))
VALUE(v_bfm_b32, u32, u32, u32, none, ((1U << a % 32) - 1) << b % 32)
VALUE(v_bfrev_b32, u32, u32, none, none, reverse_bits(a))
VALUE(v_bcnt_u32_b32, u32, u32, u32, none, __builtin_popcount(a) + b)
VALUE(v_clz_i32_u32, i32, u32, none, none, leading_zeros(a, 32))
VALUE(v_cls_i32, i32, i32, none, none, leading_signs(a, 32))
VALUE(v_ctz_i32_b32, i32, u32, none, none, trailing_zeros(a))
VALUE(v_perm_b32, u32, u32, u32, u32, permute_bytes(a, b, c))

/* ---- Integer arithmetic ---- */

#define SUMS(type, least, most) \
    VALUE(v_add_nc_##type, type, type, type, none, a + b) \
    VALUE(v_sub_nc_##type, type, type, type, none, a - b) \
    VALUE(v_add_nc_##type##_clamp, type, type, type, none, CLAMP((i64)a + b, least, most)) \
    VALUE(v_sub_nc_##type##_clamp, type, type, type, none, CLAMP((i64)a - b, least, most))
SUMS(u16, 0, UINT16_MAX)
SUMS(i16, INT16_MIN, INT16_MAX)
SUMS(u32, 0, UINT32_MAX)
SUMS(i32, INT32_MIN, INT32_MAX)
VALUE(v_subrev_u16, u16, u16, u16, none, b - a)
VALUE(v_subrev_nc_u32, u32, u32, u32, none, b - a)
VALUE(v_subrev_nc_u32_clamp, u32, u32, u32, none, b - MIN(a, b))
FLAGGED(v_add_co_u32, u32, u32, u32, none, a + b, a + b < a)
FLAGGED(v_sub_co_u32, u32, u32, u32, none, a - b, b > a)
FLAGGED(v_subrev_co_u32, u32, u32, u32, none, b - a, a > b)
FLAGGED(v_add_co_ci_u32, u32, u32, u32, bit, a + b + c, (u64)a + b + c > UINT32_MAX)
FLAGGED(v_sub_co_ci_u32, u32, u32, u32, bit, a - b - c, (u64)b + c > a)
FLAGGED(v_subrev_co_ci_u32, u32, u32, u32, bit, b - a - c, (u64)a + c > b)
VALUE(v_add3_u32, u32, u32, u32, u32, a + b + c)
VALUE(v_xad_u32, u32, u32, u32, u32, (a ^ b) + c)
VALUE(v_sad_u32, u32, u32, u32, u32, MAX(a, b) - MIN(a, b) + c)
VALUE(v_add_lshl_u32, u32, u32, u32, u32, (a + b) << c % 32)
VALUE(v_lshl_add_u32, u32, u32, u32, u32, (a << b % 32) + c)
VALUE(v_lshl_add_u64, u64, u64, u32, u64, (a << b % 8) + c)

VALUE(v_mul_lo_u16, u16, u16, u16, none, (u32)a * b)
VALUE(v_mad_u16, u16, u16, u16, u16, (u32)a * b + c)
VALUE(v_mad_i16, i16, i16, i16, i16, a * b + c)
VALUE(v_mad_u32_u16, u32, u16, u16, u32, (u32)a * b + c)
VALUE(v_mad_i32_i16, i32, i16, i16, i32, a * b + c)
VALUE(v_mul_u32_u24, u32, u32, u32, none, unsigned_24(a) * unsigned_24(b))
VALUE(v_mul_i32_i24, i32, u32, u32, none, signed_24(a) * signed_24(b))
VALUE(v_mul_hi_u32_u24, u32, u32, u32, none, (u64)unsigned_24(a) * unsigned_24(b) >> 32)
VALUE(v_mul_hi_i32_i24, i32, u32, u32, none, (i64)signed_24(a) * signed_24(b) >> 32)
VALUE(v_mad_u32_u24, u32, u32, u32, u32, unsigned_24(a) * unsigned_24(b) + c)
VALUE(v_mad_i32_i24, i32, u32, u32, i32, signed_24(a) * signed_24(b) + c)
VALUE(v_mul_lo_u32, u32, u32, u32, none, a * b)
VALUE(v_mul_hi_u32, u32, u32, u32, none, (u64)a * b >> 32)
VALUE(v_mul_hi_i32, i32, i32, i32, none, (i64)a * b >> 32)
FLAGGED(v_mad_u64_u32, u64, u32, u32, u64, (u64)a * b + c, (u64)a * b + c < c)
FLAGGED(v_mad_i64_i32, i64, i32, i32, i64, (i64)a * b + c, (__int128)a * b + c < 0)

VALUE(v_dot4_u32_u8, u32, u32, u32, u32, dot_of_bytes(a, false, b, false) + c)
VALUE(v_dot4_i32_i8, i32, u32, u32, i32, dot_of_bytes(a, true, b, true) + c)
VALUE(v_dot4_i32_i8_u8, i32, u32, u32, i32, dot_of_bytes(a, true, b, false) + c)
VALUE(v_dot4_i32_u8_i8, i32, u32, u32, i32, dot_of_bytes(a, false, b, true) + c)

/* ---- Minima and maxima ---- */

#define EXTREMES(type, min, max, median) \
    VALUE(v_min_##type, type, type, type, none, min(a, b)) \
    VALUE(v_max_##type, type, type, type, none, max(a, b)) \
    VALUE(v_min3_##type, type, type, type, type, min(min(a, b), c)) \
    VALUE(v_max3_##type, type, type, type, type, max(max(a, b), c)) \
    VALUE(v_minmax_##type, type, type, type, type, max(min(a, b), c)) \
    VALUE(v_maxmin_##type, type, type, type, type, min(max(a, b), c)) \
    VALUE(v_med3_##type, type, type, type, type, median(a, b, c))
EXTREMES(u16, MIN, MAX, MEDIAN)
EXTREMES(i16, MIN, MAX, MEDIAN)
EXTREMES(u32, MIN, MAX, MEDIAN)
EXTREMES(i32, MIN, MAX, MEDIAN)
EXTREMES(f16, min_number, max_number, median_number)
EXTREMES(f32, min_number, max_number, median_number)
VALUE(v_min_f64, f64, f64, f64, none, min_number(a, b))
VALUE(v_max_f64, f64, f64, f64, none, max_number(a, b))

/* ---- Float arithmetic ---- */

/* `suffix` picks the C function for the type. */
#define FLOATS(type, suffix, exponent_type, below_one) \
    VALUE(v_add_##type, type, type, type, none, a + b) \
    VALUE(v_sub_##type, type, type, type, none, a - b) \
    VALUE(v_subrev_##type, type, type, type, none, b - a) \
    VALUE(v_mul_##type, type, type, type, none, (a * b)) \
    VALUE(v_fma_##type, type, type, type, type, fma##suffix(a, b, c)) \
    VALUE(v_floor_##type, type, type, none, none, floor##suffix(a)) \
    VALUE(v_ceil_##type, type, type, none, none, ceil##suffix(a)) \
    VALUE(v_trunc_##type, type, type, none, none, trunc##suffix(a)) \
    VALUE(v_rndne_##type, type, type, none, none, rint##suffix(a)) \
    VALUE(v_fract_##type, type, type, none, none, fraction(a, below_one)) \
    VALUE(v_ldexp_##type, type, type, exponent_type, none, ldexp##suffix(a, b)) \
    VALUE(v_frexp_mant_##type, type, type, none, none, significand_of(a)) \
    VALUE(v_frexp_exp_##exponent_type##_##type, exponent_type, type, none, none, exponent_of(a)) \
    VALUE(v_div_fixup_##type, type, type, type, type, fix_quotient(a, b, c))
FLOATS(f16, , i16, 1 - 0x1p-11)
FLOATS(f32, f, i32, 1 - 0x1p-24)
FLOATS(f64, , i32, 1 - 0x1p-53)
VALUE(v_mad_f32, f32, f32, f32, f32, unfused_multiply_add(a, b, c))
VALUE(v_fma_mix_f32, f32, f32, f32, f32, fmaf(a, b, c))
VALUE(v_fma_mixlo_f16, f16, f32, f32, f32, fmaf(a, b, c))
VALUE(v_fma_mixhi_f16, f16, f32, f32, f32, fmaf(a, b, c))
VALUE(v_dot2_f32_f16, f32, u32, u32, f32, dot_of_halves(a, b, c, false))
VALUE(v_dot2_f32_f16_flush, f32, u32, u32, f32, flush_float(dot_of_halves(a, b, c, true)))

FLAGGED(v_div_scale_f32, f32, f32, f32, f32, scale_operand(a, b, c, single_division),
        scales_differ(b, c, single_division))
FLAGGED(v_div_scale_f64, f64, f64, f64, f64, scale_operand(a, b, c, double_division),
        scales_differ(b, c, double_division))
VALUE(v_div_fmas_f32, f32, f32, f32, f32,
      in->vcc >> lane & 1 ? (f32)unscaled_fma(a, b, c, single_division) : fmaf(a, b, c))
VALUE(v_div_fmas_f64, f64, f64, f64, f64,
      in->vcc >> lane & 1 ? (f64)unscaled_fma(a, b, c, double_division) : fma(a, b, c))

/* ---- Transcendentals. The hardware approximates them, and these are rounded correctly or nearly
 * so. Those of f32 flush subnormals in every mode. ---- */

VALUE(v_rcp_f16, f16, f16, none, none, 1 / a)
VALUE(v_rsq_f16, f16, f16, none, none, 1 / sqrt(a))
VALUE(v_sqrt_f16, f16, f16, none, none, sqrt(a))
VALUE(v_exp_f16, f16, f16, none, none, exp2(a))
VALUE(v_log_f16, f16, f16, none, none, log2(a))
VALUE(v_sin_f16, f16, f16, none, none, sine_of_turns(a))
VALUE(v_cos_f16, f16, f16, none, none, cosine_of_turns(a))
VALUE(v_rcp_f32, f32, f32, none, none, flush_float(1 / flush_float(a)))
VALUE(v_rcp_iflag_f32, f32, f32, none, none, flush_float(1 / flush_float(a)))
VALUE(v_rsq_f32, f32, f32, none, none, 1 / sqrt((double)flush_float(a)))
VALUE(v_sqrt_f32, f32, f32, none, none, sqrtf(flush_float(a)))
VALUE(v_exp_f32, f32, f32, none, none, a < -126 ? 0 : exp2f(a))
VALUE(v_log_f32, f32, f32, none, none, log2f(flush_float(a)))
VALUE(v_sin_f32, f32, f32, none, none, sine_of_turns(a))
VALUE(v_cos_f32, f32, f32, none, none, cosine_of_turns(a))
VALUE(v_rcp_f64, f64, f64, none, none, 1 / a)
VALUE(v_rsq_f64, f64, f64, none, none, 1 / sqrt(a))
VALUE(v_sqrt_f64, f64, f64, none, none, sqrt(a))
VALUE(v_trig_preop_f64, f64, f64, u32, none, two_over_pi_segment(a, b))

/* ---- Conversions ---- */

#define CONVERSION(to, from) VALUE(v_cvt_##to##_##from, to, from, none, none, a)
CONVERSION(f16, u16)
CONVERSION(f16, i16)
CONVERSION(f16, f32)
CONVERSION(f32, f16)
CONVERSION(f32, u32)
CONVERSION(f32, i32)
CONVERSION(f32, f64)
CONVERSION(f64, f32)
CONVERSION(f64, u32)
CONVERSION(f64, i32)
CONVERSION(u32, u16)
CONVERSION(i32, i16)
VALUE(v_cvt_hi_f32_f16, f32, u32, none, none, half_from_bits(a >> 16))
VALUE(v_cvt_f32_ubyte0, f32, u32, none, none, a & 0xff)
VALUE(v_cvt_f32_ubyte1, f32, u32, none, none, a >> 8 & 0xff)
VALUE(v_cvt_f32_ubyte2, f32, u32, none, none, a >> 16 & 0xff)
VALUE(v_cvt_f32_ubyte3, f32, u32, none, none, a >> 24)
VALUE(v_cvt_u16_f16, u16, f16, none, none, saturate(a, 0, UINT16_MAX))
VALUE(v_cvt_i16_f16, i16, f16, none, none, saturate(a, INT16_MIN, INT16_MAX))
VALUE(v_cvt_u32_f32, u32, f32, none, none, saturate(a, 0, UINT32_MAX))
VALUE(v_cvt_i32_f32, i32, f32, none, none, saturate(a, INT32_MIN, INT32_MAX))
VALUE(v_cvt_u32_f64, u32, f64, none, none, saturate(a, 0, UINT32_MAX))
VALUE(v_cvt_i32_f64, i32, f64, none, none, saturate(a, INT32_MIN, INT32_MAX))
VALUE(v_cvt_floor_i32_f32, i32, f32, none, none, saturate(floorf(a), INT32_MIN, INT32_MAX))
VALUE(v_cvt_nearest_i32_f32, i32, f32, none, none, saturate(floor(a + 0.5), INT32_MIN, INT32_MAX))
VALUE(v_pack_b32_f16, u32, f16, f16, none, pack(half_bits(a), half_bits(b)))
VALUE(v_cvt_pk_rtz_f16_f32, u32, f32, f32, none, pack(half_toward_zero(a), half_toward_zero(b)))
VALUE(v_cvt_pk_u16_u32, u32, u32, u32, none, pack(MIN(a, UINT16_MAX), MIN(b, UINT16_MAX)))
VALUE(v_cvt_pk_i16_i32, u32, i32, i32, none,
      pack(CLAMP(a, INT16_MIN, INT16_MAX), CLAMP(b, INT16_MIN, INT16_MAX)))
