/* The kernel cache: when it is used, and that nothing about it can make a kernel wrong. */
#include "tests/core/model.h"

#include "base/cache.h"
#include "base/platform.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "#version 450\n"
                             "#include \"size.glsl\"\n"
                             "layout(constant_id = 0) const uint VALUE = 1;\n"
                             "layout(binding = BINDING) buffer B { uint b[]; };\n"
                             "void main() { b[0] = VALUE + EXTRA; }\n";

static char folder[32];
static uint64_t total_size;
static unsigned file_count;

static void put(const char *path, const char *text) {
    OK(wf_replace_file(path, text, strlen(text)));
}

static int setup(void **state) {
    model_setup(state);
    snprintf(folder, sizeof folder, "/tmp/weft-cache-XXXXXX");
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    unsetenv("WEFT_CACHE_MIB");
    setenv("WEFT_CACHE_DIR", "cache", 1);
    OK(wf_make_folders("far"));
    put("kernel.comp", source);
    put("far/size.glsl", "#define BINDING 1\n");
    model.compiles = 0;
    return 0;
}

static int remove_item(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int teardown(void **state) {
    assert_int_equal(nftw(folder, remove_item, 8, FTW_DEPTH | FTW_PHYS), 0);
    return model_teardown(state);
}

static int measure_item(const char *path, const struct stat *status, int type) {
    (void)path;
    assert_int_equal(status->st_mode & (S_IRWXG | S_IRWXO), 0);
    total_size += type == FTW_F ? (uint64_t)status->st_size : 0;
    file_count += type == FTW_F;
    return 0;
}

/* Also checks that everything is private. */
static void measure_cache(void) {
    total_size = file_count = 0;
    assert_int_equal(ftw("cache", measure_item, 8), 0);
}

/* Returns the binding that the kernel turned out to have. */
static uint32_t create(void **state, const char *define, int64_t constant, bool unchecked) {
    const fixture *f = *state;
    weft_kernel_options options = {
        .source.path = "kernel.comp",
        .defines = &define,
        .define_count = 1,
        .include_dirs = (const char *[]){"far"},
        .include_dir_count = 1,
        .constants = &(weft_constant){.integer = constant},
        .constant_count = 1,
        .unchecked = unchecked,
    };
    weft_kernel *kernel = NULL;
    OK(weft_kernel_create(f->device, &options, &kernel));
    uint32_t binding = weft_kernel_get_info(kernel)->resources[0].binding;
    weft_kernel_release(kernel);
    return binding;
}

static uint32_t create_plain(void **state) {
    return create(state, "EXTRA=0", 1, false);
}

static void every_option_is_part_of_the_key(void **state) {
    for (int pass = 0; pass < 2; pass++) {
        create_plain(state);
        create(state, "EXTRA=1", 1, false);
        create(state, "EXTRA=0", 2, false);
        create(state, "EXTRA=0", 1, true);
        assert_int_equal(model.compiles, 4);
    }
    measure_cache();
    assert_int_equal(file_count, 2 + 4); /* modules and programs */
}

static void included_files_are_part_of_the_key(void **state) {
    assert_int_equal(create_plain(state), 1);
    put("far/size.glsl", "#define BINDING 2\n");
    assert_int_equal(create_plain(state), 2);
    put("size.glsl", "#define BINDING 3\n"); /* a new file that hides the old one */
    assert_int_equal(create_plain(state), 3);
    assert_int_equal(remove("size.glsl"), 0);
    assert_int_equal(create_plain(state), 2);
}

static int flip_a_byte(const char *path, const struct stat *status, int type) {
    wf_bytes contents = {0};
    if (type == FTW_F) {
        OK(wf_read_file(path, SIZE_MAX, &contents));
        contents.data[status->st_size / 100] ^= 1;
        OK(wf_replace_file(path, contents.data, contents.size));
    }
    wf_bytes_free(&contents);
    return 0;
}

static int cut_short(const char *path, const struct stat *status, int type) {
    (void)status;
    return type == FTW_F ? truncate(path, 7) : 0;
}

static int open_to_all(const char *path, const struct stat *status, int type) {
    (void)status;
    return type == FTW_D ? chmod(path, 0777) : 0;
}

static void damaged_entries_are_rebuilt(void **state) {
    create_plain(state);
    for (unsigned damage = 1; damage <= 2; damage++) {
        assert_int_equal(ftw("cache", damage == 1 ? flip_a_byte : cut_short, 8), 0);
        assert_int_equal(create_plain(state), 1);
        assert_int_equal(create_plain(state), 1);
        assert_int_equal(model.compiles, 1 + damage);
    }
}

static void a_folder_that_others_can_write_is_not_trusted(void **state) {
    create_plain(state);
    assert_int_equal(ftw("cache", open_to_all, 8), 0);
    create_plain(state);
    assert_int_equal(model.compiles, 2);
}

static void an_unwritable_or_full_disk_only_costs_time(void **state) {
    setenv("WEFT_CACHE_DIR", "kernel.comp/cache", 1);
    assert_int_equal(create_plain(state), 1);
    setenv("WEFT_CACHE_DIR", "cache", 1);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, usual.rlim_max}), 0);
    uint32_t binding = create_plain(state);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(binding, 1);
    measure_cache();
    assert_int_equal(file_count, 0);
}

/* An entry whose size and bytes follow from its number. Returns whether all that loads is right. */
static bool store_and_load(unsigned number) {
    wf_digest key = wf_digest_of(&number, sizeof number);
    wf_bytes entry = {0};
    wf_bytes loaded = {0};
    wf_bytes_printf(&entry, "%*u", 8000 + (int)number, number);
    wf_cache_store(key, &entry);
    bool right = !wf_cache_load(key, &loaded) || strcmp(loaded.data, entry.data) == 0;
    wf_bytes_free(&entry);
    wf_bytes_free(&loaded);
    return right;
}

static void the_size_is_bounded(void **state) {
    (void)state;
    setenv("WEFT_CACHE_MIB", "1", 1);
    for (unsigned i = 0; i < 1000; i++) {
        assert_true(store_and_load(i));
    }
    measure_cache();
    assert_in_range(total_size, 1 << 19, 1 << 20);
}

static void processes_share_it(void **state) {
    (void)state;
    enum { PROCESSES = 4, ENTRIES = 8 };
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0) {
            bool right = true;
            for (unsigned round = 0; round < 500; round++) {
                right &= store_and_load(round % ENTRIES);
            }
            _exit(!right);
        }
    }
    for (int i = 0; i < PROCESSES; i++) {
        int status = -1;
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
    measure_cache();
    assert_int_equal(file_count, ENTRIES);
}

#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        CACHE_TEST(every_option_is_part_of_the_key),
        CACHE_TEST(included_files_are_part_of_the_key),
        CACHE_TEST(damaged_entries_are_rebuilt),
        CACHE_TEST(a_folder_that_others_can_write_is_not_trusted),
        CACHE_TEST(an_unwritable_or_full_disk_only_costs_time),
        CACHE_TEST(the_size_is_bounded),
        CACHE_TEST(processes_share_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
