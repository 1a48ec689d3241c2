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

// Four channels from a multiple of 4 on.
void finish4(uint place, uint channel, vec4 sums) {
#if TYPE_3 != ABSENT
    sums += bias_get4(channel, 1);
#endif
#if TYPE_4 != ABSENT
    sums += residual_get4(place, out_strides.y);
#endif
    result_set4(place, out_strides.y,
                vec4(activate(sums.x), activate(sums.y), activate(sums.z), activate(sums.w)));
}
