/* The words around the turns of a conversation, as a model was trained on them. */
#ifndef LLM_CHAT_H
#define LLM_CHAT_H

#include "tokenizer.h"

typedef struct chat {
    const struct chat_format *format;
    const tokenizer *tokenizer;
    const char *system; /* the instructions before the first turn, or null */
    bool has_begun;
} chat;

/* Recognises the format in a model's Jinja template, and makes the token that closes a turn an
 * ending one. */
chat chat_begin(tokenizer *t, const char *template, const char *system);
/* Appends all from the end of the last reply up to the start of the next. */
void chat_encode_turn(chat *c, bytes message, token_list *list);

#endif
