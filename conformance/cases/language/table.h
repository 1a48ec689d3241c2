/* Many checks in one kernel. A table is a file under kernels/tables/ with a line for each check:
 *
 *     EXACT(findMSB(a), highest_bit(a));
 *     NEAR(a / p, a / p, 2.5, 0);
 *
 * The kernel includes it and stores the first argument, which is GLSL. A C function includes it
 * too and computes the second, the reference. NEAR adds a bound in ULPs and an absolute one. */
#ifndef WEFT_CONFORMANCE_CASES_LANGUAGE_TABLE_H
#define WEFT_CONFORMANCE_CASES_LANGUAGE_TABLE_H

#include "conformance/case.h"

enum { WF_TABLE_COUNT = 768 }; /* invocations; COUNT in table.glsl */

/* The state of one invocation's reference as it goes through a table's rows. */
typedef struct wf_table_row {
    weft_type type; /* of operands and results */
    size_t index;   /* the invocation */
    size_t count;   /* of invocations */
    const void *operands;
    const void *extra; /* whatever else the references need */
    bool undefined;    /* set by a reference: any result passes the check that it belongs to */
    struct wf_tally *tally;
} wf_table_row;

typedef struct wf_table {
    const char *kernel; /* with its defines */
    weft_type type;
    size_t operand_count;
    /* Stores this invocation's operands, in the order that the table takes them. */
    void (*make_operands)(wf_test *t, weft_type type, size_t index, void *operands);
    void (*rows)(wf_table_row *row);
    bool vectors;  /* the kernel goes through the table a second time, with vectors */
    bool optional; /* a device may refuse the kernel, which is then a skip */
} wf_table;

/* The body of a case whose data is a wf_table. */
void wf_run_table(wf_test *t);
/* The same for a kernel built with FOLDED, which gets a few sets of operands as constants. */
void wf_run_folded_table(wf_test *t);

#define WF_TABLE(name, needs, ...)                                                                 \
    {                                                                                              \
        name, wf_run_table, needs, &(const wf_table) {                                             \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

/* The steps of those, for a case that makes its own dispatch. Operands and results hold a run of
 * `count` values for each operand or check. A failure lists every wrong check, with its first wrong
 * index.
 */
size_t wf_count_rows(const wf_table *table, wf_table_row row);
void wf_check_rows(wf_test *t, const wf_table *table, wf_table_row row, const void *results);

uint64_t wf_operand_bits(const wf_table_row *row, size_t operand);
double wf_operand_real(const wf_table_row *row, size_t operand);
/* `want` is cut to the type's width. */
void wf_check_bits(wf_table_row *row, const char *glsl, uint64_t want);
/* A result below the normal range may also be zero. */
void wf_check_real(wf_table_row *row, const char *glsl, double want, double ulps, double absolute);

#endif
