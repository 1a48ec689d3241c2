// Results as bits. ROUNDED() gives an exact value as the float control in force would leave it.
float a = FLOAT_OPERAND(0), b = FLOAT_OPERAND(1), c = FLOAT_OPERAND(2);
V n = OPERAND(3);

EXACT(floatBitsToUint(a + b), ROUNDED((double)a + b));
EXACT(floatBitsToUint(a - b), ROUNDED((double)a - b));
EXACT(floatBitsToUint(a * c), ROUNDED((double)a * c));
EXACT(floatBitsToUint((vec2(b, a) * vec2(c)).x), ROUNDED((double)b * c));
EXACT(floatBitsToUint(float(n)), ROUNDED((double)n));
