#include "conformance/case.h"

const wf_case wf_texture_cases[] = {{0}};
