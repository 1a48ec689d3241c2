/* Continues a text, or chats, with a model of the Llama family. options.c has the usage. */
#include "chat.h"
#include "checkpoint.h"
#include "options.h"
#include "utf8.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CHAT_CONTEXT 4096

typedef struct session {
    options options;
    checkpoint checkpoint;
    chat chat;
    llm_model model;
    token_list unread; /* by the model */
    uint32_t turns;    /* so far */
    float *draws;      /* a random number for each position */
    FILE *logits;
} session;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* ---- Input ---- */

/* All of standard input, or its next line that is not empty. Its data is null at the end. */
static bytes read_input(bool one_line, bool is_first) {
    static char *text;
    static size_t capacity;
    for (;; is_first = false) {
        if (one_line && isatty(STDIN_FILENO)) {
            fputs("> ", stderr);
        }
        ssize_t size = getdelim(&text, &capacity, one_line ? '\n' : '\0', stdin);
        if (size <= 0) {
            return (bytes){0};
        }
        if (memchr(text, '\0', (size_t)size)) {
            fail("the text is not UTF-8: it has a zero byte, as UTF-16 does");
        }
        size_t mark = is_first && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        size -= one_line && text[size - 1] == '\n';
        size -= one_line && size > 0 && text[size - 1] == '\r';
        if ((size_t)size > mark) {
            return (bytes){text + mark, (size_t)size - mark};
        }
    }
}

/* Adds the next prompt to the unread tokens, and returns whether there was one. */
static bool read_prompt(session *s) {
    const options *o = &s->options;
    if (s->turns > 0 && (o->prompt || !o->chat)) {
        return false;
    }
    bytes text =
        o->prompt ? (bytes){o->prompt, strlen(o->prompt)} : read_input(o->chat, s->turns == 0);
    if (o->chat && !text.data) {
        return false;
    }
    uint32_t first = s->unread.count;
    if (o->chat) {
        chat_encode_turn(&s->chat, text, &s->unread);
    } else {
        text.data = text.data ? text.data : "";
        tokenizer_encode(&s->checkpoint.tokenizer, text, (bytes){0}, true, &s->unread);
    }
    for (uint32_t i = first; o->ids && i < s->unread.count; i++) {
        printf(i > first ? " %u" : "%u", s->unread.ids[i]);
    }
    fputs(o->ids ? "\n" : "", stdout);
    return true;
}

/* ---- Starting ---- */

static void read_checkpoint(session *s) {
    struct stat status;
    if (stat(s->options.model, &status) == 0 && S_ISDIR(status.st_mode)) {
        read_huggingface(&s->checkpoint, s->options.model);
    } else {
        read_gguf(&s->checkpoint, s->options.model);
    }
    if (s->options.chat) {
        s->chat =
            chat_begin(&s->checkpoint.tokenizer, s->checkpoint.chat_template, s->options.system);
    }
}

/* The cache takes memory for each position, so it gets no more than it needs. */
static void fit_shape(session *s) {
    const options *o = &s->options;
    llm_shape *shape = &s->checkpoint.shape;
    if (o->context > shape->context) {
        fail("--context %u passes the model's limit of %u", o->context, shape->context);
    }
    uint32_t needed = o->chat && !o->prompt ? CHAT_CONTEXT : s->unread.count + o->tokens;
    shape->context = o->context ? o->context : least(needed, shape->context);
    shape->candidates = o->temperature > 0 ? least(o->top_k, shape->vocabulary) : 1;
}

/* They are the same on every backend. */
static void make_draws(session *s, weft_queue *queue) {
    weft_tensor draws;
    uint32_t count = s->model.shape.context + 1;
    check(weft_tensor_create(queue, WEFT_TYPE_F32, WEFT_SHAPE(count), NULL, &draws));
    check(weft_tensor_random(queue, draws,
                             &(weft_random_options){WEFT_RANDOM_UNIFORM, .seed = s->options.seed}));
    s->draws = allocate(count, sizeof *s->draws);
    check(weft_read(queue, weft_tensor_view(draws), s->draws));
    weft_buffer_release(draws.buffer);
}

static void start_model(session *s) {
    if (s->options.logits && !(s->logits = fopen(s->options.logits, "wb"))) {
        fail("cannot write %s: %s", s->options.logits, strerror(errno));
    }
    double start = now();
    weft_device *device = NULL;
    check(weft_device_open(s->options.device, &device));
    double opened = now();
    weft_queue *queue = weft_device_queue(device);
    load_model(&s->model, queue, &s->checkpoint);
    if (s->model.shape.candidates > 1) {
        make_draws(s, queue);
    }
    check(weft_wait(queue));
    const weft_device_info *info = weft_device_get_info(device);
    fprintf(stderr, "%s on %s: opened in %.2f s, and the weights loaded in %.2f s\n", info->name,
            info->backend, opened - start, now() - opened);
}

/* ---- Generating ---- */

static uint32_t choose(session *s) {
    uint32_t ids[LLM_MAX_CANDIDATES];
    float logits[LLM_MAX_CANDIDATES];
    check(llm_model_candidates(&s->model, ids, logits));
    if (!s->draws) {
        return ids[0];
    }
    double sums[LLM_MAX_CANDIDATES]; /* of the chances up to each candidate */
    double total = 0;
    for (uint32_t i = 0; i < s->model.shape.candidates; i++) {
        sums[i] = total += exp(((double)logits[i] - logits[0]) / s->options.temperature);
    }
    uint32_t last = 0;
    while (last + 1 < s->model.shape.candidates && sums[last] < s->options.top_p * total) {
        last++;
    }
    uint32_t drawn = 0;
    while (drawn < last && sums[drawn] <= s->draws[s->model.position] * sums[last]) {
        drawn++;
    }
    return ids[drawn];
}

static void write_logits(const session *s) {
    weft_view view = weft_tensor_view(s->model.logits);
    void *logits = allocate(view.size, 1);
    check(weft_read(s->model.queue, view, logits));
    if (fwrite(logits, view.size, 1, s->logits) != 1 || fflush(s->logits) != 0) {
        fail("cannot write %s: %s", s->options.logits, strerror(errno));
    }
    free(logits);
}

static void print_token(const session *s, utf8_printer *printer, uint32_t id, bool is_first) {
    const tokenizer *t = &s->checkpoint.tokenizer;
    if (s->options.ids) {
        printf(is_first ? "%u" : " %u", id);
    } else if (!tokenizer_at(t, id)->ends) {
        size_t size = 0;
        char *text = tokenizer_decode(t, id, &size);
        bool is_prefix = is_first && s->options.chat && !t->is_byte_level && text[0] == ' ';
        utf8_print(printer, text + is_prefix, size - is_prefix);
        free(text);
    }
    if (fflush(stdout) != 0) {
        fail("cannot write the text: %s", strerror(errno));
    }
}

/* Prints the reply to the unread tokens. If it is cut off, its last token is left unread. */
static void reply(session *s) {
    llm_model *m = &s->model;
    uint32_t prompt_count = s->unread.count;
    double start = now();
    check(llm_model_prepare(m, prompt_count));
    double prepared = now();
    check(llm_model_take(m, s->unread.ids, prompt_count));
    s->unread.count = 0;

    utf8_printer printer = {0};
    uint32_t count = 0;
    double first = 0;
    for (bool goes_on = true; goes_on;) {
        uint32_t id = choose(s);
        first = count++ == 0 ? now() : first;
        if (s->logits) {
            write_logits(s);
        }
        bool ends = tokenizer_at(&s->checkpoint.tokenizer, id)->ends;
        goes_on = !ends && count < s->options.tokens && m->position < m->shape.context;
        if (goes_on) { /* the device works while the token is printed */
            check(llm_model_take(m, &id, 1));
        } else if (!ends) {
            append_token(&s->unread, id);
        }
        print_token(s, &printer, id, count == 1);
    }
    utf8_print(&printer, "\n", 1);
    fflush(stdout);
    fprintf(stderr, "First token after %.3f s: %.3f s for kernels, %.3f s for %u tokens of prompt",
            first - start, prepared - start, first - prepared, prompt_count);
    if (count > 1) {
        fprintf(stderr, "; then %u more at %.1f a second", count - 1,
                (count - 1) / (now() - first));
    }
    fputs(s->unread.count && count < s->options.tokens ? "; the context is full\n" : "\n", stderr);
}

int main(int argc, char **argv) {
    static session s; /* it lives until the program ends */
    s.options = read_options(argc, argv);
    read_checkpoint(&s);
    for (; read_prompt(&s); s.turns++) {
        if (s.options.tokens == 0) {
            continue;
        }
        if (s.unread.count == 0) {
            fail("the prompt is empty");
        }
        if (s.turns == 0) {
            fit_shape(&s);
        }
        uint32_t context = s.checkpoint.shape.context;
        if (s.unread.count > context - s.model.position) {
            fail("the text has %u tokens, and the context holds %u",
                 s.model.position + s.unread.count, context);
        }
        if (s.turns == 0) {
            start_model(&s);
        }
        reply(&s);
    }
    return fflush(stdout) != 0;
}
