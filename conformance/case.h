/* What a conformance case is written with.
 *
 *     static void doubles(wf_test *t) {
 *         const uint32_t values[] = {1, 2}, want[] = {2, 4};
 *         weft_view out = wf_output(t, sizeof want);
 *         WF_RUN(t, wf_kernel(t, "double.comp"), 1, wf_input(t, values, sizeof values), out);
 *         wf_expect_exact(t, "doubled", WEFT_TYPE_U32, out, want);
 *     }
 *     const wf_case wf_example_cases[] = {WF_CASE(doubles), {0}};
 *
 * A helper that fails ends the case, so none returns a status, and only the case's own thread may
 * call them. What they return is released when the case ends. */
#ifndef WEFT_CONFORMANCE_CASE_H
#define WEFT_CONFORMANCE_CASE_H

#include <weft/weft.h>

#define WF_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define WF_FORMAT(string, first) __attribute__((format(printf, string, first)))

typedef struct wf_test {
    weft_device *device; /* shared with the cases before and after */
    weft_queue *queue;   /* the default one */
    const weft_device_info *info;
    const char *selector; /* opens the same device again */
    const void *data;     /* wf_case.data */
    uint64_t random;      /* seeded from the case's name */
} wf_test;

typedef struct wf_case {
    const char *name;
    void (*run)(wf_test *t);
    weft_features needs; /* the case is skipped on a device that lacks any of these */
    const void *data;    /* for a function that serves several cases */
} wf_case;

/* A case named after its function, with any other members: WF_CASE(sum, .needs = ...). A group is
 * an array of cases that ends with {0}, listed in groups.c. */
#define WF_CASE(function, ...)                                                                     \
    { .name = #function, .run = function, __VA_ARGS__ }

/* ---- Failing and skipping ---- */

WF_FORMAT(2, 3) _Noreturn void wf_test_fail(wf_test *t, const char *format, ...);
/* The message names what the device lacks. */
WF_FORMAT(2, 3) _Noreturn void wf_test_skip(wf_test *t, const char *format, ...);
void wf_require(wf_test *t, weft_features features);
/* The process ends after this case, with no wait and no release, as it does after a failure. */
void wf_abandon_process(wf_test *t);
/* Sets the words that later failures start with, such as the size that a loop has reached. */
WF_FORMAT(2, 3) void wf_context(wf_test *t, const char *format, ...);

#define WF_QUOTE(text) #text
#define WF_AT_LINE(line) __FILE_NAME__ ":" WF_QUOTE(line) ": "
#define WF_HERE WF_AT_LINE(__LINE__)

#define WF_EXPECT(t, condition) ((condition) ? (void)0 : wf_test_fail(t, "%s", WF_HERE #condition))
#define WF_EQUAL(t, got, want) wf_expect_integer(t, WF_HERE #got, got, want)
#define WF_OK(t, call) wf_expect_status(t, WF_HERE #call, call, WEFT_OK, "")
/* The call returns `status`, with a message that contains `words` in any letter case. */
#define WF_REFUSED(t, call, status, words) wf_expect_status(t, WF_HERE #call, call, status, words)

void wf_expect_integer(wf_test *t, const char *what, uint64_t got, uint64_t want);
void wf_expect_status(wf_test *t, const char *call, weft_status got, weft_status want,
                      const char *words);

/* ---- Host memory and other objects ---- */

/* Zeroed, and never null. */
__attribute__((returns_nonnull)) void *wf_scratch(wf_test *t, size_t size);
WF_FORMAT(2, 3) char *wf_text(wf_test *t, const char *format, ...);
/* Calls `release` when the case ends, latest first. */
void wf_defer(wf_test *t, void (*release)(void *), void *object);
/* A mark, and the early release of all that was made since: for loops over large sizes. */
size_t wf_mark(wf_test *t);
void wf_release_since(wf_test *t, size_t mark);

/* ---- Values ---- */

uint32_t wf_random(wf_test *t);
uint32_t wf_random_below(wf_test *t, uint32_t limit);
double wf_random_real(wf_test *t, double low, double high);
void *wf_random_bytes(wf_test *t, size_t size);
/* `count` values of any type, from `low` up to `high`. */
void *wf_random_values(wf_test *t, weft_type type, size_t count, double low, double high);

bool wf_is_float(weft_type type);
/* Elements of an array of any type. A store rounds floats to nearest even, and truncates others. */
double wf_load_real(weft_type type, const void *values, size_t index);
void wf_store_real(weft_type type, void *values, size_t index, double value);
/* The same as bits; a load extends the sign of a signed integer. */
uint64_t wf_load_bits(weft_type type, const void *values, size_t index);
void wf_store_bits(weft_type type, void *values, size_t index, uint64_t bits);
/* The distance between the floats of `type` around `value`. */
double wf_ulp(weft_type type, double value);

/* ---- Buffers ---- */

/* A NaN in every float type, which no comparison here takes for an expected NaN. */
#define WF_POISON 0xFFF5FFF5U

/* A buffer from weft_buffer_create() as it is. `options` may be null. */
weft_buffer *wf_buffer(wf_test *t, uint64_t size, const weft_buffer_options *options);
/* A view with poison on both sides, which is checked when the view is fetched. It holds `data`, or
 * poison for null, and starts `misalignment` bytes past a multiple of 256. */
weft_view wf_guarded(wf_test *t, const void *data, uint64_t size, uint32_t misalignment);
weft_view wf_input(wf_test *t, const void *data, uint64_t size);
weft_view wf_output(wf_test *t, uint64_t size);
/* The bytes of any view, read on the default queue. */
__attribute__((returns_nonnull)) void *wf_fetch(wf_test *t, weft_view view);

/* ---- Comparisons: a failure gives `what`, the first wrong index and both values ---- */

/* A value passes within the sum of these. NaNs and infinities must be matched. */
typedef struct wf_tolerance {
    double absolute;
    double relative;
    double ulps;        /* of the compared type */
    const double *each; /* optional: one more bound for each element */
} wf_tolerance;

bool wf_is_near(weft_type type, const void *got, size_t index, double want, double bound);
void wf_compare_exact(wf_test *t, const char *what, weft_type type, const void *got,
                      const void *want, size_t count);
void wf_compare_near(wf_test *t, const char *what, weft_type type, const void *got,
                     const double *want, size_t count, wf_tolerance tolerance);
/* The same for all of a view. Exact means bit for bit. */
void wf_expect_exact(wf_test *t, const char *what, weft_type type, weft_view got, const void *want);
void wf_expect_near(wf_test *t, const char *what, weft_type type, weft_view got, const double *want,
                    wf_tolerance tolerance);
/* The view repeats the four bytes of `pattern`. */
void wf_expect_filled(wf_test *t, const char *what, weft_view got, uint32_t pattern);

/* ---- Kernels ---- */

/* A file under conformance/kernels/ or examples/kernels/, by its path from there. */
weft_source wf_source(wf_test *t, const char *path);
/* Options that compile it, with the suite's other files as headers. Defines may follow the path, as
 * in "a.comp X=1 Y"; name each such set in the file, in a line "// variant: X=1 Y", so that tests
 * compile it offline. */
weft_kernel_options wf_kernel_options(wf_test *t, const char *path_and_defines);
/* Skips the case if the kernel's group or shared memory is larger than the device allows. */
weft_kernel *wf_kernel_from(wf_test *t, const weft_kernel_options *options);
/* The same, but skips the case whatever the device lacks for the kernel. */
weft_kernel *wf_kernel_or_skip(wf_test *t, const weft_kernel_options *options);
/* With those options, and kept for later cases. */
weft_kernel *wf_kernel(wf_test *t, const char *path_and_defines);

/* Dispatches on `queue`, with `views` as bindings 0, 1, ... of set 0. */
void wf_launch(wf_test *t, weft_queue *queue, weft_kernel *kernel, weft_grid groups,
               const void *push, size_t push_size, const weft_view *views, size_t view_count);

#define WF_VIEWS(...) (const weft_view[]){__VA_ARGS__}, WF_LENGTH(((weft_view[]){__VA_ARGS__}))
/* A row of groups on the default queue. `push` is a variable. */
#define WF_RUN(t, kernel, groups, ...)                                                             \
    wf_launch(t, (t)->queue, kernel, weft_grid1(groups), NULL, 0, WF_VIEWS(__VA_ARGS__))
#define WF_RUN_PUSH(t, kernel, groups, push, ...)                                                  \
    wf_launch(t, (t)->queue, kernel, weft_grid1(groups), &(push), sizeof(push),                    \
              WF_VIEWS(__VA_ARGS__))

#endif
