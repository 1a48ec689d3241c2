#include_next <limits.h>

/* Paths may be longer than MAX_PATH, and UTF-8 takes up to three bytes for each of its units. */
#undef PATH_MAX
#define PATH_MAX 4096
