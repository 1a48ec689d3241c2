#include "conformance/case.h"

const wf_case wf_ops_ordering_cases[] = {{0}};
