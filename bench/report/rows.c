/* Rows in JSON and CSV. Readers of the JSON take no notice of fields that they do not know. */
#include "bench/report/rows.h"
#include "io/files.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION 1

typedef struct field {
    const char *name;
    size_t offset;
    bool is_text;
    bool always; /* else it is left out where it is empty or 0 */
} field;

#define TEXT(name, always)                                                                         \
    { #name, offsetof(wf_row, name), true, (always) }
#define NUMBER(name, always)                                                                       \
    { #name, offsetof(wf_row, name), false, (always) }
#define WORK(name)                                                                                 \
    { #name, offsetof(wf_row, work) + offsetof(wf_work_amounts, name), false, false }

static const field fields[] = {
    TEXT(benchmark, true), TEXT(implementation, true), TEXT(backend, true),
    NUMBER(index, true),   TEXT(device, true),         TEXT(driver, true),
    NUMBER(seconds, true), NUMBER(spread, true),       NUMBER(fastest, true),
    NUMBER(slowest, true), NUMBER(samples, true),      NUMBER(runs_per_sample, true),
    TEXT(type, false),     NUMBER(elements, false),    WORK(bytes),
    WORK(flops),           WORK(transferred),          WORK(keys),
    WORK(calls),           TEXT(figure, false),        NUMBER(figure_value, false),
    NUMBER(vendor, false), NUMBER(curve_only, false),  TEXT(reason, false),
    TEXT(area, false),
};
#define FIELDS_END (fields + sizeof fields / sizeof fields[0])

/* The list that holds each wf_outcome. */
static const char *const lists[] = {"results", "absent", "failed"};

static const char *text_of(const wf_row *row, const field *which) {
    return (const char *)row + which->offset;
}

static double number_of(const wf_row *row, const field *which) {
    double number;
    memcpy(&number, text_of(row, which), sizeof number);
    return number;
}

static bool has(const wf_row *row, const field *which) {
    if (which->is_text) {
        return which->always || *text_of(row, which) != '\0';
    }
    return (which->always && wf_row_measured(row)) || number_of(row, which) != 0;
}

void wf_set_text(char text[WF_TEXT_SIZE], const char *value) {
    size_t length = strnlen(value, WF_TEXT_SIZE - 1);
    while (length > 0 && (value[length] & 0xc0) == 0x80) {
        length--;
    }
    memcpy(text, value, length);
    text[length] = '\0';
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ') {
            text[i] = ' ';
        }
    }
}

wf_exit wf_rows_add(wf_result_rows *rows, const wf_row *row) {
    if (rows->count == WF_MAX_ROWS) {
        return wf_report(WF_EXIT_FAILED, "a report holds at most %d rows", WF_MAX_ROWS);
    }
    wf_row *items = realloc(rows->items, (rows->count + 1) * sizeof *row);
    if (!items) {
        return wf_report_no_memory();
    }
    items[rows->count++] = *row;
    rows->items = items;
    return WF_EXIT_DONE;
}

/* ---- Reading ---- */

static bool read_row(const cJSON *object, wf_row *row) {
    for (const field *which = fields; which < FIELDS_END; which++) {
        const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, which->name);
        char *place = (char *)row + which->offset;
        if (which->is_text && cJSON_IsString(item)) {
            wf_set_text(place, item->valuestring);
        } else if (!which->is_text && cJSON_IsNumber(item) && isfinite(item->valuedouble)) {
            memcpy(place, &item->valuedouble, sizeof item->valuedouble);
        }
    }
    return *row->benchmark && *row->implementation && *row->backend &&
           (!wf_row_measured(row) || row->seconds > 0);
}

static wf_exit read_document(const cJSON *document, const char *path, wf_result_rows *rows) {
    const cJSON *version = cJSON_GetObjectItem(document, "version");
    if (!cJSON_IsNumber(version) || !cJSON_IsArray(cJSON_GetObjectItem(document, lists[WF_FINE]))) {
        return wf_report(WF_EXIT_FAILED, "%s holds no results of 'weft bench --json'", path);
    }
    if (version->valuedouble != FORMAT_VERSION) {
        return wf_report(WF_EXIT_FAILED, "%s has version %g of the format; this Weft reads %d",
                         path, version->valuedouble, FORMAT_VERSION);
    }
    const char *weft = cJSON_GetStringValue(cJSON_GetObjectItem(document, "weft_version"));
    wf_set_text(rows->weft_version, weft ? weft : "");
    for (wf_outcome outcome = WF_FINE; outcome <= WF_FAILED; outcome++) {
        const cJSON *list = cJSON_GetObjectItem(document, lists[outcome]);
        size_t number = 1;
        for (const cJSON *item = list ? list->child : NULL; item; item = item->next, number++) {
            wf_row row = {.outcome = outcome};
            if (!read_row(item, &row)) {
                return wf_report(WF_EXIT_FAILED, "%s: item %zu of \"%s\" lacks a name or a time",
                                 path, number, lists[outcome]);
            }
            WF_STEP(wf_rows_add(rows, &row));
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_rows_load(wf_result_rows *rows, const char *path) {
    void *text = NULL;
    size_t size = 0;
    wf_exit status = wf_read_input(path, &text, &size);
    if (status == WF_EXIT_DONE) {
        cJSON *document = cJSON_ParseWithLength(text, size);
        status = document ? read_document(document, path, rows)
                          : wf_report(WF_EXIT_FAILED, "%s is not JSON in UTF-8", path);
        cJSON_Delete(document);
    }
    free(text);
    return status;
}

/* ---- Writing ---- */

static bool add_row(cJSON *list, const wf_row *row) {
    cJSON *object = cJSON_CreateObject();
    bool added = cJSON_AddItemToArray(list, object);
    for (const field *which = fields; added && which < FIELDS_END; which++) {
        if (has(row, which)) {
            added = which->is_text
                        ? cJSON_AddStringToObject(object, which->name, text_of(row, which))
                        : cJSON_AddNumberToObject(object, which->name, number_of(row, which));
        }
    }
    return added;
}

bool wf_write_json(FILE *file, const wf_result_rows *rows) {
    cJSON *document = cJSON_CreateObject();
    bool whole = cJSON_AddNumberToObject(document, "version", FORMAT_VERSION) &&
                 cJSON_AddStringToObject(document, "weft_version", rows->weft_version);
    for (wf_outcome outcome = WF_FINE; whole && outcome <= WF_FAILED; outcome++) {
        whole = cJSON_AddArrayToObject(document, lists[outcome]);
    }
    WF_EACH_ROW (row, rows) {
        whole = whole && add_row(cJSON_GetObjectItem(document, lists[row->outcome]), row);
    }
    char *text = whole ? cJSON_Print(document) : NULL;
    whole = text && fprintf(file, "%s\n", text) > 0;
    cJSON_free(text);
    cJSON_Delete(document);
    return whole;
}

/* A leading apostrophe keeps a spreadsheet from taking a name for a formula. */
static void write_cell(FILE *file, const char *text) {
    fputs(*text && strchr("=+-@", text[strspn(text, " ")]) ? "\"'" : "\"", file);
    for (; *text; text++) {
        fputs(*text == '"' ? "\"\"" : (char[]){*text, '\0'}, file);
    }
    fputc('"', file);
}

bool wf_write_csv(FILE *file, const wf_result_rows *rows) {
    static const char *const outcomes[] = {"measured", "absent", "failed"};
    for (const field *which = fields; which < FIELDS_END; which++) {
        fprintf(file, "%s,", which->name);
    }
    fputs("outcome,weft_version\r\n", file);
    WF_EACH_ROW (row, rows) {
        for (const field *which = fields; which < FIELDS_END; which++) {
            if (has(row, which) && which->is_text) {
                write_cell(file, text_of(row, which));
            } else if (has(row, which)) {
                fprintf(file, "%.12g", number_of(row, which));
            }
            fputc(',', file);
        }
        fprintf(file, "%s,", outcomes[row->outcome]);
        write_cell(file, rows->weft_version);
        fputs("\r\n", file);
    }
    return true;
}
