// Part of weft/math.glsl: what GLSL and C++ cannot say alike.

// These are never regrouped, nor fused with their neighbours.
weft_real weft_add(weft_real a, weft_real b) {
    precise weft_real sum = a + b;
    return sum;
}

weft_real weft_multiply(weft_real a, weft_real b) {
    precise weft_real product = a * b;
    return product;
}

// Gives a * b + c, which may be fused but is never regrouped.
weft_real weft_mad(weft_real a, weft_real b, weft_real c) {
    return weft_add(weft_multiply(a, b), c);
}

// In CUDA, `/` would be correctly rounded, which is slower.
weft_real weft_divide(weft_real a, weft_real b) {
    return a / b;
}

// The word of a number that has its sign and exponent, and the word that has its last digits.
#if WEFT_BITS == 32
uint weft_top(float x) { return floatBitsToUint(x); }
uint weft_bottom(float x) { return floatBitsToUint(x); }
float weft_with_top(float x, uint word) { return uintBitsToFloat(word); }
float weft_with_bottom(float x, uint word) { return uintBitsToFloat(word); }
#else
uint weft_top(double x) { return unpackDouble2x32(x).y; }
uint weft_bottom(double x) { return unpackDouble2x32(x).x; }
double weft_with_top(double x, uint word) { return packDouble2x32(uvec2(weft_bottom(x), word)); }
double weft_with_bottom(double x, uint word) { return packDouble2x32(uvec2(word, weft_top(x))); }
#endif

#ifndef WEFT_MULTIPLY_HIGH
#define WEFT_MULTIPLY_HIGH
uint weft_multiply_high(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}
#endif
