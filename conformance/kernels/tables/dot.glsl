// Integer dot products. The references' last two arguments say which operands are signed.
V a = OPERAND(0), b = OPERAND(1), c = OPERAND(2);

EXACT(OpSDot(a, b, 0), dot_bytes(a, b, true, true));
EXACT(OpUDot(a, b, 0), dot_bytes(a, b, false, false));
EXACT(OpSUDot(a, b, 0), dot_bytes(a, b, true, false));
EXACT(OpSDot(a, b, 0) + int(c), dot_bytes(a, b, true, true) + c);
EXACT(OpSDotAccSat(a, b, int(c), 0), saturate(dot_bytes(a, b, true, true) + INT(c)));
EXACT(OpUDotAccSat(a, b, c, 0), MIN(dot_bytes(a, b, false, false) + c, UINT32_MAX));
EXACT(OpSUDotAccSat(a, b, int(c), 0), saturate(dot_bytes(a, b, true, false) + INT(c)));
EXACT(OpSDot(ivec3(a, b, c), ivec3(b, c, -3)), a * b + b * c - 3 * c);
EXACT(OpUDot(uvec2(a, b), uvec2(c, a)), a * c + b * a);
