// What becomes of a convolution's sums.
#include "generated.glsl" // activate(x)

#if TYPE_3 != ABSENT
#define NAME bias
#define BINDING 3
#include "common/input.glsl"
#endif
#if TYPE_4 != ABSENT
#define NAME residual
#define BINDING 4
#include "common/input.glsl"
#endif

void finish(uint place, uint channel, float sum) {
#if TYPE_3 != ABSENT
    sum += bias_get(channel);
#endif
#if TYPE_4 != ABSENT
    sum += residual_get(place);
#endif
    result_set(place, activate(sum));
}

// The same for four channels from a multiple of 4 on, in two halves. The output may be the residual,
// so no compiler can start a load before an earlier store: load for several quads, and then store.
vec4 with_additions(uint place, uint channel, vec4 sums) {
#if TYPE_3 != ABSENT
    sums += bias_get4(channel, 1);
#endif
#if TYPE_4 != ABSENT
    sums += residual_get4(place, out_strides.y);
#endif
    return sums;
}

void store_activated(uint place, vec4 x) {
    result_set4(place, out_strides.y, vec4(activate(x.x), activate(x.y), activate(x.z), activate(x.w)));
}
