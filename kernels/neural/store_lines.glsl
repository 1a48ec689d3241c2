// Finishes a tile in stores of whole cache lines, from sums in the layout of mma.sync and wgmma. That
// takes a quarter of the requests to memory that stores of four channels do.
layout(binding = 1) buffer Result { uvec4 result_pieces[]; };
#if TYPE_4 != ABSENT
layout(binding = 4) readonly buffer Residual { uvec4 residual_pieces[]; };
#endif

// Eight lanes hold 64 columns of two rows. As sums, each has a pair of columns out of every eight, of
// one row. As pieces, each has eight columns of both rows. This turns either form into the other.
void transpose_words(inout uint words[8]) {
    TILE_UNROLL for (uint bit = 1; bit < 8; bit *= 2) {
        const bool upper = (tile_lane() & bit) != 0;
        uvec4 given;
        UNROLLED(n, 4) {
            uint low = n + (n & -bit);
            given[n] = upper ? words[low] : words[low + bit];
        }
        const uvec4 taken = weft_exchange(given, bit);
        UNROLLED(n, 4) {
            uint low = n + (n & -bit);
            words[low] = upper ? taken[n] : words[low];
            words[low + bit] = upper ? words[low + bit] : taken[n];
        }
    }
}

// Pair `n` of the 64 columns from `channel` on, which belong to a group that ends at `end`.
uint finish_pair(vec2 x, uint channel, uint end, const uint n, uint residual_word) {
#if TYPE_3 != ABSENT
    uint first = channel + 8 * n + (tile_lane() & 2) * 2;
    vec4 biases = bias_get4(WHOLE_TILES != 0 ? first : min(first, end - 4), 1);
    x += tile_lane() % 2 == 0 ? biases.xy : biases.zw;
#endif
#if TYPE_4 != ABSENT
    x += TYPE_4 == F16 ? unpack_f16(residual_word) : unpack_bf16(residual_word);
#endif
    x = vec2(activate(x.x), activate(x.y));
    return TYPE_1 == F16 ? pack_f16(x) : pack_bf16(x);
}

void finish_tile(uvec3 tile, inout TILE_SUMS(sums, TILE_COLUMNS)) {
    const uint end = (tile.z + 1) * group_outputs;
    TILE_UNROLL for (uint strip = 0; strip < TILE_STRIPS; strip++)
    TILE_UNROLL for (uint first = 0; first < TILE_COLUMNS; first += 64) {
        const uint corner = end - group_outputs + tile.y + tile_first_column(TILE_COLUMNS);
        const uint own_channel = corner + tile_lane() % 8 * TILE_PIECE;
        const bool in_group = WHOLE_TILES != 0 || own_channel + first < end;
        uint pieces[4], words[TILE_SLOTS][8];
        bool wanted[4];
        UNROLLED(row, 4) {
            uint pixel = pixel_at(tile.x + tile_first_row(strip) + row / 2 * 8 + tile_lane() / 8 * 2 + row % 2);
            pieces[row] = in_group ? (row_place(pixel) + own_channel) / TILE_PIECE + first / TILE_PIECE : 0;
            wanted[row] = all(bvec2(pixel != NO_PIXEL, in_group));
#if TYPE_4 != ABSENT
            uvec4 piece = residual_pieces[pieces[row]];
#else
            uvec4 piece = uvec4(0);
#endif
            UNROLLED(n, 4) {
                words[row / 2][row % 2 * 4 + n] = piece[n];
            }
        }
        TILE_UNROLL for (uint slot = 0; slot < TILE_SLOTS; slot++) {
            uint own[8] = words[slot];
#if TYPE_4 != ABSENT
            transpose_words(own);
#endif
            TILE_UNROLL for (uint n = 0; n < 8; n++) {
                uint block = first / 16 + n / 2, at = n % 2 * 4 + 2 * slot;
                own[n] = finish_pair(vec2(sums[strip][block][at], sums[strip][block][at + 1]), corner + first, end, n, own[n]);
            }
            transpose_words(own);
            UNROLLED(row, 2) {
                if (wanted[2 * slot + row]) {
                    result_pieces[pieces[2 * slot + row]] = uvec4(own[4 * row], own[4 * row + 1], own[4 * row + 2], own[4 * row + 3]);
                }
            }
        }
    }
}
