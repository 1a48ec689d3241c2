#include "conformance/case.h"

const wf_case wf_ops_indexing_cases[] = {{0}};
