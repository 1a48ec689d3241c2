/* Results as text, while the run goes on. */
#include "conformance/harness/harness.h"

#include <stdio.h>
#include <string.h>

const char *wf_verdict_name(wf_case_verdict verdict) {
    return (const char *[]){"passed", "failed", "skipped", "not run"}[verdict];
}

void wf_report_device(const wf_run *run) {
    printf("%s: %s, %s\n", run->selector, run->device.name, run->device.driver);
}

static size_t finished_count(const wf_run *run) {
    size_t count = 0;
    for (int i = 0; i < WF_VERDICT_COUNT; i++) {
        count += run->tally[i];
    }
    return count;
}

static void print_failure(const wf_run *run, const wf_result *result) {
    for (const char *line = result->outcome.message; *line;) {
        size_t length = strcspn(line, "\n");
        printf("    %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    printf("    repeat with: weft conform --device %s --filter %s\n", run->selector, result->name);
}

void wf_report_result(wf_run *run, wf_result *result) {
    wf_case_verdict verdict = result->outcome.verdict;
    run->tally[verdict]++;
    printf("[%3zu/%zu] %-7s %s", finished_count(run), run->count,
           verdict == WF_FAILED ? "FAILED" : wf_verdict_name(verdict), result->name);
    if (verdict == WF_SKIPPED) {
        printf(": %s\n", result->outcome.message);
    } else {
        printf(" (%.2f s)\n", result->seconds);
    }
    if (verdict == WF_FAILED) {
        print_failure(run, result);
    }
    fflush(stdout);
}

int wf_report_run(const wf_run *run) {
    const size_t *tally = run->tally;
    printf("%s: %zu passed, %zu failed, %zu skipped\n", run->selector, tally[WF_PASSED],
           tally[WF_FAILED], tally[WF_SKIPPED]);
    for (size_t i = 0; i < run->count; i++) {
        if (run->results[i].outcome.verdict == WF_FAILED) {
            printf("    failed: %s\n", run->results[i].name);
        }
    }
    size_t not_run = run->count - finished_count(run);
    if (not_run) {
        printf("    not run: %zu cases\n", not_run);
    }
    if (run->faulted) {
        puts("    failed: opening or closing the device");
    }
    if (!wf_write_files(run) || tally[WF_FAILED] || run->faulted || not_run) {
        return 1;
    }
    return tally[WF_SKIPPED] == run->count ? 3 : 0;
}
