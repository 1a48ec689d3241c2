// The workaround for WF_QUIRK_NARROWS_DIVISIONS. The dividend is combined with a zero that the
// compiler cannot see through, so it knows nothing of its high bits. That zero is in a scalar
// register, which keeps a uniform division uniform. Constant divisors of 32 bits, and powers of two,
// become products and shifts before the faulty step.

//: wf_dividend_$T T=[ui]32,[ui]64
WF_FN $T wf_dividend_$T($T a, $T b) {
    $T zero = 0;
#ifdef __AMDGCN__
    if (!__builtin_constant_p(b) || ($B == 64 && ((u$B)b & ((u$B)b - 1)) != 0)) {
        __asm__("" : "+s"(zero));
    }
#endif
    return a ^ zero;
}
