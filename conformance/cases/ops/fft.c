#include "conformance/case.h"

const wf_case wf_ops_fft_cases[] = {{0}};
