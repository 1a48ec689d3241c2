// limited(count) is the number of this dispatch's elements that come before the length on the
// device, if there is one. Include this after the push constants.
#if LENGTH_WORDS > 0
layout(binding = LENGTH_BINDING) readonly buffer Length { uint length_words[]; };

uint limited(uint count) {
    uint64_t length = packUint2x32(uvec2(length_words[0], LENGTH_WORDS > 1 ? length_words[LENGTH_WORDS - 1] : 0));
    uint64_t passed = packUint2x32(uvec2(WORD(LENGTH_AT), WORD(LENGTH_AT + 1)));
    return length > passed ? min(to_index(length - passed), count) : 0;
}
#else
#define limited(count) (count)
#endif
