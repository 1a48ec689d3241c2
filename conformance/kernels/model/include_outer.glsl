#include "include_inner.glsl"
const uint OUTER = INNER + 1;
