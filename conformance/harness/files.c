/* Results as JSON and as JUnit XML. */
#include "conformance/harness/harness.h"

#include "base/utf8.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool add_result(cJSON *results, const wf_result *result) {
    cJSON *item = cJSON_CreateObject();
    return cJSON_AddItemToArray(results, item) &&
           cJSON_AddStringToObject(item, "case", result->name) &&
           cJSON_AddStringToObject(item, "result", wf_verdict_name(result->outcome.verdict)) &&
           cJSON_AddStringToObject(item, "message", result->outcome.message) &&
           cJSON_AddNumberToObject(item, "seconds", result->seconds);
}

static char *json_text(const wf_run *run) {
    cJSON *root = cJSON_CreateObject();
    bool whole = cJSON_AddNumberToObject(root, "version", 1) &&
                 cJSON_AddStringToObject(root, "backend", run->device.backend) &&
                 cJSON_AddStringToObject(root, "device", run->device.name) &&
                 cJSON_AddStringToObject(root, "driver", run->device.driver);
    cJSON *results = cJSON_AddArrayToObject(root, "results");
    for (size_t i = 0; i < run->count; i++) {
        whole = whole && results && add_result(results, &run->results[i]);
    }
    char *text = whole ? wf_to_utf8(cJSON_Print(root)) : NULL;
    cJSON_Delete(root);
    return text;
}

static bool write_json(const wf_run *run, FILE *file) {
    char *text = json_text(run);
    bool written = text && fprintf(file, "%s\n", text) > 0;
    free(text);
    return written;
}

static void put_attribute(FILE *file, const char *name, const char *text) {
    fprintf(file, " %s=\"", name);
    char *valid = wf_to_utf8(strdup(text));
    for (const char *c = valid; c && *c; c++) {
        if (strchr("&<>\"\n\t", *c)) {
            fprintf(file, "&#%d;", *c);
        } else {
            fputc(*c, file);
        }
    }
    free(valid);
    fputc('"', file);
}

/* JUnit has no word for a case that was not run, so that counts as skipped. */
static void put_case(FILE *file, const wf_result *result) {
    const char *slash = strchr(result->name, '/');
    wf_case_verdict verdict = result->outcome.verdict;
    fprintf(file, "  <testcase classname=\"%.*s\" name=\"%s\" time=\"%.3f\">",
            (int)(slash - result->name), result->name, slash + 1, result->seconds);
    if (verdict != WF_PASSED) {
        fputs(verdict == WF_FAILED ? "<failure" : "<skipped", file);
        put_attribute(file, "type", wf_verdict_name(verdict));
        put_attribute(file, "message", result->outcome.message);
        fputs("/>", file);
    }
    fputs("</testcase>\n", file);
}

static bool write_junit(const wf_run *run, FILE *file) {
    char name[sizeof run->selector + sizeof run->device.name + 1];
    snprintf(name, sizeof name, "%s %s", run->selector, run->device.name);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite", file);
    put_attribute(file, "name", name);
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\">\n", run->count,
            run->tally[WF_FAILED], run->faulted,
            run->count - run->tally[WF_PASSED] - run->tally[WF_FAILED]);
    for (size_t i = 0; i < run->count; i++) {
        put_case(file, &run->results[i]);
    }
    fputs("</testsuite>\n", file);
    return !ferror(file);
}

static bool write_file(const wf_run *run, const char *path, bool (*put)(const wf_run *, FILE *)) {
    if (!path) {
        return true;
    }
    FILE *file = fopen(path, "w");
    bool written = file && put(run, file);
    written = file && fclose(file) == 0 && written;
    if (!written) {
        fprintf(stderr, "weft: cannot write %s: %s\n", path, strerror(errno));
    }
    return written;
}

bool wf_write_files(const wf_run *run) {
    bool json = write_file(run, run->options.json, write_json);
    return write_file(run, run->options.junit, write_junit) && json;
}
