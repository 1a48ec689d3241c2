#if defined(BALLOT)
#include "ballot.glsl"
#elif defined(ARITHMETIC)
#include "arithmetic.glsl"
#elif defined(SHUFFLE)
#include "shuffle.glsl"
#elif defined(CLUSTERED)
#include "clustered.glsl"
#elif defined(QUAD)
#include "quad.glsl"
#elif defined(ROTATE)
#include "rotate.glsl"
#elif defined(TYPES)
#include "types.glsl"
#elif defined(FLOW)
#include "flow.glsl"
#endif
