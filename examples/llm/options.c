#include "options.h"

#include "model.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: llm MODEL [PROMPT] [OPTION...]\n"
    "Continues a text, or chats. MODEL is a GGUF file or a Hugging Face folder. With no PROMPT,\n"
    "the text is standard input, and in a chat each line of it is a turn.\n"
    "\n"
    "  --chat           reply to the text, in the model's chat format\n"
    "  --system TEXT    the instructions for a chat\n"
    "  --tokens N       the most tokens of a reply (512)\n"
    "  --context N      the most tokens in all (what is needed; for several turns, 4096)\n"
    "  --temperature T  draw tokens at random, where 0 takes the likeliest (0)\n"
    "  --top-k K        draw from the K likeliest (40)\n"
    "  --top-p P        and of those, from the fewest that have this share of the chance (0.95)\n"
    "  --seed N         of the draws (0)\n"
    "  --device NAME    a backend, or part of a device's name (WEFT_DEVICE, or the best)\n"
    "  --ids            print the ids of the prompt's tokens and the reply's, in place of text\n"
    "  --logits FILE    write the logits for each token of the reply, as f32\n";

static _Noreturn void refuse(void) {
    fputs("`llm --help` lists the options.\n", stderr);
    exit(2);
}

static double number_of(const char *name, double least, double most, bool whole) {
    char *rest = NULL;
    double value = strtod(optarg, &rest);
    if (rest == optarg || *rest || !(value >= least && value <= most) ||
        (whole && value != floor(value))) {
        fprintf(stderr, "llm: --%s takes a %snumber from %.0f to %.0f, not '%s'\n", name,
                whole ? "whole " : "", least, most, optarg);
        refuse();
    }
    return value;
}

static void set_option(options *o, int letter, const char *name) {
    switch (letter) {
    case 'c':
        o->chat = true;
        break;
    case 'i':
        o->ids = true;
        break;
    case 's':
        o->system = optarg;
        break;
    case 'd':
        o->device = optarg;
        break;
    case 'l':
        o->logits = optarg;
        break;
    case 'n':
        o->tokens = (uint32_t)number_of(name, 0, 1 << 24, true);
        break;
    case 'x':
        o->context = (uint32_t)number_of(name, 1, 1 << 24, true);
        break;
    case 'k':
        o->top_k = (uint32_t)number_of(name, 1, LLM_MAX_CANDIDATES, true);
        break;
    case 'r':
        o->seed = (uint32_t)number_of(name, 0, UINT32_MAX, true);
        break;
    case 't':
        o->temperature = number_of(name, 0, 1000, false);
        break;
    case 'p':
        o->top_p = number_of(name, 0, 1, false);
        break;
    case 'h':
        fputs(usage, stdout);
        exit(0);
    default:
        refuse();
    }
}

options read_options(int argc, char **argv) {
    static const struct option known[] = {
        {"chat", no_argument, NULL, 'c'},
        {"ids", no_argument, NULL, 'i'},
        {"help", no_argument, NULL, 'h'},
        {"system", required_argument, NULL, 's'},
        {"device", required_argument, NULL, 'd'},
        {"logits", required_argument, NULL, 'l'},
        {"tokens", required_argument, NULL, 'n'},
        {"context", required_argument, NULL, 'x'},
        {"top-k", required_argument, NULL, 'k'},
        {"seed", required_argument, NULL, 'r'},
        {"temperature", required_argument, NULL, 't'},
        {"top-p", required_argument, NULL, 'p'},
        {0},
    };
    options o = {.tokens = 512, .top_k = 40, .top_p = 0.95};
    for (int letter, index = 0; (letter = getopt_long(argc, argv, "h", known, &index)) != -1;) {
        set_option(&o, letter, known[index].name);
    }
    if (argc - optind < 1 || argc - optind > 2) {
        fputs(usage, stderr);
        exit(2);
    }
    if (o.system && !o.chat) {
        fputs("llm: --system needs --chat\n", stderr);
        refuse();
    }
    o.model = argv[optind];
    o.prompt = argv[optind + 1];
    return o;
}
