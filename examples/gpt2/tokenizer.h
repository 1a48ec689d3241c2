/* GPT-2's byte-pair encoding, from vocab.json and merges.txt. */
#ifndef GPT2_TOKENIZER_H
#define GPT2_TOKENIZER_H

#include "common.h"

#include <search.h>
#include <stdio.h>

/* Tokens are spelt as in those files, with a printable character for each byte. */
typedef struct tokenizer {
    struct hsearch_data ids;   /* of the spellings: a place in `spellings` */
    struct hsearch_data ranks; /* of "left right" pairs: the earlier the address, the sooner */
    const char **spellings;
    size_t count;
} tokenizer;

#define END_OF_TEXT "<|endoftext|>"

void tokenizer_load(tokenizer *t, const char *folder, size_t vocabulary_size);
/* `tokens` has room for one for each byte of `text`. Returns their number. */
size_t tokenizer_encode(tokenizer *t, const char *text, uint32_t *tokens);
void tokenizer_print(const tokenizer *t, uint32_t token, FILE *stream);

#endif
