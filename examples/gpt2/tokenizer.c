#include "tokenizer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#define SPACE "\\t-\\r\\x{85}\\p{Z}" /* Unicode's white space */
#define WORD                                                                                       \
    "'(?:[stmd]|re|ve|ll)| ?\\p{L}+| ?\\p{N}+| ?[^" SPACE "\\p{L}\\p{N}]+|[" SPACE "]+(?![^" SPACE \
    "])|[" SPACE "]+"

/* A printable byte stands for itself. The others take the characters from 256 on, in order. */
static unsigned character_of(unsigned byte) {
    return byte <= 32                   ? 256 + byte
           : byte >= 127 && byte <= 160 ? 162 + byte
           : byte == 173                ? 323
                                        : byte;
}

static void insert(struct hsearch_data *table, const char *key, const void *value) {
    ENTRY *entry = NULL;
    if (!hsearch_r((ENTRY){(char *)key, (void *)value}, ENTER, &entry, table)) {
        fail("out of memory");
    }
}

static void *look_up(struct hsearch_data *table, char *key) {
    ENTRY *entry = NULL;
    return hsearch_r((ENTRY){key, NULL}, FIND, &entry, table) ? entry->data : NULL;
}

void tokenizer_load(tokenizer *t, const char *folder, size_t vocabulary_size) {
    size_t size = 0;
    const char *merges = map_file(folder, "merges.txt", &size);
    const cJSON *vocabulary = read_json(folder, "vocab.json");
    *t = (tokenizer){.spellings = allocate(vocabulary_size, sizeof(char *)), vocabulary_size};
    if (!hcreate_r(2 * vocabulary_size, &t->ids) || !hcreate_r(size / 3, &t->ranks)) {
        fail("out of memory");
    }
    for (const cJSON *token = vocabulary->child; token; token = token->next) {
        if (!cJSON_IsNumber(token) || (size_t)token->valueint >= vocabulary_size) {
            fail("vocab.json gives '%s' an id that the model does not have", token->string);
        }
        t->spellings[token->valueint] = token->string;
        insert(&t->ids, token->string, &t->spellings[token->valueint]);
    }
    /* The first line names a version, and so matches no pair. */
    char *lines = memcpy(allocate(size, 1), merges, size);
    lines += strncmp(lines, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (char *line = strtok(lines, "\r\n"); line; line = strtok(NULL, "\r\n")) {
        insert(&t->ranks, line, line);
    }
}

/* `parts` has a space after each part. Returns the space inside the pair that merges first. */
static char *first_merge(tokenizer *t, char *parts) {
    char *best = NULL;
    const char *best_rank = NULL;
    for (char *left = parts, *gap, *end; (gap = strchr(left, ' ')) && (end = strchr(gap + 1, ' '));
         left = gap + 1) {
        *end = '\0';
        const char *rank = look_up(&t->ranks, left);
        *end = ' ';
        if (rank && (!best || rank < best_rank)) {
            best = gap;
            best_rank = rank;
        }
    }
    return best;
}

static uint32_t id_of(tokenizer *t, char *spelling) {
    const char **place = look_up(&t->ids, spelling);
    if (!place) {
        fail("vocab.json has no token '%s'", spelling);
    }
    return (uint32_t)(place - t->spellings);
}

static size_t encode_word(tokenizer *t, const char *word, size_t size, uint32_t *tokens) {
    char *parts = allocate(size, 3);
    char *end = parts;
    for (size_t i = 0; i < size; i++) {
        unsigned c = character_of((unsigned char)word[i]);
        end +=
            c < 128 ? sprintf(end, "%c ", c) : sprintf(end, "%c%c ", 0xc0 | c >> 6, 0x80 | c % 64);
    }
    for (char *gap; (gap = first_merge(t, parts));) {
        memmove(gap, gap + 1, strlen(gap));
    }
    size_t count = 0;
    for (char *part = strtok(parts, " "); part; part = strtok(NULL, " ")) {
        tokens[count++] = id_of(t, part);
    }
    free(parts);
    return count;
}

size_t tokenizer_encode(tokenizer *t, const char *text, uint32_t *tokens) {
    int error = 0;
    size_t offset = 0;
    pcre2_code *pattern =
        pcre2_compile((PCRE2_SPTR)WORD, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &error, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    size_t count = 0;
    while (*text) {
        const char *marker = strstr(text, END_OF_TEXT);
        size_t size = marker ? (size_t)(marker - text) : strlen(text);
        if (size == 0) {
            size = strlen(END_OF_TEXT);
            tokens[count++] = id_of(t, END_OF_TEXT);
        } else if (pcre2_match(pattern, (PCRE2_SPTR)text, size, 0, 0, match, NULL) > 0) {
            size = pcre2_get_ovector_pointer(match)[1];
            count += encode_word(t, text, size, tokens + count);
        } else {
            fail("the prompt is not UTF-8");
        }
        text += size;
    }
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return count;
}

void tokenizer_print(const tokenizer *t, uint32_t token, FILE *stream) {
    const unsigned char *c = (const unsigned char *)t->spellings[token];
    for (; c && *c; c++) {
        unsigned character = *c;
        if (character >= 0xc0 && c[1]) {
            character = character % 32 << 6 | *++c % 64;
        }
        unsigned byte = 0;
        while (byte < 255 && character_of(byte) != character) {
            byte++;
        }
        fputc((int)byte, stream);
    }
}
