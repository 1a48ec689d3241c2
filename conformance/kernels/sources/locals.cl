// Several __local parameters among the others, and a pointer that may be null.
kernel void locals(local uchar *bytes, global int *out, local int4 *quads,
                   global const int *optional, local int *words, int bias) {
    int t = get_local_id(0), other = get_local_size(0) - 1 - t;
    bytes[t] = t;
    quads[t] = (int4)(0, 0, 0, 100 * t);
    words[t] = optional ? optional[t] : bias;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = bytes[other] + quads[other].w + words[other];
}
