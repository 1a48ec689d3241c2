/* Greedy text generation with GPT-2, on the device that WEFT_DEVICE names or the best one.
 *
 *     gpt2 FOLDER PROMPT [TOKENS [LOGITS]]
 *
 * FOLDER has config.json, model.safetensors, vocab.json and merges.txt, as on Hugging Face. The
 * file LOGITS gets the logits of each new token, as f32. */
#include "model.h"
#include "tokenizer.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void append_logits(const model *m, FILE *file) {
    float *logits = allocate(m->vocabulary, sizeof *logits);
    check(weft_read(m->queue, weft_whole(m->logits), logits));
    if (fwrite(logits, sizeof *logits, m->vocabulary, file) != m->vocabulary || fflush(file) != 0) {
        fail("cannot write the logits");
    }
    free(logits);
}

/* Extends `tokens` from `prompt` to at most `end` of them. */
static void generate(const model *m, const tokenizer *t, uint32_t *tokens, size_t prompt,
                     size_t end, FILE *logits) {
    double start = now();
    double prompted = start;
    size_t length = prompt;
    for (size_t taken = 0; length < end; taken = length++) {
        tokens[length] = model_step(m, tokens, taken, length - taken);
        prompted = taken == 0 ? now() : prompted;
        if (logits) {
            append_logits(m, logits);
        }
        const char *spelling = t->spellings[tokens[length]];
        if (spelling && strcmp(spelling, END_OF_TEXT) == 0) {
            end = length + 1;
        } else {
            tokenizer_print(t, tokens[length], stdout);
            fflush(stdout);
        }
    }
    size_t more = length - prompt - 1;
    puts("");
    fprintf(stderr, "%zu tokens of prompt in %.1f ms, then %zu more at %.0f a second\n", prompt,
            (prompted - start) * 1e3, more, (double)more / (now() - prompted));
}

int main(int argc, char **argv) {
    char *rest = "";
    long wanted = argc > 3 ? strtol(argv[3], &rest, 10) : 40;
    if (argc < 3 || argc > 5 || !argv[2][0] || wanted < 1 || *rest) {
        fputs("Usage: gpt2 FOLDER PROMPT [TOKENS [LOGITS]]\n", stderr);
        return 2;
    }
    static model m; /* these live until the program ends */
    static tokenizer t;
    static uint32_t *tokens;
    weft_device *device = NULL;
    check(weft_device_open(NULL, &device));
    model_load(&m, weft_device_queue(device), argv[1]);
    tokenizer_load(&t, argv[1], m.vocabulary);
    tokens = allocate(strlen(argv[2]) + m.context, sizeof *tokens);
    size_t prompt = tokenizer_encode(&t, argv[2], tokens);
    if (prompt + (size_t)wanted > m.context) {
        fail("%zu tokens of prompt and %ld more pass the model's limit of %zu", prompt, wanted,
             m.context);
    }
    FILE *logits = argc > 4 ? fopen(argv[4], "wb") : NULL;
    if (argc > 4 && !logits) {
        fail("cannot write %s", argv[4]);
    }
    fputs(argv[2], stdout);
    generate(&m, &t, tokens, prompt, prompt + (size_t)wanted, logits);
    return (logits && fclose(logits) != 0) || fflush(stdout) != 0;
}
