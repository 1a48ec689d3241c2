// Turns the tables that follow to vectors.
#undef V
#undef OPERAND
#undef COMPARE
#define V T3
#define OPERAND(k) vector_operand(k)
#define COMPARE(a, operator, function, b) function(a, b)

#undef SIGNED
#undef INT
#undef UINT
#undef FLOAT
#undef BOOL
#define SIGNED SIZED(i, vec3)
#define INT ivec3
#define UINT uvec3
#define FLOAT vec3
#define BOOL bvec3
