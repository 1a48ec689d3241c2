#ifndef WEFT_WINDOWS_SYS_PARAM_H
#define WEFT_WINDOWS_SYS_PARAM_H

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
