/* The calls for backends from outside. A registration cannot be undone, so none here succeeds. */
#include "conformance/case.h"

#include <stdlib.h>
#include <string.h>
#include <weft/backend.h>

static void refused_tables(wf_test *t) {
    const uint32_t version = WEFT_BACKEND_VERSION;
    const wf_backend empty = {.name = "empty"};
    const wf_backend misnamed = {.name = "a:b"};
    const wf_backend twin = {.name = t->info->backend};
    WF_REFUSED(t, weft_backend_register(&empty, version + 1), WEFT_ERROR_UNSUPPORTED, "version");
    WF_REFUSED(t, weft_backend_register(&empty, version), WEFT_ERROR_INVALID, "lacks enumerate");
    WF_REFUSED(t, weft_backend_register(&misnamed, version), WEFT_ERROR_INVALID, "a:b");
    WF_REFUSED(t, weft_backend_register(&twin, version), WEFT_ERROR_INVALID, "already");
}

static void helpers(wf_test *t) {
    WF_REFUSED(t, weft_backend_fail(WEFT_ERROR_DRIVER, "fuse %d", 7), WEFT_ERROR_DRIVER, "fuse 7");
    wf_bytes bytes = {0};
    WF_OK(t, weft_backend_append(&bytes, "warp", 2));
    WF_OK(t, weft_backend_append(&bytes, "ft", 2));
    wf_defer(t, free, bytes.data);
    WF_EXPECT(t, bytes.size == 4 && strcmp(bytes.data, "waft") == 0);
}

const wf_case wf_backend_cases[] = {WF_CASE(refused_tables), WF_CASE(helpers), {0}};
