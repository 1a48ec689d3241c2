/* The log: a buffer in which a kernel leaves its debugPrintfEXT messages and, under the option
 * `report_bounds`, its accesses out of range. It starts as zeros. */
#ifndef WEFT_COMPILER_LOG_H
#define WEFT_COMPILER_LOG_H

#include "compiler/compiler.h"

/* The log has two lists of records, each with a count of the words taken and one of the records
 * that did not fit. A record starts with its length. All is in words. */
typedef enum wf_log_list { WF_LOG_FAULTS, WF_LOG_MESSAGES } wf_log_list;

#define WF_LOG_TAKEN(list) (2 * (list))
#define WF_LOG_DROPPED(list) (2 * (list) + 1)
#define WF_LOG_LOOPS_CUT 4U /* a word that is set if the driver ended a loop early */
#define WF_LOG_HEADER 5U
#define WF_LOG_START(list) (WF_LOG_HEADER + (list)*WF_LOG_CAPACITY(WF_LOG_FAULTS))
#define WF_LOG_CAPACITY(list) ((list) == WF_LOG_FAULTS ? 1U << 14 : 1U << 18)

/* A message holds where its OpString is in the module, and then for each value one of these with
 * the components, which take two words each if they are 64 bits wide. */
typedef union wf_log_value {
    struct {
        uint8_t count, width;
        bool real, is_signed;
    };
    uint32_t word;
} wf_log_value;

typedef enum wf_fault_kind {
    WF_FAULT_INDEX,   /* into a buffer */
    WF_FAULT_OFFSET,  /* of a buffer's member, in bytes */
    WF_FAULT_ELEMENT, /* of an array of buffers or images */
    WF_FAULT_TEXEL,
    WF_FAULT_SHARED,
    WF_FAULT_LOCAL,
    WF_FAULT_PUSH,
} wf_fault_kind;

typedef union wf_fault_site {
    struct {
        uint8_t access; /* WEFT_ACCESS_ bits, or 0 if unknown */
        uint8_t kind;   /* a wf_fault_kind */
        uint8_t index_width;
        bool is_signed;
    };
    uint32_t word; /* never 0 */
} wf_fault_site;

/* An invocation's first access out of range, as a record. */
typedef struct wf_fault {
    uint32_t length;
    wf_fault_site site;
    uint32_t line; /* where its OpLine is in the module, or 0 */
    uint32_t slot;
    uint32_t index[3]; /* a texel's coordinates, or the low and the high word */
    uint32_t invocation[3];
} wf_fault;

/* Appends the text of a message. Any words will do, as a stray store may have spoilt them. */
void wf_log_format(const wf_module *module, const uint32_t *record, size_t length, wf_bytes *text);
/* Appends "FILE:LINE: " for wf_fault.line, if the module tells. */
void wf_log_locate(const wf_module *module, uint32_t line, wf_bytes *text);

#endif
