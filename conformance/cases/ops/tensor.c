#include "conformance/case.h"

const wf_case wf_ops_tensor_cases[] = {{0}};
