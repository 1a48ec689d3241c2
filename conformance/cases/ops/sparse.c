#include "conformance/case.h"

const wf_case wf_ops_sparse_cases[] = {{0}};
