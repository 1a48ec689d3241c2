/* Transforms the standard input to the standard output, for test_accuracy.py:
 *
 *     fft_transform fft|ifft|rfft|irfft 32|64 ROWS LENGTH AXES
 *
 * The transform is divided by its points in either direction. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/fft.h>

static void check(weft_status status) {
    if (status != WEFT_OK) {
        fprintf(stderr, "%s\n", weft_last_error());
        _Exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 6) {
        return 2;
    }
    const bool to_half = strcmp(argv[1], "rfft") == 0, from_half = strcmp(argv[1], "irfft") == 0;
    const bool inverse = argv[1][0] == 'i', single = strcmp(argv[2], "32") == 0;
    const weft_type real = single ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    const weft_type complex = single ? WEFT_TYPE_C64 : WEFT_TYPE_C128;
    const uint64_t rows = strtoull(argv[3], NULL, 10), n = strtoull(argv[4], NULL, 10);
    const weft_fft_options options = {
        .axis_count = (uint32_t)strtoul(argv[5], NULL, 10),
        .norm = inverse ? WEFT_FFT_NORM_BACKWARD : WEFT_FFT_NORM_FORWARD,
    };
    weft_device *device = NULL;
    check(weft_device_open(NULL, &device));
    weft_queue *queue = weft_device_queue(device);
    weft_tensor in, out;
    check(weft_tensor_create(queue, to_half ? real : complex,
                             WEFT_SHAPE(rows, from_half ? n / 2 + 1 : n), NULL, &in));
    check(weft_tensor_create(queue, from_half ? real : complex,
                             WEFT_SHAPE(rows, to_half ? n / 2 + 1 : n), NULL, &out));
    const weft_view from = weft_tensor_view(in), to = weft_tensor_view(out);
    void *data = malloc(from.size + to.size);
    bool done = data && fread(data, from.size, 1, stdin) == 1;
    if (done) {
        check(weft_write(queue, from, data));
        check((to_half     ? weft_rfft
               : from_half ? weft_irfft
               : inverse   ? weft_ifft
                           : weft_fft)(queue, out, in, &options));
        check(weft_read(queue, to, data));
        done = fwrite(data, to.size, 1, stdout) == 1;
    }
    free(data);
    weft_buffer_release(in.buffer);
    weft_buffer_release(out.buffer);
    weft_device_release(device);
    return !done;
}
