// bfloat16 is stored and converted; arithmetic on it goes through floats.
V a = OPERAND(0), b = OPERAND(1), p = OPERAND(3);

EXACT(a, a);
EXACT(bfloat16_t(-1.375), -1.375);
EXACT(float(a) < float(b) ? a : b, fmin(a, b));
NEAR(float(a) * float(p), a * p, 1, 0);
NEAR(bf16vec3(vec3(bf16vec3(a, b, p)) / 3.0).z, p / 3, 1, 0);
EXACT(int(a), trunc(a));
EXACT(uintBitsToBFloat16EXT(bfloat16BitsToUintEXT(p) ^ 0x8000us), -p);
EXACT(through_shared_memory(bf16vec2(a, b)).y, b);
