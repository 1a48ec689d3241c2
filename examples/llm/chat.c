#include "chat.h"

#include <stdlib.h>
#include <string.h>

typedef struct chat_format {
    const char *sign;            /* what only its templates have */
    const char *closing, *gap;   /* the token after a message, and the text before the next */
    const char *system;          /* null if the instructions are part of the first turn */
    const char *user, *reply;    /* before and after the user's message */
    const char *instructions[2]; /* before and after them, within that turn */
} chat_format;

static const chat_format formats[] = {
    {"<|im_start|>", "<|im_end|>", "\n", "<|im_start|>system\n", "<|im_start|>user\n",
     .reply = "<|im_end|>\n<|im_start|>assistant\n"},
    {"<|start_header_id|>", "<|eot_id|>", "", "<|start_header_id|>system<|end_header_id|>\n\n",
     "<|start_header_id|>user<|end_header_id|>\n\n",
     .reply = "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n"},
    {"<|user|>", "</s>", "\n", "<|system|>\n", "<|user|>\n", .reply = "</s>\n<|assistant|>\n"},
    {"<<SYS>>", "</s>", "<s>", NULL, "[INST] ", " [/INST]", {"<<SYS>>\n", "\n<</SYS>>\n\n"}},
    {"[INST]", "</s>", "", NULL, "[INST] ", " [/INST]", {"", "\n\n"}},
};

chat chat_begin(tokenizer *t, const char *template, const char *system) {
    for (const chat_format *format = formats; format < formats + COUNT_OF(formats); format++) {
        token *closing = tokenizer_find(t, (bytes){format->closing, strlen(format->closing)});
        if (closing && strstr(template, format->sign)) {
            closing->ends = true;
            return (chat){format, t, system, false};
        }
    }
    fail(*template ? "the model's chat template is none of ChatML, Llama 2, Llama 3, Mistral and "
                     "Zephyr: write the turns out in a prompt, without --chat"
                   : "the model has no chat template: it only continues text, without --chat");
}

/* What a person has typed stays text, whatever control tokens it spells. */
static void encode_message(chat *c, const char *before, bytes message, const char *after,
                           token_list *list) {
    size_t size = strlen(before) + message.size + strlen(after);
    char *text = allocate(size, 1);
    char *typed = stpcpy(text, before);
    stpcpy(mempcpy(typed, message.data, message.size), after);
    tokenizer_encode(c->tokenizer, (bytes){text, size}, (bytes){typed, message.size}, !c->has_begun,
                     list);
    c->has_begun = true;
    free(text);
}

void chat_encode_turn(chat *c, bytes message, token_list *list) {
    const chat_format *f = c->format;
    if (c->system && f->system) {
        encode_message(c, f->system, (bytes){c->system, strlen(c->system)}, "", list);
        c->system = NULL;
    }
    char *before =
        c->has_begun ? text_of("%s%s%s", f->closing, f->gap, f->user) : text_of("%s", f->user);
    char *joined = NULL;
    if (c->system) {
        joined = text_of("%s%s%s%.*s", f->instructions[0], c->system, f->instructions[1],
                         (int)message.size, message.data);
        message = (bytes){joined, strlen(joined)};
        c->system = NULL;
    }
    encode_message(c, before, message, f->reply, list);
    free(joined);
    free(before);
}
