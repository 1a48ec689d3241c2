// The workaround for WF_QUIRK_WIDENS_SMALL_NEGATIONS. Every driver with that quirk takes inline PTX,
// even one that is reached through HIP.

// Clears the high half of a 16-bit value's register. ptxas computes -(-32768) as +32768 in 32 bits,
// and then assumes that the register is already sign-extended.
//: wf_wrap_u16
WF_FN u16 wf_wrap_u16(u16 x) {
    u32 r;
    asm("prmt.b32 %0, %1, 0, 0x4410;" : "=r"(r) : "r"((u32)x));
    return (u16)r;
}
