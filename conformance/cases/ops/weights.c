#include "conformance/case.h"

const wf_case wf_ops_weights_cases[] = {{0}};
