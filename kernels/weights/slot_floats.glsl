// Slots of linear_plain.comp whose inputs stay floats. A slot has its 8 inputs, and then their
// sums: weighed by the codes' biases, squared, and plain.

void write_slot(uint at, vec4 low, vec4 high, float squares) {
    vec4 both = low + high;
    vec2 pairs = both.xz + both.yw;
    SLOT(0, at) = floatBitsToUint(low);
    SLOT(1, at) = floatBitsToUint(high);
    SLOT(2, at) = floatBitsToUint(vec4(-(pairs.x * pair_bias(0) + pairs.y * pair_bias(1)), squares, pairs.x + pairs.y, 0));
}

// Returns the sum of a block's codes, less ZERO, times the inputs, and then the last two sums.
vec3 multiply_slot(Step step, uint side, uint block, uint at) {
    vec4 sums = uintBitsToFloat(SLOT(2, at));
    float sum = pair_bias(0) != 0 ? sums.x : 0;
    UNROLLED(pair, 4) {
        vec2 codes = widen_pair(code_pair(step, side, block, pair));
        vec4 inputs = uintBitsToFloat(SLOT(pair / 2, at));
        sum = fma(codes.y, inputs[pair % 2 * 2 + 1], fma(codes.x, inputs[pair % 2 * 2], sum));
    }
    return vec3(sum, sums.yz);
}
