/* The command line. */
#ifndef WEFT_CLI_OPTIONS_H
#define WEFT_CLI_OPTIONS_H

#include "job/job.h"

/* A command takes the options of one or more of these groups. */
enum {
    WF_TAKES_DEVICE = 1 << 0,
    WF_TAKES_KERNEL = 1 << 1, /* and a KERNEL operand */
    WF_TAKES_JOB = 1 << 2,
    WF_TAKES_LISTING = 1 << 3,
    WF_TAKES_TARGET = 1 << 4,
    WF_TAKES_SUITE = 1 << 5,
    WF_TAKES_CONFORM = 1 << 6,
    WF_TAKES_BENCH = 1 << 7,
    WF_TAKES_TUNE = 1 << 8,
    WF_TAKES_EMBED = 1 << 9, /* and a KERNEL operand */
};

/* Texts point into argv. */
typedef struct wf_options {
    wf_job_options job;
    bool has_groups;
    const char *job_option; /* the name of some given option that needs a KERNEL */
    const char *device;
    const char *target;
    const char *architecture;
    const char *output_path, *reflection_path;
    const char *json_path, *csv_path, *html_path, *markdown_path, *svg_path;
    const char *load_path;
    const char *compare_path; /* the old file; the new one is the operand */
    char *filter;             /* every --filter, with commas between them */
    wf_pairs knobs;           /* ID=VALUES */
    const char *junit_path;
    const char *name;
    uint32_t jobs;
    uint32_t timeout;
    uint32_t seed;
    double tolerance;
    bool help;
    bool json;
    bool list;
    bool quick;
    bool exhaustive;
    bool dry_run;
    bool verbose;
} wf_options;

/* argv[0] is the command's name. Free `options` after a failure too. */
wf_exit wf_options_parse(unsigned groups, int argc, char **argv, wf_options *options);
void wf_options_free(wf_options *options);
/* Prints a line of help for each option. */
void wf_options_describe(unsigned groups);

#endif
