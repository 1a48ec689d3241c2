// C that is also C++, for a kernel and for the host that checks it. Each thread fills a row of
// results, using control flow, pointers and types that SPIR-V has no direct form for.
enum { COLUMNS = 19, THREADS = 16, INPUTS = 128 };

typedef struct Settings {
    float scale;
    int table[4];
    signed char tag;
    short bias;
} Settings;

typedef struct Long {
    int words[80];
} Long;

typedef struct __attribute__((packed)) Packed {
    char first;
    int second;
} Packed;

DEVICE int sum_until(const int *at, const int *end, int stop) {
    int sum = 0;
    while (at != end) {
        if (*at == stop) {
            return -1;
        }
        sum += *at++;
    }
    return sum;
}

DEVICE void control_flow(int *row, const int *a, int t, int n) {
    int r = 0, j = t;
    if (t & 1) {
        goto middle; // into the loop
    }
top:
    r += j;
middle:
    r ^= 5;
    if (++j < 20) {
        goto top;
    }
    row[0] = r;
    switch (t % 5) {
    case 0:
        r = 1;
        // fall through
    case 1:
        r += 2;
        break;
    case 3:
        r = 9;
        break;
    default:
        r = -r;
    }
    row[1] = r;
    for (int u = 0; u < 4; u++) {
        for (int s = 0; s < n; s++) {
            for (int q = 0; q < s; q++) {
                if (a[q] + u + s == t + 9) {
                    goto done;
                }
                if (q * t == 6) {
                    goto next;
                }
                r += q;
            }
        }
    next:;
    }
    r += 1000;
done:
    row[2] = r;
    row[3] = sum_until(a + t, a + 2 * t + 3, 39);
}

DEVICE void pointers(int *row, const int *a, const int *b, int t, int n) {
    const int *x = a, *y = b;
    for (int i = 0; i < t; i++) {
        const int *swapped = x;
        x = y;
        y = swapped;
    }
    row[0] = x[t] - y[1];
    int local[9] = {0};
    for (int i = 0; i < n; i++) {
        local[(a[i] + t) % 9] += i;
    }
    const int *choices[3] = {a + 1, b, local};
    row[1] = choices[a[t] % 3][2] + local[t % 9];
    row[2] = ((const unsigned char *)b)[3 * t + 1] + ((const signed char *)b)[t];
    row[3] = ((const Packed *)b)[t].second;
    row[4] = (int)(&a[t + 5] - a) + ((size_t)(a + t) % 16 == 0);
    const int *maybe = t & 2 ? a : 0;
    row[5] = maybe ? maybe[t] : -5;
    Long copy = *(const Long *)b;
    copy.words[t] = 3;
    row[6] = copy.words[a[t] % 80];
    char bytes[12];
    memset(bytes, t, sizeof bytes);
    memcpy(bytes + 1, b, (size_t)t % 8);
    row[7] = (unsigned char)bytes[a[t] % 12];
    row[8] = 0;
    ((unsigned char *)(row + 8))[t & 3] = (unsigned char)(t + 1);
}

DEVICE void types(int *row, const int *a, Settings settings, int t) {
    const unsigned char constants[8] = {9, 8, 250, 6, 5, 4, 3, 2};
    row[0] = constants[t & 7] + (signed char)constants[(t + 1) & 7] + settings.tag + settings.bias;
    settings.table[t & 3] = 100;
    row[1] = settings.table[a[t] & 3];
    union {
        float real;
        unsigned char bytes[4];
    } punned;
    punned.real = settings.scale * (float)t;
    row[2] = punned.bytes[2 + (t & 1)];
    long long wide = (long long)a[t] << 35 | t;
    row[3] = (int)(wide / 12345678) + (int)(wide % -7) + (-t - 3) % 4;
    unsigned mixed = (unsigned)a[t] * 2654435761U;
    row[4] = (int)((mixed << 7 | mixed >> 25) ^ (mixed >> 24 | mixed << 24));
    short half = (short)(a[t] * 3000);
    unsigned char byte = (unsigned char)(a[t] * 77);
    row[5] = (half >> 2) / 3 + byte % 7 + (half < byte);
}

DEVICE void fill_row(int *row, const int *a, const int *b, Settings settings, int t, int n) {
    control_flow(row, a, t, n);
    pointers(row + 4, a, b, t, n);
    types(row + 13, a, settings, t);
}
