// PTX from Pascal (sm_60) on. Older chips compute halves in f32, and add doubles atomically with a
// compare-and-swap.

//: wf_$O_f16 O=add,sub,mul
WF_FN f16 wf_$O_f16(f16 a, f16 b) {
    asm("$O.f16 %0, %0, %1;" : "+h"(a) : "h"(b));
    return a;
}

//: wf_$O_f16 O=mad,fma
WF_FN f16 wf_$O_f16(f16 a, f16 b, f16 c) {
    asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(c) : "h"(a), "h"(b));
    return c;
}

//: wf_$O_f16 O=neg,abs
WF_FN f16 wf_$O_f16(f16 x) {
    asm("$O.f16 %0, %0;" : "+h"(x));
    return x;
}

//: wf_$O_f16 O=min,max
WF_FN f16 wf_$O_f16(f16 a, f16 b) {
#if WF_SM >= 80
    asm("$O.f16 %0, %0, %1;" : "+h"(a) : "h"(b));
    return a;
#else
    return wf_narrow_f32(wf_$O_f32(wf_widen_f16(a), wf_widen_f16(b)));
#endif
}

// Two halves in a word take one instruction. Packing with `mov` lets the assembler see through it.
//: wf_pair_$O_f16 O=add,sub,mul
WF_FN u32 wf_pair_$O_f16(u32 a, u32 b) {
    asm("$O.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

//: wf_pair_$O_f16 O=mad,fma
WF_FN u32 wf_pair_$O_f16(u32 a, u32 b, u32 c) {
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

//: wf_precise_$O_f16 O=add,sub,mul
WF_FN f16 wf_precise_$O_f16(f16 a, f16 b) {
    asm("$O.rn.f16 %0, %0, %1;" : "+h"(a) : "h"(b));
    return a;
}

//: wf_atomic_add_$S_f64
WF_FN f64 wf_atomic_add_$S_f64(WF_$S void *p, f64 x) {
    wf_atom(wf_space_$S ".add.f64", "d", wf_address_$S(p));
    return x;
}
