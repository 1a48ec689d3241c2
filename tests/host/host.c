/* Weft inside programs that have ways of their own. Usage: test_host SELECTOR */
#include "tests/ok.h"

#include <weft/ops.h>

#include <cjson/cJSON.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *selector;

static const weft_kernel_options scaling = {
    .source.code = "layout(constant_id = 0) const float OFFSET = 0.5;"
                   "layout(binding = 0) buffer B { float x; };"
                   "void main() { x = x * 1.25 + OFFSET; }",
    .label = "scale \"x\"",
    .constants = &(const weft_constant){.real = 0.125},
    .constant_count = 1,
};

typedef struct job {
    weft_device *device;
    weft_queue *queue;
    weft_kernel *kernel;
    weft_buffer *buffer;
} job;

static job open_device(void) {
    job s = {0};
    const float two = 2;
    OK(weft_device_open(selector, &s.device));
    s.queue = weft_device_queue(s.device);
    OK(weft_buffer_create(s.queue, sizeof two, &(weft_buffer_options){.data = &two}, &s.buffer));
    return s;
}

static job open_job(void) {
    job s = open_device();
    OK(weft_kernel_create(s.device, &scaling, &s.kernel));
    return s;
}

static void scale(const job *s, weft_queue *queue) {
    weft_binding binding = weft_bind(0, weft_whole(s->buffer));
    OK(weft_dispatch(queue, s->kernel, weft_grid1(1),
                     &(weft_arguments){.bindings = &binding, .binding_count = 1}));
}

static float close_job(const job *s) {
    float x = 0;
    OK(weft_read(s->queue, weft_whole(s->buffer), &x));
    weft_device_release(s->device);
    weft_kernel_release(s->kernel);
    weft_buffer_release(s->buffer);
    return x;
}

static void in_a_decimal_comma_locale(void **state) {
    (void)state;
    char printed[8];
    assert_non_null(setlocale(LC_ALL, "de_DE.UTF-8"));
    snprintf(printed, sizeof printed, "%.1f", 0.5);
    assert_string_equal(printed, "0,5");
    setenv("WEFT_CACHE_MIB", "0", 1);
    job s = open_job();
    scale(&s, s.queue);
    weft_array x = weft_elements(s.buffer, WEFT_TYPE_F32, 0, 1);
    const weft_operand operands[] = {weft_input("x", x), weft_scalar("y", 0.25)};
    OK(weft_map(s.queue, x, "x * 1.5e0 + y", operands, 2));
    assert_true(close_job(&s) == 2.625F * 1.5F + 0.25F);
    unsetenv("WEFT_CACHE_MIB");
}

static long process_status(const char *field) {
    char line[256];
    long value = -1;
    FILE *file = fopen("/proc/self/status", "r");
    assert_non_null(file);
    while (fgets(line, sizeof line, file)) {
        value =
            strncmp(line, field, strlen(field)) ? value : strtol(line + strlen(field), NULL, 10);
    }
    fclose(file);
    assert_true(value > 0);
    return value;
}

static void devices_open_and_close_with_no_growth(void **state) {
    (void)state;
    enum { WARM_UP = 50, ROUNDS = 1000, SLACK_KIB = 2048 };
    /* lavapipe keeps this much for each vkCreateDevice(), with or without Weft. */
    long drivers_kib = strcmp(selector, "vulkan") == 0 || strcmp(selector, "webgpu") == 0
                           ? ROUNDS * 3300L / 1024
                           : 0;
    long threads = 0;
    long memory = 0;
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        if (round == WARM_UP) {
            threads = process_status("Threads:");
            memory = process_status("VmRSS:");
        }
        /* Only some rounds have a kernel, since CPU drivers are slow to load one. */
        job s = round % 50 == 0 ? open_job() : open_device();
        if (s.kernel) {
            scale(&s, s.queue);
        }
        float expected = s.kernel ? 2.625F : 2;
        assert_true(close_job(&s) == expected);
    }
    assert_true(process_status("Threads:") <= threads);
    assert_in_range(process_status("VmRSS:"), 0, memory + drivers_kib + SLACK_KIB);
}

static const char *text_at(const cJSON *event, const char *key) {
    const cJSON *details = cJSON_GetObjectItem(event, "args");
    const cJSON *item = cJSON_GetObjectItem(event, key);
    item = item ? item : cJSON_GetObjectItem(details, key);
    const char *text = cJSON_GetStringValue(cJSON_IsArray(item) ? item->child : item);
    return text ? text : "(none)";
}

static double number_at(const cJSON *event, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(event, key));
}

static const cJSON *find_event(const cJSON *events, const char *name, int queue) {
    for (const cJSON *event = events->child; event; event = event->next) {
        if (strcmp(text_at(event, "name"), name) == 0 && number_at(event, "tid") == queue + 1) {
            return event;
        }
    }
    fail_msg("queue %d has no event %s", queue, name);
    return events;
}

/* The file is read while the device is still open. */
static void a_trace_shows_labelled_commands_in_order(void **state) {
    (void)state;
    char path[] = "/tmp/weft-trace-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "r");
    assert_non_null(file);
    setenv("WEFT_TRACE", path, 1);
    job s = open_job();
    unsetenv("WEFT_TRACE");
    weft_queue *second = NULL;
    weft_graph *graph = NULL;
    OK(weft_queue_create(s.device, &second));
    OK(weft_queue_set_label(second, "side\n\\"));
    OK(weft_buffer_set_label(s.buffer, "größe"));
    OK(weft_graph_begin(second));
    scale(&s, second);
    OK(weft_graph_end(second, &graph));
    OK(weft_graph_set_label(graph, "step"));
    OK(weft_fill(s.queue, weft_whole(s.buffer), 0));
    scale(&s, s.queue);
    OK(weft_graph_replay(second, graph));
    OK(weft_wait(second));
    weft_queue_release(second);
    OK(weft_queue_create(s.device, &second));
    weft_buffer *zeroed = NULL;
    OK(weft_buffer_create(second, 4, NULL, &zeroed));
    OK(weft_fill(second, weft_whole(zeroed), 1));
    weft_buffer_release(zeroed);
    OK(weft_wait(second));
    OK(weft_wait(s.queue));

    static char text[1 << 16];
    assert_true(fread(text, 1, sizeof text - 1, file) > 0);
    cJSON *events = cJSON_Parse(text);
    assert_non_null(events);
    const cJSON *fill = find_event(events, "fill", 0);
    const cJSON *plain = find_event(events, scaling.label, 0);
    const cJSON *replayed = find_event(events, scaling.label, 1);
    assert_string_equal(text_at(plain, "buffers"), "größe");
    assert_string_equal(text_at(replayed, "graph"), "step");
    assert_string_equal(
        text_at(cJSON_GetObjectItem(find_event(events, "thread_name", 1), "args"), "name"),
        "side\n\\");
    assert_true(number_at(find_event(events, "thread_name", 2), "tid") >
                number_at(replayed, "tid"));
    assert_true(number_at(plain, "dur") > 0);
    assert_true(number_at(fill, "ts") < number_at(plain, "ts"));
    assert_true(number_at(plain, "ts") < number_at(replayed, "ts") + number_at(replayed, "dur"));
    assert_int_equal(weft_fill(s.queue, weft_slice(s.buffer, 4, 4), 0), WEFT_ERROR_INVALID);
    assert_non_null(strstr(weft_last_error(), "labelled \"größe\""));
    cJSON_Delete(events);
    weft_graph_release(graph);
    weft_queue_release(second);
    assert_true(close_job(&s) == 0.125F * 1.25F + 0.125F);
    fclose(file);
    unlink(path);
}

static void a_trace_that_cannot_be_written_is_an_error(void **state) {
    (void)state;
    weft_device *device = NULL;
    for (int full = 0; full < 2; full++) {
        setenv("WEFT_TRACE", full ? "/dev/full" : "/no/such/folder/trace.json", 1);
        assert_int_equal(weft_device_open(selector, &device), WEFT_ERROR_IO);
        assert_non_null(strstr(weft_last_error(), "WEFT_TRACE"));
    }
    unsetenv("WEFT_TRACE");
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_decimal_comma_locale),
        cmocka_unit_test(a_trace_shows_labelled_commands_in_order), /* in that locale too */
        cmocka_unit_test(a_trace_that_cannot_be_written_is_an_error),
        cmocka_unit_test(devices_open_and_close_with_no_growth),
    };
    selector = count > 1 ? arguments[1] : "vulkan";
    return cmocka_run_group_tests(tests, NULL, NULL);
}
