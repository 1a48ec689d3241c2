// The dense keys and values of a merge sort or a radix sort. The host defines VALUE_WORDS (0 to 2).
#include "common/length.glsl"
#include "sort_codes.glsl"

uint count; // of the keys that are bound; main() sets it to limited(capacity)

#if VALUE_WORDS == 2
#define PAYLOAD uvec2
#else
#define PAYLOAD uint
#endif

layout(binding = 0) readonly buffer Keys { KEY keys[]; };
layout(binding = 1) writeonly buffer SortedKeys { KEY sorted_keys[]; };
#if VALUE_WORDS > 0
layout(binding = 2) readonly buffer Values { PAYLOAD values[]; };
layout(binding = 3) writeonly buffer SortedValues { PAYLOAD sorted_values[]; };
#endif
