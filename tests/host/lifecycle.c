/* Programs that exit, unload Weft or fork with a device open. Each is run as a process of its own,
 * which loads the library with dlopen(). Usage: test_lifecycle SELECTOR */
#include "tests/ok.h"

#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 60, THREADS = 4096, DISPATCHES = 20 };

static char *selector;

/* ---- The programs ---- */

#define MUST(condition)                                                                            \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, WEFT(last_error)());        \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)
#define WEFT(name) ((__typeof__(weft_##name) *)dlsym(library, "weft_" #name))

static void *library;
static weft_device *device;
static weft_queue *queue;
static weft_kernel *kernel;
static weft_buffer *buffer;

static weft_status dispatch(void) {
    weft_binding binding = weft_bind(0, weft_slice(buffer, 0, THREADS * sizeof(uint32_t)));
    return WEFT(dispatch_threads)(queue, kernel, weft_grid1(THREADS),
                                  &(weft_arguments){.bindings = &binding, .binding_count = 1});
}

/* The kernel is in no cache, so a CPU driver compiles it while the first dispatch is in flight. */
static void start_work(void) {
    const weft_kernel_options options = {
        .source.code = "layout(local_size_x = 64) in;"
                       "layout(constant_id = 0) const uint ADDEND = 0;"
                       "layout(binding = 0) buffer B { uint b[]; };"
                       "void main() { b[gl_GlobalInvocationID.x] += ADDEND; }",
        .constants = &(weft_constant){.integer = getpid()},
        .constant_count = 1};
    MUST(WEFT(device_open)(selector, &device) == WEFT_OK);
    queue = WEFT(device_queue)(device);
    MUST(WEFT(kernel_create)(device, &options, &kernel) == WEFT_OK);
    MUST(WEFT(buffer_create)(queue, THREADS * sizeof(uint32_t), NULL, &buffer) == WEFT_OK);
    for (int i = 0; i < DISPATCHES; i++) {
        MUST(dispatch() == WEFT_OK);
    }
}

static void release_all(void) {
    WEFT(buffer_release)(buffer);
    WEFT(kernel_release)(kernel);
    WEFT(device_release)(device);
}

static void check_work(void) {
    uint32_t word = 0;
    MUST(WEFT(read)(queue, weft_slice(buffer, 0, sizeof word), &word) == WEFT_OK);
    MUST(word == (uint32_t)getpid() * DISPATCHES);
}

static void exit_in_flight(long delay_us) {
    start_work();
    usleep(delay_us);
}

static void use_the_device_at_exit(long unused) {
    (void)unused;
    start_work();
    check_work();
    atexit(release_all);
    atexit(check_work);
}

static void unload_in_flight(long delay_us) {
    start_work();
    dlclose(library);
    usleep(delay_us);
}

static void check_refusal(weft_status status) {
    MUST(status != WEFT_OK && strstr(WEFT(last_error)(), "fork"));
}

static void run_in_child(void (*body)(void)) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS / 2);
        body();
        exit(0);
    }
    MUST(waitpid(child, &status, 0) == child && status == 0);
}

static void open_in_vain(void) {
    weft_device *own = NULL;
    weft_device_list *list = NULL;
    check_refusal(WEFT(device_open)(selector, &own));
    check_refusal(WEFT(list_devices)(NULL, &list));
}

static void use_inherited_objects(void) {
    uint32_t word = 0;
    open_in_vain();
    check_refusal(dispatch());
    check_refusal(WEFT(wait)(queue));
    check_refusal(WEFT(read)(queue, weft_slice(buffer, 0, sizeof word), &word));
    release_all();
}

static void work_and_check(void) {
    start_work();
    check_work();
    release_all();
}

static void fork_at_each_stage(long unused) {
    (void)unused;
    weft_device_list *list = NULL;
    run_in_child(work_and_check);
    MUST(WEFT(list_devices)(selector, &list) == WEFT_OK);
    WEFT(device_list_release)(list);
    run_in_child(open_in_vain);
    start_work();
    run_in_child(use_inherited_objects);
    check_work();
    run_in_child(use_inherited_objects);
    release_all();
    run_in_child(open_in_vain);
}

static void ignore(int number) {
    (void)number;
}

/* Half of the signals get a handler, and the others keep their default action. */
static void keep_signal_handlers(long half) {
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < SIGRTMIN; number++) {
        if (number % 2 == half && number != SIGALRM && number != SIGCHLD) {
            signal(number, ignore);
        }
        sigaction(number, NULL, &before[number]);
    }
    work_and_check();
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        MUST(after.sa_handler == before[number].sa_handler);
    }
}

/* On a CPU this traps, unless the driver's handler of SIGFPE is in place. */
static void divide_by_zero_natively(long unused) {
    (void)unused;
    const weft_kernel_options options = {
        .source = {.code = "kernel void divide(global int *b) { b[2] = b[0] / b[1]; }",
                   .language = WEFT_LANGUAGE_OPENCL}};
    start_work();
    MUST(WEFT(fill)(queue, weft_slice(buffer, 0, 16), 0) == WEFT_OK);
    MUST(WEFT(kernel_create)(device, &options, &kernel) == WEFT_OK);
    MUST(dispatch() == WEFT_OK && WEFT(wait)(queue) == WEFT_OK);
}

#define PROGRAM(name)                                                                              \
    { #name, name }
static const struct {
    const char *name;
    void (*run)(long parameter);
} programs[] = {PROGRAM(exit_in_flight),       PROGRAM(use_the_device_at_exit),
                PROGRAM(unload_in_flight),     PROGRAM(fork_at_each_stage),
                PROGRAM(keep_signal_handlers), PROGRAM(divide_by_zero_natively)};

static int run_program(const char *name, long parameter) {
    alarm(HANG_SECONDS);
    library = dlopen(WF_LIBRARY_PATH, RTLD_NOW);
    for (size_t i = 0; library && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(programs[i].name, name) == 0) {
            programs[i].run(parameter);
            return 0;
        }
    }
    return 1;
}

/* ---- The tests ---- */

static void expect_success(char *name, long parameter) {
    char text[32];
    snprintf(text, sizeof text, "%ld", parameter);
    char *arguments[] = {"test_lifecycle", selector, name, text, NULL};
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    if (status != 0) {
        fail_msg("%s %ld ended with wait status %#x", name, parameter, status);
    }
}

static void main_returns_with_work_in_flight(void **state) {
    (void)state;
    static const long delays_us[] = {0, 2000, 15000};
    for (size_t i = 0; i < sizeof delays_us / sizeof *delays_us; i++) {
        expect_success("exit_in_flight", delays_us[i]);
    }
}

static void exit_handlers_may_use_the_device(void **state) {
    (void)state;
    expect_success("use_the_device_at_exit", 0);
}

static void the_library_is_closed_with_a_device_open(void **state) {
    (void)state;
    expect_success("unload_in_flight", 50000);
}

static void a_forked_child_works_or_names_fork(void **state) {
    (void)state;
    expect_success("fork_at_each_stage", 0);
}

static void signal_handlers_stay_the_programs(void **state) {
    (void)state;
    expect_success("keep_signal_handlers", 0);
    expect_success("keep_signal_handlers", 1);
    if (strcmp(selector, "opencl") == 0) {
        expect_success("divide_by_zero_natively", 0);
    }
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(main_returns_with_work_in_flight),
        cmocka_unit_test(exit_handlers_may_use_the_device),
        cmocka_unit_test(the_library_is_closed_with_a_device_open),
        cmocka_unit_test(a_forked_child_works_or_names_fork),
        cmocka_unit_test(signal_handlers_stay_the_programs),
    };
    selector = count > 1 ? arguments[1] : "vulkan";
    return count > 3 ? run_program(arguments[2], strtol(arguments[3], NULL, 10))
                     : cmocka_run_group_tests(tests, NULL, NULL);
}
