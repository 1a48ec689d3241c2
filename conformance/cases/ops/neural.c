#include "conformance/case.h"

const wf_case wf_ops_neural_cases[] = {{0}};
