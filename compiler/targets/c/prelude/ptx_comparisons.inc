// The workaround for WF_QUIRK_COMPARES_BY_RANGE. ptxas folds only ordered comparisons, so each is
// written as the negation of an unordered one: `a >= b` is `!wf_unordered_lt(a, b)`. Inline PTX keeps
// the C compiler from turning it back. The machine code is still one instruction.

//: wf_unordered_$O
WF_FN bool wf_unordered_$O(f32 a, f32 b) {
    u32 r;
    asm("{ .reg .pred p; setp.$Ou.f32 p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(r) : "f"(a), "f"(b));
    return r != 0;
}
