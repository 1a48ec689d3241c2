/* Long columns fill a compute unit with one group, whose loads and arithmetic then cannot overlap.
 * So the pass over the rows before takes the columns' first stage, of radix 2, as it loads: rows r
 * and r + n / 2 give rows 2 r and 2 r + 1. The even rows and the odd ones then each need a
 * transform of half the length. Every row is loaded twice, but the second time from the cache. */
#include "kernels/fft/fft.h"

bool wf_fft_should_fold(const wf_op *op, const wf_fft_job *rows, const wf_fft_job *columns) {
    const uint64_t length = columns->length, bytes = length * WF_FFT_SECTOR_SIZE;
    const bool plain = !wf_is_given(&rows->filter) && !wf_is_given(&columns->filter) &&
                       rows->inverse == columns->inverse && wf_is_complex(&columns->out);
    const bool whole =
        columns->in.shape[columns->axis] == length && columns->out.shape[columns->axis] == length;
    return plain && whole && length % 2 == 0 && rows->in.rank < WEFT_MAX_AXES &&
           rows->in.strides[rows->axis] == 1 && rows->out.strides[rows->axis] == 1 &&
           bytes > WF_FFT_GROUP_BYTES / 2 && bytes <= 2ULL * WF_FFT_GROUP_BYTES && !op->cpu;
}

/* Halves an axis, and appends one of two elements that are `apart` of the old axis's apart. */
static weft_tensor halved(weft_tensor tensor, uint32_t axis, int64_t step, int64_t apart) {
    tensor.shape[tensor.rank] = 2;
    tensor.strides[tensor.rank++] = apart * tensor.strides[axis];
    tensor.shape[axis] /= 2;
    tensor.strides[axis] *= step;
    return tensor;
}

weft_status wf_fft_folded(wf_op *op, wf_fft_job rows, wf_fft_job columns) {
    const uint32_t axis = columns.axis;
    if (wf_may_overlap(&rows.in, &rows.out)) {
        WF_TRY(wf_scratch_like(op, rows.out.type, &rows.out, &columns.in));
    }
    weft_tensor places = wf_axis_indices(&rows.out, axis);
    places.strides[axis] = 2; /* the table has two numbers for a line */
    rows.folded_length = columns.length;
    rows.fold_places = halved(places, axis, 2, 1);
    rows.mate = rows.in = halved(rows.in, axis, 1, 0);
    columns.length /= 2;
    wf_narrow(&rows.mate, axis, columns.length, columns.length);
    rows.out = columns.in = halved(columns.in, axis, 2, 1);
    columns.out = halved(columns.out, axis, 2, 1);
    WF_TRY(wf_fft_axis(op, &rows));
    return wf_fft_axis(op, &columns);
}
