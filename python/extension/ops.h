/* What the functions of the operation library share. Each takes a queue, the output and the input
 * first, and then its options. */
#ifndef WEFT_PYTHON_OPS_H
#define WEFT_PYTHON_OPS_H

#include "python/extension/module.h"

typedef struct wf_py_operands {
    weft_queue *queue;
    weft_tensor out, in;
} wf_py_operands;

#define PARSE_OPERATION(given, format, ...)                                                        \
    WF_PY_PARSE("O&O&O&" format, QUEUE((given).queue), TENSOR((given).out), TENSOR((given).in),    \
                __VA_ARGS__)

#endif
