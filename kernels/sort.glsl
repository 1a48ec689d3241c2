// What the two kernels of a radix sort's pass share. The host defines KEY_WORDS (1 or 2), FLOATS, and
// HIGH if the pass's digit is in the second word.
layout(constant_id = 1) const uint ITEMS = 16; // keys for each invocation in a tile

layout(push_constant) uniform Push {
    uvec2 last_key;     // sorts after every other
    uint count;         // of keys in this piece
    uint shift;         // of the digit in its word
    uint flip;          // digit bits to invert, for signs and descending order
    uint float_flip;    // bits of the digit's word to invert in a negative float
    uint run_tiles;     // tiles in a run
    uint first_run;     // of this piece
    uint runs;          // in all pieces; 0 if there is one tile, and nothing was counted
    uint window_first;  // the part of the output that is bound
    uint window_length;
};

const uint DIGITS = 256;
const uint TILE = ITEMS * GROUP_SIZE;

// CPU schedules have tiles too long to unroll.
#if UNROLL
#define EACH_ITEM(i) UNROLLED(i, ITEMS)
#else
#define EACH_ITEM(i) [[dont_unroll]] for (uint i = 0; i < ITEMS; i++)
#endif
#define EACH_DIGIT(digit) for (uint digit = THREAD; digit < DIGITS; digit += GROUP_SIZE)

#if KEY_WORDS == 1
#define KEY uint
#define top_word(key) (key)
#define digit_word(key) (key)
#else
#define KEY uvec2
#define top_word(key) (key).y
#define digit_word(key) (key)[HIGH]
#endif

layout(binding = 0) readonly buffer Keys { KEY keys[]; };

uint digit_of(KEY key) {
    uint word = digit_word(key);
#if FLOATS
    word ^= uint(int(top_word(key)) >> 31) & float_flip;
#endif
    return (word >> shift ^ flip) & DIGITS - 1;
}

KEY items[ITEMS];

// Loads the keys at `first` and at steps of `step` after it. Past the end, `last_key` stands in.
void load_items(uint first, uint step) {
    if (first + (ITEMS - 1) * step < count) {
        EACH_ITEM(i) {
            items[i] = keys[first + i * step];
        }
    } else {
        EACH_ITEM(i) {
            items[i] = first + i * step < count ? keys[first + i * step] : KEY(last_key);
        }
    }
}
