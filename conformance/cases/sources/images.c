#include "conformance/case.h"

const wf_case wf_c_images_cases[] = {{0}};
