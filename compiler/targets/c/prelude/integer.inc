// Integer arithmetic. Every function is defined for all arguments: results wrap, and a shift count
// is taken modulo the width.

//: wf_bits_$T
#define wf_bits_$T(x) ((u$B)(x))

//: wf_as_$T
#define wf_as_$T(x) (($T)(x))

//: wf_add_$T T=u*,f32,f64
WF_FN $T wf_add_$T($T a, $T b) { return a + b; }

//: wf_sub_$T T=u*,f32,f64
WF_FN $T wf_sub_$T($T a, $T b) { return a - b; }

// C would promote these to int, whose overflow is undefined.
//: wf_mul_$T T=u8,u16
WF_FN $T wf_mul_$T($T a, $T b) { return (u32)a * b; }

//: wf_mul_$T T=u*,f32,f64
WF_FN $T wf_mul_$T($T a, $T b) { return a * b; }

//: wf_div_$T T=f32,f64
WF_FN $T wf_div_$T($T a, $T b) { return a / b; }

// An earlier file may replace this, to hide the dividend from a faulty compiler.
//: wf_dividend_$T
#define wf_dividend_$T(a, b) (a)

// A kernel may divide by zero, or the lowest integer by -1, and then discard the result. In C both
// are undefined behaviour: an optimiser would drop the kernel's own test of b, and a CPU would trap.

//: wf_div_$T T=u*
WF_FN $T wf_div_$T($T a, $T b) { return wf_dividend_$T(a, b) / (b == 0 ? 1 : b); }

//: wf_rem_$T T=u*
WF_FN $T wf_rem_$T($T a, $T b) { return wf_dividend_$T(a, b) % (b == 0 ? 1 : b); }

//: wf_div_$T T=i*
WF_FN $T wf_div_$T($T a, $T b) {
    $T quotient = wf_dividend_$T(a, b) / (b == 0 || b == -1 ? 1 : b);
    return b == -1 ? ($T)(0 - (u$B)a) : quotient;
}

//: wf_rem_$T T=i*
WF_FN $T wf_rem_$T($T a, $T b) { return wf_dividend_$T(a, b) % (b == 0 || b == -1 ? 1 : b); }

//: wf_mod_$T T=i*
WF_FN $T wf_mod_$T($T a, $T b) {
    $T rest = wf_rem_$T(a, b);
    return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

//: wf_and_$T
WF_FN $T wf_and_$T($T a, $T b) { return a & b; }

//: wf_or_$T
WF_FN $T wf_or_$T($T a, $T b) { return a | b; }

//: wf_xor_$T
WF_FN $T wf_xor_$T($T a, $T b) { return a ^ b; }

//: wf_min_$T T=[ui]*
WF_FN $T wf_min_$T($T a, $T b) { return b < a ? b : a; }

//: wf_max_$T T=[ui]*
WF_FN $T wf_max_$T($T a, $T b) { return a < b ? b : a; }

// These get and set the nth of the 8- or 16-bit scalars that are packed in a word.
//: wf_part_$T T=u*,b16
WF_FN $T wf_part_$T(u32 word, u32 n) { return ($T)(word >> n * $B); }

//: wf_with_part_$T T=u*,b16
WF_FN u32 wf_with_part_$T(u32 word, u32 n, $T x) { return wf_insert_u32(word, x, n * $B, $B); }

//: wf_clamp_$T
WF_FN $T wf_clamp_$T($T x, $T low, $T high) { return wf_min_$T(wf_max_$T(x, low), high); }

//: wf_abs_$T T=i*
WF_FN u$B wf_abs_$T($T x) { return x < 0 ? 0 - (u$B)x : (u$B)x; }

//: wf_sign_$T T=i*
WF_FN $T wf_sign_$T($T x) { return (x > 0) - (x < 0); }

//: wf_mulhi_$T T=u8,u16,u32
WF_FN $T wf_mulhi_$T($T a, $T b) { return ($T)((u64)a * b >> $B); }

//: wf_mulhi_$T T=i8,i16,i32
WF_FN $T wf_mulhi_$T($T a, $T b) { return ($T)((i64)a * b >> $B); }

//: wf_addsat_$T T=u*
WF_FN $T wf_addsat_$T($T a, $T b) { return ($T)(a + b) < a ? ($T)-1 : ($T)(a + b); }

//: wf_addsat_$T T=i*
WF_FN $T wf_addsat_$T($T a, $T b) {
    $T sum = ($T)((u$B)a + (u$B)b), most = ($T)((u$B)-1 >> 1);
    return ((a ^ sum) & (b ^ sum)) < 0 ? (a < 0 ? ~most : most) : sum;
}

// Adds the dot product of the four bytes of a and b to `sum`. The two types say which are signed.
//: wf_plain_dot4_$T_$U
WF_FN u32 wf_plain_dot4_$T_$U(u32 a, u32 b, u32 sum) {
#pragma unroll
    for (u32 shift = 0; shift < 32; shift += 8) {
        sum += (u32)(($T)(a << shift) >> 24) * (u32)(($U)(b << shift) >> 24);
    }
    return sum;
}

//: wf_dot4_$T_$U
#define wf_dot4_$T_$U wf_plain_dot4_$T_$U

// ---- Bits ----

//: wf_popcount_$T
WF_FN u32 wf_popcount_$T($T x) { return wf_popcount_u32(x); }

//: wf_msb_$T T=u32,u64
WF_FN i32 wf_msb_$T($T x) { return $B - 1 - (i32)wf_clz_$T(x); }

//: wf_msb_$T T=u*
WF_FN i32 wf_msb_$T($T x) { return wf_msb_u32(x); }

//: wf_msb_$T T=i*
WF_FN i32 wf_msb_$T($T x) { return wf_msb_u$B(x < 0 ? ~x : x); }

//: wf_lsb_$T
WF_FN i32 wf_lsb_$T($T x) { return wf_msb_$T(x & (0 - x)); }

//: wf_reverse_u32
WF_FN u32 wf_reverse_u32(u32 x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    return x << 24 | (x & 0xff00u) << 8 | (x >> 8 & 0xff00u) | x >> 24;
}

//: wf_reverse_u64
WF_FN u64 wf_reverse_u64(u64 x) {
    return (u64)wf_reverse_u32((u32)x) << 32 | wf_reverse_u32((u32)(x >> 32));
}

//: wf_reverse_$T
WF_FN $T wf_reverse_$T($T x) { return wf_reverse_u32(x) >> (32 - $B); }

// A mask of the lowest `count` bits.
//: wf_ones_$T
WF_FN $T wf_ones_$T(u32 count) { return count >= $B ? ($T)-1 : ($T)((($T)1 << count) - 1); }

//: wf_insert_$T
WF_FN $T wf_insert_$T($T base, $T field, u32 offset, u32 count) {
    $T mask = wf_ones_$T(count) << offset % $B;
    return (base & ~mask) | (field << offset % $B & mask);
}

//: wf_extract_$T T=u*
WF_FN $T wf_extract_$T($T base, u32 offset, u32 count) {
    return base >> offset % $B & wf_ones_$T(count);
}

//: wf_extract_$T T=i*
WF_FN $T wf_extract_$T(u$B base, u32 offset, u32 count) {
    return count == 0 ? 0 : ($T)(base << ($B - offset - count) % $B) >> ($B - count) % $B;
}
