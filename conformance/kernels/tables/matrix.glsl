// Matrices and geometry. A and B hold small whole numbers, so products are exact; x, y and z are
// columns of them; D is A / 16 plus the identity. Invocations pick different parts of each result.
uint c = INDEX % 4, r = INDEX / 4 % 4, c3 = INDEX % 3, r3 = INDEX / 3 % 3, c2 = c % 2, r2 = r % 2;

EXACT((A * B)[c][r], product(A, B, c, r, 4));
EXACT((mat3(A) * mat3(B))[c3][r3], product(A, B, c3, r3, 3));
EXACT((mat2x3(A) * mat4x2(B))[c][r3], product(A, B, c, r3, 2));
EXACT((A * y)[r], product(A, B, 0, r, 4));
EXACT((mat2x3(A) * y.xy)[r3], product(A, B, 0, r3, 2));
EXACT((y * A)[c], dot(y, A[c], 4));
EXACT((y.xyz * mat2x3(A))[c2], dot(y, A[c2], 3));
EXACT((A * z.w)[c][r], A[c][r] * z[3]);
EXACT((A + B)[c][r], A[c][r] + B[c][r]);
EXACT((-A - B)[c][r], -A[c][r] - B[c][r]);
EXACT(matrixCompMult(A, B)[c][r], A[c][r] * B[c][r]);
EXACT(outerProduct(x.xyz, y.xy)[c2][r3], x[r3] * y[c2]);
EXACT(transpose(mat2x3(A))[c3][r2], A[r2][c3]);
EXACT(transpose(A)[c][r], A[r][c]);
EXACT(mat2(A) == mat2(x.xy, A[1].x, y.x), A[1][1] == y[0]);
EXACT(determinant(mat2(A)), determinant(A, 3, 3));
EXACT(determinant(mat3(A)), determinant(A, 7, 7));
EXACT(determinant(A), determinant(A, 15, 15));
// The products in these are too large for f16 to hold exactly, and the results are not.
EXACT(determinant(mat2(A) + T(50)), (A[0][0] + 50) * (A[1][1] + 50) - (A[0][1] + 50) * (A[1][0] + 50));
NEAR(length(x * T(128)), 128 * sqrt(dot(x, x, 4)), 4.5, 0);
NEAR(inverse(mat2(D))[c2][r2], inverse(D, 3, c2, r2), 0, 8 * ULP(1));
NEAR(inverse(mat3(D))[c3][r3], inverse(D, 7, c3, r3), 0, 12 * ULP(1));
NEAR(inverse(D)[c][r], inverse(D, 15, c, r), 0, 16 * ULP(1));

EXACT(dot(x, y), dot(x, y, 4));
EXACT(dot(x.xyz, y.xyz), dot(x, y, 3));
EXACT(dot(x.x, y.x), x[0] * y[0]);
EXACT(cross(x.xyz, y.xyz)[r3], x[(r3 + 1) % 3] * y[(r3 + 2) % 3] - x[(r3 + 2) % 3] * y[(r3 + 1) % 3]);
NEAR(length(x), sqrt(dot(x, x, 4)), 4.5, 0);
NEAR(length(x.y), fabs(x[1]), 4.5, 0);
NEAR(distance(x.xy, y.xy), hypot(x[0] - y[0], x[1] - y[1]), 4.5, 0);
NEAR(normalize(D[c])[r], D[c][r] / sqrt(dot(D[c], D[c], 4)), 10, 0);
NEAR(normalize(x.x + T(0.5)), x[0] < 0 ? -1 : 1, 10, 0);
EXACT(faceforward(x, y, z)[r], dot(y, z, 4) < 0 ? x[r] : -x[r]);
EXACT(reflect(x, unit)[r], x[r] - 2 * dot(x, unit, 4) * unit[r]);
NEAR(refract(vec4(0, 1, 0, 0), unit, T(0.5))[r], (r == 1) * 0.5 + (0.25 - sqrt(0.8125)) * unit[r], 0, 8 * ULP(1));
NEAR(refract(x, unit, T(1.5))[r], refracted(x, unit, 1.5, r), 0, 16 * ULP(8));
