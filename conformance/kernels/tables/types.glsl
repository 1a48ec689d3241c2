// Type names of the width BITS, and of 32 bits in the shape that a table is running on.
#extension GL_EXT_shader_explicit_arithmetic_types : require

#define PASTE(a, b, c) a##b##c
#define EXPAND_AND_PASTE(a, b, c) PASTE(a, b, c)
#define SIZED(before, after) EXPAND_AND_PASTE(before, BITS, after)

#define SIGNED SIZED(int, _t)
#define UINT uint
#define FLOAT float
#define BOOL bool
