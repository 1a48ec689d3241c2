/* WEFT_DEBUG=passes prints the IR after each pass, and WEFT_DEBUG=validate checks it there. */
#include "compiler/ir/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool asks_for(const char *word) {
    const char *list = getenv("WEFT_DEBUG");
    return list && strstr(list, word);
}

bool wf_prints_passes(void) {
    return asks_for("passes");
}

static void after_pass(wf_ir *ir, const char *pass, bool changed, void *context) {
    (void)context;
    /* Code is generated from a second reading of the module, so only that one is shown. */
    if (wf_prints_passes() && ir->target) {
        wf_bytes text = {0};
        wf_bytes_printf(&text, changed ? "; after %s\n" : "; %s changed nothing\n", pass);
        if (changed) {
            wf_print_ir(ir, NULL, &text);
        }
        (void)fputs(text.failed ? "; out of memory\n" : text.data, stderr);
        wf_bytes_free(&text);
    }
    if (changed && asks_for("validate")) {
        wf_validate_ir(ir, pass);
    }
}

wf_pass_observer wf_debug_observer(void) {
    return (wf_pass_observer){.after_pass =
                                  wf_prints_passes() || asks_for("validate") ? after_pass : NULL};
}
