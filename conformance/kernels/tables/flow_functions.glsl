// Control flow, in the language that GLSL and C share. The host's compiler makes the references.
FUNCTION uint branches(uint a, uint b) {
    uint result = 1u;
    if (a % 2u == 0u) {
        if (b % 3u == 0u) {
            return a;
        }
        result = b;
    } else if (a < b) {
        result += 5u;
    } else if (b % 4u == 1u) {
        result = a ^ b;
    } else {
        return 7u;
    }
    return result * 3u;
}

FUNCTION uint break_and_continue(uint a, uint b) {
    uint sum = 0u;
    for (uint i = 0u; i < a % 19u; i++) {
        if ((b >> i) % 4u == 0u) {
            continue;
        }
        if ((b >> i) % 16u == 7u) {
            break;
        }
        sum = sum * 3u + i;
    }
    return sum;
}

FUNCTION uint do_while(uint a, uint b) {
    uint rounds = 0u;
    do {
        a = a / 3u;
        if (a % 2u == 1u) {
            continue;
        }
        b += a;
    } while (++rounds < 9u && a != 0u);
    return b + rounds;
}

FUNCTION uint return_from_nested_loops(uint a, uint b) {
    uint visited = 0u;
    UNROLL for (uint i = 0u; i < 6u; i++) {
        uint j = i;
        while (true) {
            visited++;
            if (i * 7u + j == a % 64u) {
                return visited;
            }
            if (++j > b % 8u) {
                break;
            }
        }
    }
    return 1000u + visited;
}

FUNCTION uint switch_with_fallthrough(uint a, uint b) {
    switch (INT(a % 9u) - 2) {
    case -2:
        b += 1u;
        /* fall through */
    case 3:
        b *= 3u;
        break;
    default:
        b ^= 0x55u;
        /* fall through */
    case 0:
    case 1:
        if (b % 2u == 0u) {
            break;
        }
        b -= 9u;
        /* fall through */
    case 5:
        return b * 5u;
    }
    return b + 1u;
}

FUNCTION uint switch_in_loop(uint a, uint b) {
    uint state = a % 4u;
    DONT_UNROLL for (uint i = 0u; i < 12u; i++, b = b * 5u + 1u) {
        switch (state) {
        case 0u:
            state = b >> 30;
            continue;
        case 1u:
            for (uint k = 0u; k < 4u; k++) {
                if ((b >> k) % 2u == 0u) {
                    break;
                }
                a += k;
            }
            state = 3u;
            break;
        case 2u:
            return a + i;
        default:
            state = b % 3u;
        }
        a = a * 7u + state;
    }
    return a;
}

// Once optimised, each round's values are phis that read each other, so their copies are parallel.
FUNCTION uint swap_in_loop(uint a, uint b) {
    uint c = 3u;
    for (uint i = (a ^ b) % 8u; i > 0u; i--) {
        uint kept = a;
        a = b;
        b = c;
        c = kept;
    }
    return a + 3u * b + 5u * c;
}

// The value from before the last round is used after the loop.
FUNCTION uint previous_value(uint a, uint b) {
    uint previous;
    do {
        previous = a;
        a = a * 5u + 1u;
    } while (a % 8u != b % 8u);
    return previous;
}

FUNCTION uint short_circuits(uint a, uint b) {
    uint count = 0u;
    if ((a % 2u == 0u && ++count == b % 2u) || (a % 3u == 0u && ++count > 1u)) {
        count += 10u;
    }
    return b % 5u < 2u ? count++ * 2u : branches(count, a);
}

FUNCTION uint sorted_array(uint a, uint b) {
    uint values[7];
    for (uint i = 0u; i < 7u; i++) {
        uint value = (a * (i + 1u) ^ b) % 101u;
        uint at = i;
        for (; at > 0u && values[at - 1u] > value; at--) {
            values[at] = values[at - 1u];
        }
        values[at] = value;
    }
    return values[b % 7u] * 256u + values[3];
}

FUNCTION uint calls_in_loop(uint a, uint b) {
    for (uint i = 0u; i < branches(a, b) % 4u && i < 3u; i++) {
        a += do_while(b, i) + switch_with_fallthrough(a, i);
    }
    return a;
}
