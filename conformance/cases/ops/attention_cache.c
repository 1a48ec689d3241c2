#include "conformance/case.h"

const wf_case wf_ops_attention_cache_cases[] = {{0}};
