/* The command line. */
#ifndef LLM_OPTIONS_H
#define LLM_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct options {
    const char *model;
    const char *prompt, *system, *device, *logits; /* each null if it was not given */
    bool chat, ids;
    uint32_t tokens, context, top_k, seed;
    double temperature, top_p;
} options;

/* Ends the program, with status 2, if the command line is wrong. */
options read_options(int argc, char **argv);

#endif
