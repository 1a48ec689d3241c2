#include "cli/options.h"

#include "io/values.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An option with a short form has that letter as its id. */
enum {
    HELP = 'h',
    DEFINE = 'D',
    INCLUDE = 'I',
    OUTPUT = 'o',
    FIRST_LONG = 256,
    DEVICE = FIRST_LONG,
    GROUPS,
    BIND,
    SAVE,
    SAMPLER,
    PUSH,
    SET,
    ARG,
    TARGET,
    ARCH,
    REFLECT,
    ENTRY,
    SPEC,
    GROUP_SIZE,
    SHARED_SIZE,
    SUBGROUP_SIZE,
    UNCHECKED,
    STRICT_MATH,
    PORTABLE,
    JSON,
    JSON_FILE,
    JUNIT,
    FILTER,
    LIST,
    JOBS,
    TIMEOUT,
    QUICK,
    SEED,
    CSV,
    HTML,
    MARKDOWN,
    SVG,
    LOAD,
    COMPARE,
    TOLERANCE,
    TRY,
    NAME,
    EXHAUSTIVE,
    DRY_RUN,
    VERBOSE,
};

typedef struct option_spec {
    int id;
    unsigned group;
    const char *name;
    const char *value; /* null for a switch */
    const char *help;
} option_spec;

static const option_spec specs[] = {
    {DEVICE, WF_TAKES_DEVICE, "device", "SELECTOR", "cuda, vulkan:1 or part of a name"},
    {JSON, WF_TAKES_LISTING, "json", NULL, "print JSON, with all limits and features"},
    {FILTER, WF_TAKES_SUITE | WF_TAKES_TUNE, "filter", "GLOB",
     "only the names that fit; may be repeated"},
    {JSON_FILE, WF_TAKES_SUITE, "json", "FILE", "also write the results there"},
    {JUNIT, WF_TAKES_CONFORM, "junit", "FILE", "also write them there as JUnit XML"},
    {LIST, WF_TAKES_CONFORM, "list", NULL, "print the cases' names and run nothing"},
    {JOBS, WF_TAKES_CONFORM, "jobs", "N", "run N cases at a time"},
    {TIMEOUT, WF_TAKES_CONFORM, "timeout", "SECONDS", "fail a case that takes longer"},
    {QUICK, WF_TAKES_BENCH, "quick", NULL, "small sizes and few runs"},
    {SEED, WF_TAKES_BENCH, "seed", "N", "draw the untuned sizes as an earlier run did"},
    {CSV, WF_TAKES_BENCH, "csv", "FILE", "the results as CSV"},
    {HTML, WF_TAKES_BENCH, "html", "FILE", "one page with charts"},
    {MARKDOWN, WF_TAKES_BENCH, "markdown", "FILE", "tables of the figures and the worst gaps"},
    {SVG, WF_TAKES_BENCH, "svg", "FILE", "a chart of the speed-ups"},
    {LOAD, WF_TAKES_BENCH, "load", "FILE", "report on stored JSON, and run nothing"},
    {COMPARE, WF_TAKES_BENCH, "compare", "OLD NEW", "what changed between two JSON files"},
    {TOLERANCE, WF_TAKES_BENCH | WF_TAKES_TUNE, "tolerance", "X", "how far results may differ"},
    {TRY, WF_TAKES_TUNE, "try", "ID=N,N...[:AXIS]", "values of a specialization constant"},
    {NAME, WF_TAKES_TUNE, "name", "NAME", "store the winner under this, not the file's name"},
    {EXHAUSTIVE, WF_TAKES_TUNE, "exhaustive", NULL, "try every mix of values"},
    {DRY_RUN, WF_TAKES_TUNE, "dry-run", NULL, "store nothing"},
    {VERBOSE, WF_TAKES_TUNE, "verbose", NULL, "keep a line for each candidate"},
    {GROUPS, WF_TAKES_JOB, "groups", "X[,Y[,Z]]", "how many groups to run"},
    {BIND, WF_TAKES_JOB, "bind", "SLOT=FILE", "buffer or image; zeros:BYTES; zeros:TYPE:SHAPE"},
    {SAVE, WF_TAKES_JOB, "save", "SLOT=FILE", "write a buffer to FILE after the run"},
    {SAMPLER, WF_TAKES_JOB, "sampler", "SLOT=MODES", "linear; repeat, mirror or border; texels"},
    {SET, WF_TAKES_JOB, "set", "MEMBER=VALUE", "a push constant or uniform, as 7 or 1,2,3"},
    {PUSH, WF_TAKES_JOB, "push", "FILE", "all push constants, as bytes"},
    {ARG, WF_TAKES_JOB, "arg", "NAME=[TYPE:]VALUE", "a value for C source: n=64, 2=f32:0.5"},
    {TARGET, WF_TAKES_TARGET, "target", "TARGET",
     "spirv, opencl, cuda, hip, wgsl, essl, msl, hlsl"},
    {ARCH, WF_TAKES_TARGET, "arch", "CHIP", "make a binary for sm_90, gfx942, ..."},
    {REFLECT, WF_TAKES_TARGET, "reflect", "FILE", "with wgsl, write the JSON that a page needs"},
    {OUTPUT, WF_TAKES_TARGET | WF_TAKES_EMBED, "output", "FILE", "write the result there"},
    {ENTRY, WF_TAKES_KERNEL | WF_TAKES_EMBED, "entry", "NAME", "the entry point"},
    {DEFINE, WF_TAKES_KERNEL | WF_TAKES_EMBED, "define", "NAME[=VALUE]", "a macro"},
    {INCLUDE, WF_TAKES_KERNEL | WF_TAKES_EMBED, "include", "DIR", "a folder for #include"},
    {SPEC, WF_TAKES_KERNEL, "spec", "ID=VALUE", "a specialization constant"},
    {GROUP_SIZE, WF_TAKES_KERNEL, "group-size", "X[,Y[,Z]]", "threads in a group of C source"},
    {SHARED_SIZE, WF_TAKES_KERNEL, "shared-size", "BYTES[,...]",
     "its extern __shared__ or __local memory"},
    {SUBGROUP_SIZE, WF_TAKES_KERNEL, "subgroup-size", "N", "require subgroups of N"},
    {UNCHECKED, WF_TAKES_KERNEL, "unchecked", NULL, "leave out bounds checks"},
    {STRICT_MATH, WF_TAKES_KERNEL, "strict-math", NULL, "keep IEEE 754's NaN, infinity and order"},
    {PORTABLE, WF_TAKES_KERNEL, "portable", NULL, "compile C source with clang on any backend"},
    {HELP, ~0U, "help", NULL, "print this help"},
};
enum { SPEC_COUNT = sizeof specs / sizeof specs[0] };

void wf_options_describe(unsigned groups) {
    for (const option_spec *spec = specs; spec < specs + SPEC_COUNT; spec++) {
        if (spec->group & groups) {
            int width = spec->id < FIRST_LONG ? printf("  -%c, ", spec->id) : printf("      ");
            width += printf("--%s %s", spec->name, spec->value ? spec->value : "");
            printf("%*s%s\n", 32 - width, "", spec->help);
        }
    }
}

/* ---- Values: each of these says whether its text is well formed ---- */

static bool take_count(const char *text, uint32_t *count) {
    uint64_t value = 0;
    bool valid = wf_parse_count(text, UINT32_MAX, &value);
    *count = (uint32_t)value;
    return valid;
}

static bool take_groups(const char *text, weft_grid *groups) {
    uint64_t counts[3] = {1, 1, 1};
    bool valid = wf_parse_counts(text, UINT64_MAX, counts, 3) > 0;
    *groups = weft_grid3(counts[0], counts[1], counts[2]);
    return valid;
}

static bool take_group_size(const char *text, uint32_t size[3]) {
    uint64_t counts[3] = {1, 1, 1};
    bool valid = wf_parse_counts(text, UINT32_MAX, counts, 3) > 0;
    for (size_t i = 0; i < 3; i++) {
        size[i] = (uint32_t)counts[i];
        valid &= size[i] > 0;
    }
    return valid;
}

/* The last size serves all further __local parameters. */
static bool take_shared_sizes(const char *text, weft_kernel_options *kernel) {
    uint64_t sizes[WEFT_MAX_BINDINGS];
    kernel->local_size_count = wf_parse_counts(text, UINT32_MAX, sizes, WEFT_MAX_BINDINGS);
    for (size_t i = 0; i < kernel->local_size_count; i++) {
        kernel->dynamic_shared_size = ((uint32_t *)kernel->local_sizes)[i] = (uint32_t)sizes[i];
    }
    return kernel->local_size_count > 0;
}

static bool take_pair(char *text, wf_pairs *pairs) {
    char *equals = strchr(text, '=');
    if (!equals || equals == text || equals[1] == '\0') {
        return false;
    }
    *equals = '\0';
    pairs->items[pairs->count++] = (wf_pair){text, equals + 1};
    return true;
}

static bool take_constant(const char *text, weft_kernel_options *kernel) {
    weft_constant *constant = (weft_constant *)&kernel->constants[kernel->constant_count++];
    uint64_t id = 0;
    bool valid = wf_scan_count(&text, UINT32_MAX, &id) && *text == '=';
    constant->id = (uint32_t)id;
    return valid && wf_parse_constant(text + 1, constant);
}

static bool take_listed(const char *text, const char *const *list, size_t *count) {
    ((const char **)list)[(*count)++] = text;
    return text[0] != '\0';
}

static bool take_text(const char *text, const char **to) {
    *to = text;
    return text[0] != '\0';
}

static bool take_target(const char *text, const char **to) {
    static const char *const targets[] = {"spirv", "opencl", "cuda", "hip",
                                          "wgsl",  "essl",   "msl",  "hlsl"};
    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
        if (strcmp(text, targets[i]) == 0) {
            return take_text(text, to);
        }
    }
    return false;
}

static bool take_filter(const char *text, char *filter) {
    sprintf(strchr(filter, '\0'), "%s%s", filter[0] ? "," : "", text);
    return text[0] != '\0';
}

static bool take_tolerance(const char *text, double *tolerance) {
    weft_constant number = {0};
    bool valid = wf_parse_constant(text, &number);
    *tolerance = number.real + (double)number.integer;
    return valid && *tolerance >= 0;
}

static bool take_value(int id, char *text, wf_options *options) {
    wf_job_options *job = &options->job;
    weft_kernel_options *kernel = &job->kernel;
    switch (id) {
    case DEVICE:
        options->device = text;
        return true;
    case GROUPS:
        options->has_groups = true;
        return take_groups(text, &job->groups);
    case BIND:
        return take_pair(text, &job->binds);
    case SAVE:
        return take_pair(text, &job->saves);
    case SAMPLER:
        return take_pair(text, &job->samplers);
    case SET:
        return take_pair(text, &job->members);
    case ARG:
        return take_pair(text, &job->values);
    case TRY:
        return take_pair(text, &options->knobs);
    case NAME:
        return take_text(text, &options->name);
    case PUSH:
        return take_text(text, &job->push_path);
    case ENTRY:
        return take_text(text, &kernel->source.entry);
    case DEFINE:
        return take_listed(text, kernel->defines, &kernel->define_count);
    case INCLUDE:
        return take_listed(text, kernel->include_dirs, &kernel->include_dir_count);
    case SPEC:
        return take_constant(text, kernel);
    case GROUP_SIZE:
        return take_group_size(text, kernel->group_size);
    case SHARED_SIZE:
        return take_shared_sizes(text, kernel);
    case SUBGROUP_SIZE:
        return take_count(text, &kernel->subgroup_size);
    case TARGET:
        return take_target(text, &options->target);
    case ARCH:
        return take_text(text, &options->architecture);
    case REFLECT:
        return take_text(text, &options->reflection_path);
    case OUTPUT:
        return take_text(text, &options->output_path);
    case JUNIT:
        return take_text(text, &options->junit_path);
    case JSON_FILE:
        return take_text(text, &options->json_path);
    case CSV:
        return take_text(text, &options->csv_path);
    case HTML:
        return take_text(text, &options->html_path);
    case MARKDOWN:
        return take_text(text, &options->markdown_path);
    case SVG:
        return take_text(text, &options->svg_path);
    case LOAD:
        return take_text(text, &options->load_path);
    case COMPARE:
        return take_text(text, &options->compare_path);
    case FILTER:
        return take_filter(text, options->filter);
    case JOBS:
        return take_count(text, &options->jobs);
    case SEED:
        return take_count(text, &options->seed) && options->seed;
    case TIMEOUT:
        return take_count(text, &options->timeout);
    default:
        return take_tolerance(text, &options->tolerance);
    }
}

/* ---- Parsing ---- */

static wf_exit take_option(int id, char *text, wf_options *options) {
    const option_spec *spec = specs;
    while (spec->id != id) {
        spec++;
    }
    if (id != HELP && spec->group & (WF_TAKES_JOB | WF_TAKES_KERNEL)) {
        options->job_option = spec->name;
    }
    options->help |= id == HELP;
    options->json |= id == JSON;
    options->list |= id == LIST;
    options->quick |= id == QUICK;
    options->exhaustive |= id == EXHAUSTIVE;
    options->dry_run |= id == DRY_RUN;
    options->verbose |= id == VERBOSE;
    options->job.kernel.unchecked |= id == UNCHECKED;
    options->job.kernel.strict_math |= id == STRICT_MATH;
    options->job.kernel.portable |= id == PORTABLE;
    if (spec->value && !take_value(id, text, options)) {
        return wf_report(WF_EXIT_USAGE, "--%s takes %s (%s), not '%s'", spec->name, spec->value,
                         spec->help, text);
    }
    return WF_EXIT_DONE;
}

static wf_exit take_operand(unsigned groups, const char *text, wf_options *options) {
    if (!(groups & (WF_TAKES_KERNEL | WF_TAKES_EMBED)) || options->job.kernel.source.path) {
        return wf_report(WF_EXIT_USAGE, "unexpected argument '%s'", text);
    }
    options->job.kernel.source.path = text;
    return WF_EXIT_DONE;
}

/* Makes each list long enough for every argument. */
static bool allocate_lists(int argc, char **argv, wf_options *options) {
    size_t count = (size_t)argc;
    size_t characters = 1;
    for (size_t i = 0; i < count; i++) {
        characters += strlen(argv[i]) + 1;
    }
    wf_job_options *job = &options->job;
    return (options->filter = calloc(characters, 1)) &&
           (options->knobs.items = calloc(count, sizeof(wf_pair))) &&
           (job->binds.items = calloc(count, sizeof(wf_pair))) &&
           (job->saves.items = calloc(count, sizeof(wf_pair))) &&
           (job->samplers.items = calloc(count, sizeof(wf_pair))) &&
           (job->members.items = calloc(count, sizeof(wf_pair))) &&
           (job->values.items = calloc(count, sizeof(wf_pair))) &&
           (job->kernel.defines = calloc(count, sizeof(char *))) &&
           (job->kernel.include_dirs = calloc(count, sizeof(char *))) &&
           (job->kernel.local_sizes = calloc(WEFT_MAX_BINDINGS, sizeof(uint32_t))) &&
           (job->kernel.constants = calloc(count, sizeof(weft_constant)));
}

static void make_getopt_tables(unsigned groups, char *letters, struct option *names) {
    letters = stpcpy(letters, "-"); /* operands come in order, even under POSIXLY_CORRECT */
    for (const option_spec *spec = specs; spec < specs + SPEC_COUNT; spec++) {
        if (spec->group & groups) {
            *names++ = (struct option){spec->name, spec->value != NULL, NULL, spec->id};
            if (spec->id < FIRST_LONG) {
                letters += sprintf(letters, "%c%s", spec->id, spec->value ? ":" : "");
            }
        }
    }
}

static wf_exit check_job(const wf_job_options *job) {
    if (job->push_path && job->members.count) {
        return wf_report(WF_EXIT_USAGE, "give --push or --set, not both");
    }
    for (size_t i = 0; i < job->saves.count; i++) {
        const char *path = job->saves.items[i].value;
        for (size_t j = 0; j < i; j++) {
            if (strcmp(path, job->saves.items[j].value) == 0 && strcmp(path, "-") != 0) {
                return wf_report(WF_EXIT_USAGE, "two buffers would be saved to %s", path);
            }
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_options_parse(unsigned groups, int argc, char **argv, wf_options *options) {
    *options = (wf_options){0};
    if (!allocate_lists(argc, argv, options)) {
        return wf_report_no_memory();
    }
    char letters[2 * SPEC_COUNT + 2];
    struct option names[SPEC_COUNT + 1] = {0};
    make_getopt_tables(groups, letters, names);
    argv[0] = "weft"; /* for getopt's own messages */
    for (int id; (id = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        if (id == '?') {
            return WF_EXIT_USAGE;
        }
        WF_STEP(id == 1 ? take_operand(groups, optarg, options) : take_option(id, optarg, options));
    }
    for (int i = optind; i < argc; i++) { /* those after "--" */
        WF_STEP(take_operand(groups, argv[i], options));
    }
    return check_job(&options->job);
}

void wf_options_free(wf_options *options) {
    wf_job_options *job = &options->job;
    free(options->filter);
    free(options->knobs.items);
    free(job->binds.items);
    free(job->saves.items);
    free(job->samplers.items);
    free(job->members.items);
    free(job->values.items);
    free((void *)job->kernel.defines);
    free((void *)job->kernel.include_dirs);
    free((void *)job->kernel.local_sizes);
    free((void *)job->kernel.constants);
}
