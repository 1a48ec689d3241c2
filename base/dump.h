/* WEFT_DUMP: copies of generated code, for people to read. */
#ifndef WEFT_BASE_DUMP_H
#define WEFT_BASE_DUMP_H

#include "base/bytes.h"

bool wf_dumps(void);
/* Does nothing unless wf_dumps(). The file is named after the kernel, and after a digest of the
 * code so that variants keep apart. */
weft_status wf_dump(const char *label, const char *ending, const wf_bytes *code);

#endif
