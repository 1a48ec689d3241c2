#include "conformance/case.h"

const wf_case wf_shared_memory_cases[] = {{0}};
