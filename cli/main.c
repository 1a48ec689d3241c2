#include "cli/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

typedef struct command {
    const char *name;
    wf_exit (*run)(const wf_options *options);
    unsigned groups;
    const char *operands;
    const char *summary;
    const char *notes;
} command;

#define KERNEL_NOTE                                                                                \
    "KERNEL is .comp, .glsl, .hlsl, .compute, .slang, .spv, .cu, .hip, .cl or .wgsl.\n"
#define JOB_NOTES                                                                                  \
    KERNEL_NOTE                                                                                    \
    "SLOT is BINDING, SET.BINDING, SET.BINDING[INDEX], or the name of a block, a\n"                \
    "variable or an HLSL register. For C source it is a parameter's name or position.\n"           \
    "A FILE holds raw bytes, or NumPy's format if it is named .npy.\n"

static const command commands[] = {
    {"devices", wf_devices_command, WF_TAKES_DEVICE | WF_TAKES_LISTING, "",
     "List the devices, best first, and say why a backend has none", ""},
    {"run", wf_run_command, WF_TAKES_DEVICE | WF_TAKES_KERNEL | WF_TAKES_JOB,
     " KERNEL --groups X[,Y[,Z]]", "Run a kernel on files",
     JOB_NOTES "\nExample:\n  weft run scale.comp --groups 4 --set factor=2.5 --bind 0=x.npy "
               "--save 0=y.npy\n"},
    {"compile", wf_compile_command, WF_TAKES_KERNEL | WF_TAKES_TARGET, " KERNEL --target TARGET",
     "Translate a kernel, or build it for a chip, with no device",
     KERNEL_NOTE
     "\nExample:\n  weft compile scale.comp --target cuda --arch sm_90 -o scale.cubin\n"},
    {"conform", wf_conform_command, WF_TAKES_DEVICE | WF_TAKES_SUITE | WF_TAKES_CONFORM, "",
     "Check a device with the conformance suite",
     "Cases are named GROUP/NAME. A GLOB that starts with ! leaves cases out.\n"},
    {"bench", wf_bench_command,
     WF_TAKES_DEVICE | WF_TAKES_SUITE | WF_TAKES_BENCH | WF_TAKES_KERNEL | WF_TAKES_JOB,
     " [KERNEL --groups X[,Y[,Z]]]", "Time Weft beside its baselines, or a kernel on every backend",
     JOB_NOTES},
    {"tune", wf_tune_command, WF_TAKES_DEVICE | WF_TAKES_TUNE | WF_TAKES_KERNEL | WF_TAKES_JOB,
     " [KERNEL --groups X[,Y[,Z]] --try ID=N,N...]",
     "Find and store the fastest constants for the library's kernels, or for yours",
     JOB_NOTES "With :x, :y or :z, a group covers more of that axis as the value grows, so the\n"
               "grid shrinks to match. Buffers with a float type are compared within the\n"
               "tolerance, others exactly. Winners are stored in WEFT_TUNING_DIR, or else in\n"
               "~/.config/weft/tuning.\n"
               "\nExamples:\n  weft tune --filter 'softmax/f32/*'\n"
               "  weft tune blur.comp --groups 4096 --try 0=64,128,256:x --bind 0=x.npy\n"},
};
enum { COMMAND_COUNT = sizeof commands / sizeof commands[0] };

static void print_overview(FILE *stream) {
    fputs("Usage: weft COMMAND [OPTION...]\n\n"
          "Runs one kernel on Vulkan, OpenCL, CUDA, HIP, OpenGL ES or WebGPU.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        fprintf(stream, "  %-9s%s\n", commands[i].name, commands[i].summary);
    }
    fputs(
        "\n'weft COMMAND --help' lists a command's options; 'weft --version' prints the version.\n"
        "WEFT_DEVICE selects the default device, and WEFT_CACHE_DIR holds compiled kernels.\n"
        "Exit status: 0 done, 1 failed, 2 wrong usage, 3 the kernel is not supported there.\n",
        stream);
}

static void print_help(const command *chosen) {
    printf("Usage: weft %s%s [OPTION...]\n\n%s.\n\n", chosen->name, chosen->operands,
           chosen->summary);
    wf_options_describe(chosen->groups);
    printf("%s%s", chosen->notes[0] ? "\n" : "", chosen->notes);
}

static wf_exit run_command(const command *chosen, int argc, char **argv) {
    wf_options options;
    wf_exit result = wf_options_parse(chosen->groups, argc, argv, &options);
    if (result == WF_EXIT_DONE && options.help) {
        print_help(chosen);
    } else if (result == WF_EXIT_DONE) {
        result = chosen->run(&options);
    }
    if (result == WF_EXIT_USAGE) {
        fprintf(stderr, "See 'weft %s --help'.\n", chosen->name);
    }
    wf_options_free(&options);
    return result;
}

static wf_exit dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return WF_EXIT_USAGE;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            return run_command(&commands[i], argc - 1, argv + 1);
        }
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("weft %s\n", weft_version());
    } else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_overview(stdout);
    } else {
        return wf_report(WF_EXIT_USAGE, "unknown command '%s'; see 'weft --help'", argv[1]);
    }
    return WF_EXIT_DONE;
}

int main(int argc, char **argv) {
    /* A limit on file sizes then fails a write, which is cleaned up. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    wf_exit result = dispatch(argc, argv);
    if (result == WF_EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout))) {
        result = wf_report(WF_EXIT_FAILED, "cannot write the output: %s", strerror(errno));
    }
    return (int)result;
}
