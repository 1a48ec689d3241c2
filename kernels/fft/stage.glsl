// One stage, as a block of run_stages(). Butterfly j takes the points j + i * LENGTH / RADIX, which
// its thread has in `held`, and gives the points j / SPAN * SPAN * RADIX + j % SPAN + i * SPAN.
//
// The generator defines RADIX, SPAN, BUTTERFLY, TWIDDLES and PADDING; FIRST and LAST of the whole
// pass; and NEXT_RADIX, which is 0 at the end of a transform, where the points stay with the thread.
{
    Seat seat = FIRST == 1 ? reader : writer;
    const uint APART = LENGTH / RADIX;
#if FIRST
    UNROLLED(turn, TURNS(RADIX)) {
        uint j = NEAREST(seat.thread + turn * THREADS, RADIX);
        UNROLLED(i, RADIX) {
            // The second half of Bluestein's convolution is all padding, here and in the result.
            bool padding = CHIRP_BEFORE == 1 && 2 * i >= RADIX;
            held[turn * RADIX + i] = padding ? POINT(0) : load(seat.line, j + i * APART);
        }
    }
#endif
    UNROLLED(turn, TURNS(RADIX)) {
        uint j = seat.thread + turn * THREADS;
        POINT x[RADIX];
        UNROLLED(i, RADIX) {
            x[i] = held[turn * RADIX + i];
        }
#if SPAN > 1
        UNROLLED(pair, (RADIX + 1) / 2) {
            TWO_COMPLEX two = TWIDDLES[(pair + 1) * SPAN + j % SPAN];
            const uint even = 2 * pair, odd = min(even + 1, RADIX - 1);
            x[even] = even > 0 ? times(x[even], two.xy) : x[even];
            x[odd] = odd > even ? times(x[odd], two.zw) : x[odd];
        }
#endif
        BUTTERFLY(x);
        UNROLLED(i, RADIX) {
#if NEXT_RADIX == 0 && TYPE_2 != ABSENT && (!TWICE || !LAST)
            x[i] = filtered(seat.line, NEAREST(j, RADIX) + i * SPAN, x[i]);
#endif
            held[turn * RADIX + i] = x[i];
        }
#if LAST
        if (seat.stores && HAS(j, RADIX)) {
            UNROLLED(i, CHIRP_AFTER == 1 ? (RADIX + 1) / 2 : RADIX) {
                store(seat.line, j + i * SPAN, x[i]);
            }
        }
#endif
    }
#if NEXT_RADIX > 0
    const uint BLOCK = SPAN * RADIX, NEXT_APART = LENGTH / NEXT_RADIX / BLOCK * (BLOCK + PADDING);
    UNROLLED(round, ROUNDS) {
        if (FIRST == 0 || (ROUNDS > 1 && round > 0)) {
            barrier();
        }
        UNROLLED(turn, TURNS(RADIX)) {
            uint j = seat.thread + turn * THREADS;
            uint start = seat.row + j / SPAN * (BLOCK + PADDING) + j % SPAN;
            if (HAS(j, RADIX)) {
                UNROLLED(i, RADIX) {
                    tile[start + i * SPAN] = PART(held[turn * RADIX + i], round);
                }
            }
        }
        barrier();
        UNROLLED(turn, TURNS(NEXT_RADIX)) {
            uint j = NEAREST(writer.thread + turn * THREADS, NEXT_RADIX);
            uint start = writer.row + j + j / BLOCK * PADDING;
            UNROLLED(i, NEXT_RADIX) {
                PART(held[turn * NEXT_RADIX + i], round) = tile[start + i * NEXT_APART];
            }
        }
    }
#endif
}
#undef RADIX
#undef SPAN
#undef BUTTERFLY
#undef TWIDDLES
#undef PADDING
#undef FIRST
#undef LAST
#undef NEXT_RADIX
