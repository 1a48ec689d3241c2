// The factors of a product, for kernels that multiply with no matrix units. See factor.glsl.
#undef ACCESS
#define ACCESS A_ACCESS
#define FACTOR a
#define PLACE 0
#define EXTENT m
#define ALONG_K A_ALONG_K
#include "factor.glsl"

#define ACCESS B_ACCESS
#define FACTOR b
#define PLACE 1
#define EXTENT n
#define ALONG_K B_ALONG_K
#include "factor.glsl"
