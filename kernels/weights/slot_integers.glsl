// Slots of linear_plain.comp for dot products of bytes, which take half as many instructions as
// floats. The 8 inputs become 16-bit integers times one power of two. A slot has their low and high
// bytes, each signed; and then the share of the codes' zero, that power, and the sums of the inputs:
// squared, and plain.

// OpSDot, which older versions of glslang have no name for. The literal says that bytes are packed.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int op_dot(uint a, uint b, spirv_literal int format);
#define dot_bytes(a, b) op_dot(a, b, 0)

void write_slot(uint at, vec4 low, vec4 high, float squares) {
    uvec4 sizes = max(floatBitsToUint(low) << 1, floatBitsToUint(high) << 1);
    uint exponent = max(max(max(sizes.x, sizes.y), max(sizes.z, sizes.w)) >> 24, 14u);
    // The largest input comes to lie from 2^13 to 2^14. Adding 1.5 * 2^23 leaves an integer in the low
    // bits, and 128 more makes its high byte right for a signed low one.
    const vec4 ROUNDING = vec4(12582912 + 128), factor = vec4(uintBitsToFloat(267 - exponent << 23));
    uvec4 first = floatBitsToUint(fma(low, factor, ROUNDING)), second = floatBitsToUint(fma(high, factor, ROUNDING));
    uvec4 pairs = uvec4(first.xz, second.xz) & 0xffffu | uvec4(first.yw, second.yw) << 16;
    uvec2 a = CODE_BITS == 8 ? pairs.xz : pairs.xy, b = CODE_BITS == 8 ? pairs.yw : pairs.zw; // as in code_bytes()
    SLOT(0, at) = uvec4((a & 0x00ff00ffu | b << 8 & 0xff00ff00u) ^ 0x80808080u, a >> 8 & 0x00ff00ffu | b & 0xff00ff00u);
    uvec4 both = first + second - 2 * floatBitsToUint(ROUNDING);
    int sum = int(both.x + both.y + both.z + both.w);
    float power = uintBitsToFloat(exponent == 255 ? 0x7fc00000u : exponent - 13 << 23);
    SLOT(1, at) = uvec4(-(CODE_BITS == 8 ? 0 : ZERO) * sum, floatBitsToUint(vec3(power, squares, sum * power)));
}

// Returns the sum of a block's codes, less ZERO, times the inputs, and then the last two sums.
vec3 multiply_slot(Step step, uint side, uint block, uint at) {
    uvec4 bytes = SLOT(0, at), sums = SLOT(1, at);
    uint first = code_bytes(step, side, block, 0), second = code_bytes(step, side, block, 1);
    int sum = (dot_bytes(first, bytes.z) + dot_bytes(second, bytes.w)) * 256 + int(sums.x);
    sum += dot_bytes(first, bytes.x);
    sum += dot_bytes(second, bytes.y);
    return vec3(sum * uintBitsToFloat(sums.y), uintBitsToFloat(sums.zw));
}
