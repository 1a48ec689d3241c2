// A processor traps on the divisions that SPIR-V leaves undefined, which would end the host program.

//: wf_div_$T T=u*
WF_FN $T wf_div_$T($T a, $T b) { return a / (b == 0 ? 1 : b); }

//: wf_rem_$T T=u*
WF_FN $T wf_rem_$T($T a, $T b) { return a % (b == 0 ? 1 : b); }

//: wf_div_$T T=i*
WF_FN $T wf_div_$T($T a, $T b) {
    $T quotient = a / (b == 0 || b == -1 ? 1 : b);
    return b == -1 ? ($T)(0 - (u$B)a) : quotient;
}

//: wf_rem_$T T=i*
WF_FN $T wf_rem_$T($T a, $T b) { return a % (b == 0 || b == -1 ? 1 : b); }
