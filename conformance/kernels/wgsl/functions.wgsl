// Operators and built-in functions. Each check also holds as a constant expression.
@compute @workgroup_size(1)
fn main() {
    check(I(-7) / I(2) == -3 && I(-7) % I(2) == -1 && I(23) % I(-7) == 2 && I(-23) % -7 == -2);
    check(U(0xFFFFFFFF) / U(2) == 0x7FFFFFFF && U(0xFFFFFFFF) % U(10) == 5);
    check(I(2147483647) + I(1) == -2147483648 && U(0) - U(1) == 4294967295 && I(3) --I(2) == 5);
    check(I(-16) >> U(2) == -4 && U(0x80000000) >> U(31) == 1 && I(-1) << U(31) == -2147483648);
    check((~I(5) ^ I(3)) == -7 && ((U(12) & U(10)) | U(1)) == 9 && !(I(-1) > I(1)) && U(1) < ~U(0));
    check(F(-7.5) % F(2) == -1.5 && F(7.5) % F(-2) == 1.5 && -F(0x1.8p1) == -3e0f && F(.5) == 5e-1);
    check(i32(F(-3.9)) == -3 && u32(F(-3.9)) == 0 && f32(I(-2)) == -2 && f32(U(0x80000000)) == 0x1p31);
    check(i32(F(1e20)) == 2147483520 && i32(F(-1e20)) == -2147483648 && u32(F(1e20)) == 4294967040);
    check(u32(I(-1)) == 0xFFFFFFFF && bool(F(0.5)) && !bool(U(0)) && f32(I(1) < I(2)) == 1);
    check(bitcast<u32>(F(1)) == 0x3F800000 && all(bitcast<vec2f>(vec2(U(0x40000000))) == vec2f(2)));
    check(all(vec4(vec2(I(1), 2), 3, 4).wzyx * 2 - vec4(1) == vec4(7, 5, 3, 1)) && vec3f(F(2)).b == 2);
    check(all(10 / vec2(I(3), -4) == vec2(3, -2)) && any(vec2(U(1), 2) > vec2(1)) && vec2i()[1] == 0);
    check(all(select(vec2(1, 2), vec2(3, 4), vec2(I(1) > 0, false)) == vec2(3, 2)));
    check(array(F(1), 2, 3.5)[I(2)] == 3.5 && array(vec2(1, 2), vec2(3, 4))[U(1)][I(0)] == 3);

    check(all(mat2x3(F(1), 2, 3, 4, 5, 6) * vec2(F(1), 10) == vec3f(41, 52, 63)));
    check(all(vec3(F(1), 10, 100) * mat2x3(F(1), 2, 3, 4, 5, 6) == vec2f(321, 654)));
    check(all((mat2x3(F(1), 2, 3, 4, 5, 6) * mat3x2f(1, 0, 0, 1, 1, 1))[2] == vec3f(5, 7, 9)));
    check(all((2 * mat2x2(vec2(F(1), 2), vec2(3, 4)) - mat2x2f(1, 1, 1, 1) * F(3))[1] == vec2f(3, 5)));
    check(all(transpose(mat2x3(F(1), 2, 3, 4, 5, 6))[2] == vec2f(3, 6)));
    check(determinant(mat4x4(F(1), 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)) == 30);

    check(min(I(-1), 1) == -1 && max(U(1), 0xFFFFFFFF) > 1 && clamp(F(5), 0, 2) == 2 && clamp(I(5), I(3), I(1)) == 1);
    check(abs(I(-3)) == 3 && abs(I(-2147483648)) < 0 && abs(U(0xFFFFFFFF)) > 1 && abs(F(-2)) == 2);
    check(sign(I(-9)) == -1 && sign(F(0)) == 0 && sign(F(3)) == 1 && saturate(F(1.5)) == 1);
    check(floor(F(-1.5)) == -2 && ceil(F(-1.5)) == -1 && trunc(F(-1.5)) == -1 && fract(F(-1.25)) == 0.75);
    check(round(F(2.5)) == 2 && round(F(3.5)) == 4 && step(F(1), 1) == 1 && step(F(1), 0) == 0);
    check(fma(F(2), 3, 4) == 10 && all(mix(vec2(F(0), 4), vec2(8), 0.25) == vec2f(2, 5)));
    check(abs(smoothstep(F(0), 4, 1) - 0.15625) < 1e-6 && abs(smoothstep(F(4), 0, 1) - 0.84375) < 1e-6);
    check(modf(F(-2.25)).fract == -0.25 && modf(vec2(F(2.25))).whole.y == 2 && ldexp(F(3), I(-2)) == 0.75);
    check(frexp(F(12)).fract == 0.75 && frexp(vec2(F(12))).exp.x == 4 && quantizeToF16(F(1.00001)) == 1);
    check(abs(sin(F(1)) - 0.84147) + abs(cos(F(1)) - 0.54030) + abs(tan(F(1)) - 1.55741) < 2e-3);
    check(abs(asin(F(0.5)) - 0.52360) + abs(acos(F(0.5)) - 1.04720) + abs(atan(F(2)) - 1.10715) < 2e-3);
    check(abs(sinh(F(1)) - 1.17520) + abs(cosh(F(1)) - 1.54308) + abs(tanh(F(1)) - 0.76159) < 1e-3);
    check(abs(asinh(F(1)) - 0.88137) + abs(acosh(F(2)) - 1.31696) + abs(atanh(F(0.5)) - 0.54931) < 1e-3);
    check(abs(exp(F(1)) - 2.71828) + abs(exp2(F(3)) - 8) + abs(log(F(2)) - 0.69315) + abs(log2(F(8)) - 3) < 1e-3);
    check(abs(pow(F(2), 5) - 32) + abs(sqrt(F(9)) - 3) + abs(inverseSqrt(F(4)) - 0.5) < 1e-3);
    check(abs(atan2(F(1), -1) - 2.35619) + abs(degrees(F(1)) - 57.29578) + abs(radians(F(90)) - 1.57080) < 1e-3);

    check(dot(vec2(I(2), -3), vec2(4, 5)) == -7 && dot(vec3(F(1), 2, 3), vec3(2)) == 12);
    check(abs(length(vec2(F(3), 4)) - 5) + abs(distance(F(1), 4) - 3) + abs(normalize(vec2(F(3), 4)).y - 0.8) < 1e-4);
    check(all(cross(vec3(F(1), 2, 3), vec3(4, 5, 6)) == vec3f(-3, 6, -3)));
    check(all(reflect(vec2(F(1), -1), vec2(0, 1)) == vec2f(1)) && faceForward(vec2(F(1)), vec2(1), vec2(1)).x == -1);
    check(distance(refract(vec2(F(0.6), -0.8), vec2(0, 1), 0.5), vec2(0.3, -0.95394)) < 1e-4);
    check(all(refract(vec2(F(0.8), -0.6), vec2(0, 1), 2) == vec2f()));

    check(countOneBits(I(-1)) == 32 && reverseBits(U(6)) == 0x60000000 && reverseBits(I(1)) < 0);
    check(countLeadingZeros(U(0)) == 32 && countLeadingZeros(I(-1)) == 0 && countLeadingZeros(I(9)) == 28);
    check(countTrailingZeros(I(0)) == 32 && countTrailingZeros(U(24)) == 3 && firstTrailingBit(I(0)) == -1);
    check(firstLeadingBit(I(-1)) == -1 && firstLeadingBit(I(-9)) == 3 && firstLeadingBit(U(0)) == 0xFFFFFFFF);
    check(extractBits(I(0xF0), U(4), U(4)) == -1 && extractBits(U(0xF0), U(4), U(4)) == 15 && extractBits(I(-1), U(3), U(0)) == 0);
    check(insertBits(U(0xFFFF), U(0x12), U(4), U(8)) == 0xF12F && insertBits(I(1), I(-2), U(0), U(32)) == -2);
    check(pack4x8unorm(vec4(F(0), 0.5, 1, 2)) == 0xFFFF8000 && pack4x8snorm(vec4(F(-2), -0.5, 0.5, 1)) == 0x7F40C181);
    check(pack2x16unorm(vec2(F(1), 0.5)) == 0x8000FFFF && pack2x16snorm(vec2(F(-1), 1)) == 0x7FFF8001);
    check(pack2x16float(vec2(F(1), -2)) == 0xC0003C00 && all(unpack2x16float(U(0xC0003C00)) == vec2f(1, -2)));
    check(pack4xI8(vec4(I(-1), 2, 259, -128)) == 0x800302FF && pack4xU8(vec4(U(256), 1, 2, 3)) == 0x03020100);
    check(pack4xI8Clamp(vec4(I(-300), 300, 0, 1)) == 0x01007F80 && pack4xU8Clamp(vec4(U(300), 1, 2, 3)) == 0x030201FF);
    check(all(unpack4xI8(U(0x800302FF)) == vec4(-1, 2, 3, -128)) && unpack4xU8(U(0x800302FF)).w == 128);
    check(distance(unpack4x8unorm(U(0xFF003300)), vec4(0, 0.2, 0, 1)) + distance(unpack4x8snorm(U(0x7F80)), vec4(-1, 1, 0, 0)) < 1e-6);
    check(distance(unpack2x16unorm(U(0xFFFF0000)), vec2(0, 1)) + distance(unpack2x16snorm(U(0x7FFF8000)), vec2(-1, 1)) < 1e-6);
    check(dot4U8Packed(U(0xFF020304), U(0x02010101)) == 519 && dot4I8Packed(U(0xFF020304), U(0x02010101)) == 7);
}

@group(0) @binding(0) var<storage, read_write> results: array<u32>;
@group(0) @binding(1) var<uniform> zero: u32;
var<private> checked = 0;

fn check(passed: bool) {
    results[checked] = u32(passed);
    checked++;
}

// These hide a number from the compiler.
fn U(x: u32) -> u32 { return x + zero; }
fn I(x: i32) -> i32 { return x + i32(zero); }
fn F(x: f32) -> f32 { return x + f32(zero); }
