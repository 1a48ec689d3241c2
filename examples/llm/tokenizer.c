#include "tokenizer.h"

#include "utf8.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The vocabulary ---- */

static size_t slot_count(const tokenizer *t) {
    return 2 * (size_t)t->count + 1;
}

/* The slot that has the spelling, or the empty one where it belongs. */
static uint32_t *slot_of(const tokenizer *t, bytes spelling) {
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < spelling.size; i++) {
        hash = (hash ^ (uint8_t)spelling.data[i]) * 0x100000001b3;
    }
    for (size_t step = 0; step < slot_count(t); step++) {
        uint32_t *slot = &t->slots[(hash + step) % slot_count(t)];
        bytes held = *slot ? t->tokens[*slot - 1].spelling : spelling;
        if (held.size == spelling.size && memcmp(held.data, spelling.data, held.size) == 0) {
            return slot;
        }
    }
    fail("the tokenizer has more tokens than ids");
}

token *tokenizer_find(const tokenizer *t, bytes spelling) {
    uint32_t slot = *slot_of(t, spelling);
    return slot ? &t->tokens[slot - 1] : NULL;
}

static uint32_t id_of(const tokenizer *t, const token *known) {
    return (uint32_t)(known - t->tokens);
}

void tokenizer_init(tokenizer *t, uint32_t count) {
    *t = (tokenizer){allocate(count, sizeof *t->tokens), .count = count};
    t->slots = allocate(slot_count(t), sizeof *t->slots);
}

token *tokenizer_at(const tokenizer *t, double id) {
    if (!(id >= 0 && id < t->count)) {
        fail("the tokenizer has the id %g, but the model has %u tokens", id, t->count);
    }
    return &t->tokens[(uint32_t)id];
}

token *tokenizer_set(tokenizer *t, double id, const char *spelling, token_kind kind) {
    token *made = tokenizer_at(t, id);
    if (!spelling) {
        fail("the tokenizer is damaged: token %g has no text", id);
    }
    *made = (token){{spelling, strlen(spelling)}, .kind = kind};
    *slot_of(t, made->spelling) = id_of(t, made) + 1;
    if (kind != TOKEN_PLAIN && *spelling) {
        t->added = grow(t->added, t->added_count, sizeof *t->added);
        t->added[t->added_count++] = id_of(t, made);
    }
    return made;
}

void tokenizer_set_endings(tokenizer *t, const cJSON *ids) {
    if (cJSON_IsNumber(ids)) {
        tokenizer_at(t, ids->valuedouble)->ends = true;
    }
    const cJSON *id = NULL;
    cJSON_ArrayForEach(id, ids) {
        tokenizer_set_endings(t, id);
    }
}

static uint64_t pair_of(const tokenizer *t, bytes left, bytes right) {
    return (uint64_t)*slot_of(t, left) << 32 | *slot_of(t, right);
}

static int compare_merges(const void *a, const void *b) {
    uint64_t first = ((const merge *)a)->pair;
    uint64_t second = ((const merge *)b)->pair;
    return (first > second) - (first < second);
}

void tokenizer_set_merges(tokenizer *t, const cJSON *list) {
    t->merges = allocate((size_t)cJSON_GetArraySize(list), sizeof *t->merges);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        bool is_line = cJSON_IsString(item);
        const char *left = cJSON_GetStringValue(is_line ? item : item->child);
        const char *right =
            is_line ? strchr(left, ' ') : cJSON_GetStringValue(cJSON_GetArrayItem(item, 1));
        if (!left || !right) {
            fail("the tokenizer is damaged: merge %zu is no pair", t->merge_count);
        }
        bytes first = {left, is_line ? (size_t)(right++ - left) : strlen(left)};
        t->merges[t->merge_count] =
            (merge){pair_of(t, first, (bytes){right, strlen(right)}), t->merge_count};
        t->merge_count++;
    }
    qsort(t->merges, t->merge_count, sizeof *t->merges, compare_merges);
}

void tokenizer_add_split(tokenizer *t, const char *pattern) {
    int error = 0;
    size_t offset = 0;
    pcre2_code *split =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C, &error, &offset, NULL);
    if (!split) {
        fail("the tokenizer's pattern has a fault at byte %zu: %s", offset, pattern);
    }
    t->splits = (pcre2_code **)grow((void *)t->splits, t->split_count, sizeof split);
    t->splits[t->split_count++] = split;
}

/* ---- Merging ---- */

void append_token(token_list *list, uint32_t id) {
    list->ids = grow(list->ids, list->count, sizeof id);
    list->ids[list->count++] = id;
}

/* A run of a word's characters. There is a place for one at each byte. */
typedef struct symbol {
    size_t size; /* 0 where none starts */
    size_t previous;
    double rank; /* of its merge with the next; infinite for none */
} symbol;

/* SentencePiece takes a whole text as one word, so a tournament finds each merge: node i has the
 * sooner of the nodes 2i and 2i + 1, and symbol s is node `size` + s. */
typedef struct merging {
    const tokenizer *tokenizer;
    bytes word;
    symbol *symbols;
    size_t *winners;
} merging;

static double rank_of(const tokenizer *t, bytes left, bytes right) {
    const token *merged = tokenizer_find(t, (bytes){left.data, left.size + right.size});
    if (!merged || merged->kind == TOKEN_CONTROL) {
        return INFINITY;
    }
    if (!t->merges) {
        return -merged->score;
    }
    const merge wanted = {.pair = pair_of(t, left, right)};
    const merge *found = bsearch(&wanted, t->merges, t->merge_count, sizeof wanted, compare_merges);
    return found ? (double)found->rank : INFINITY;
}

static void rerank(merging *m, size_t at) {
    symbol *s = m->symbols;
    size_t next = at + s[at].size;
    s[at].rank = s[at].size == 0 || next == m->word.size
                     ? INFINITY
                     : rank_of(m->tokenizer, (bytes){m->word.data + at, s[at].size},
                               (bytes){m->word.data + next, s[next].size});
    m->winners[m->word.size + at] = at;
    for (size_t node = (m->word.size + at) / 2; node > 0; node /= 2) {
        size_t a = m->winners[2 * node];
        size_t b = m->winners[2 * node + 1];
        m->winners[node] = s[a].rank < s[b].rank || (s[a].rank == s[b].rank && a < b) ? a : b;
    }
}

static void append_symbol(const tokenizer *t, bytes spelling, token_list *list) {
    const token *known = tokenizer_find(t, spelling);
    if (known) {
        append_token(list, id_of(t, known));
    }
    /* A byte-level vocabulary may lack some control characters, which are then left out. */
    for (size_t i = 0; !known && !t->is_byte_level && i < spelling.size; i++) {
        char name[8];
        snprintf(name, sizeof name, "<0x%02X>", (uint8_t)spelling.data[i]);
        const token *byte = tokenizer_find(t, (bytes){name, strlen(name)});
        if (!byte) {
            fail("the tokenizer has no token for '%.*s'", (int)spelling.size, spelling.data);
        }
        append_token(list, id_of(t, byte));
    }
}

static void merge_word(const tokenizer *t, bytes word, token_list *list) {
    symbol *s = allocate(word.size, sizeof *s);
    merging m = {t, word, s, allocate(2 * word.size, sizeof *m.winners)};
    for (size_t at = 0; at < word.size; at += s[at].size) {
        s[at].size = utf8_scan(word.data + at, word.size - at).size;
        s[at + s[at].size].previous = at;
    }
    for (size_t at = 0; at < word.size; at++) {
        rerank(&m, at);
    }
    for (size_t at; s[at = m.winners[1]].rank < INFINITY;) {
        size_t next = at + s[at].size;
        s[at].size += s[next].size;
        s[next].size = 0;
        s[at + s[at].size].previous = at;
        rerank(&m, next);
        rerank(&m, at);
        rerank(&m, s[at].previous);
    }
    for (size_t at = 0; at < word.size; at += s[at].size) {
        append_symbol(t, (bytes){word.data + at, s[at].size}, list);
    }
    free(m.winners);
    free(s);
}

/* ---- Encoding ---- */

/* A printable byte stands for itself. The others take the characters from 256 on, in order. */
static unsigned character_of(unsigned byte) {
    return byte <= 32                   ? 256 + byte
           : byte >= 127 && byte <= 160 ? 162 + byte
           : byte == 173                ? 323
                                        : byte;
}

static void encode_word(const tokenizer *t, bytes word, bool after_space, token_list *list) {
    char *spelling = allocate(word.size + 1, sizeof SPACE_MARK);
    char *end = after_space ? stpcpy(spelling, SPACE_MARK) : spelling;
    for (size_t i = 0; i < word.size; i++) {
        unsigned character = character_of((uint8_t)word.data[i]);
        if (t->is_byte_level && character >= 128) {
            *end++ = (char)(0xc0 | character >> 6);
            *end++ = (char)(0x80 | character % 64);
        } else if (word.data[i] == ' ') {
            end = stpcpy(end, SPACE_MARK);
        } else {
            *end++ = word.data[i];
        }
    }
    bytes spelt = {spelling, (size_t)(end - spelling)};
    const token *whole = t->takes_whole_words ? tokenizer_find(t, spelt) : NULL;
    if (whole && whole->kind != TOKEN_CONTROL) {
        append_token(list, id_of(t, whole));
    } else {
        merge_word(t, spelt, list);
    }
    free(spelling);
}

static void encode_piece(const tokenizer *t, bytes text, size_t split, bool after_space,
                         token_list *list) {
    if (text.size == 0) {
        return;
    }
    if (split == t->split_count) {
        encode_word(t, text, after_space, list);
        return;
    }
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    for (size_t at = 0; at < text.size;) {
        int found = pcre2_match(t->splits[split], (PCRE2_SPTR)text.data, text.size, at,
                                PCRE2_NOTEMPTY | PCRE2_NO_UTF_CHECK, match, NULL);
        if (found < 0 && found != PCRE2_ERROR_NOMATCH) {
            fail("the text cannot be split into words: PCRE2 gives error %d", found);
        }
        size_t start = found < 0 ? text.size : pcre2_get_ovector_pointer(match)[0];
        size_t end = found < 0 ? text.size : pcre2_get_ovector_pointer(match)[1];
        encode_piece(t, (bytes){text.data + at, start - at}, split + 1, after_space && at == 0,
                     list);
        encode_piece(t, (bytes){text.data + start, end - start}, split + 1,
                     after_space && start == 0, list);
        at = end;
    }
    pcre2_match_data_free(match);
}

static bool needs_space(const tokenizer *t, bytes piece, bool is_first) {
    bool lacks = piece.size > 0 && piece.data[0] != ' ' &&
                 (piece.size < 3 || memcmp(piece.data, SPACE_MARK, 3) != 0);
    return t->space_prefix == PREFIX_ALWAYS || (t->space_prefix == PREFIX_IF_MISSING && lacks) ||
           (t->space_prefix == PREFIX_AT_START && lacks && is_first);
}

/* The longest with which `text` starts, or null. */
static const token *added_token_at(const tokenizer *t, bytes text, bytes literal) {
    const token *longest = NULL;
    for (size_t i = 0; i < t->added_count; i++) {
        const token *added = &t->tokens[t->added[i]];
        size_t size = added->spelling.size;
        if (added->spelling.data[0] != text.data[0] || size == 0 || size > text.size ||
            memcmp(added->spelling.data, text.data, size) != 0) {
            continue;
        }
        bool is_typed = literal.size > 0 && text.data < literal.data + literal.size &&
                        text.data + size > literal.data;
        if (!(is_typed && added->kind == TOKEN_CONTROL) &&
            (!longest || size > longest->spelling.size)) {
            longest = added;
        }
    }
    return longest;
}

void tokenizer_encode(const tokenizer *t, bytes text, bytes literal, bool starts,
                      token_list *list) {
    if (starts && t->opening) {
        append_token(list, id_of(t, t->opening));
    }
    size_t start = 0;
    for (size_t at = 0; at <= text.size;) {
        bytes rest = {text.data + at, text.size - at};
        const token *added = rest.size ? added_token_at(t, rest, literal) : NULL;
        if (added || rest.size == 0) {
            bytes piece = {text.data + start, at - start};
            encode_piece(t, piece, 0, needs_space(t, piece, starts && start == 0), list);
            start = at += added ? added->spelling.size : 1;
        } else {
            utf8_character character = utf8_scan(rest.data, rest.size);
            if (!character.is_whole) {
                fail("the text is not UTF-8: it has the byte 0x%02X", (uint8_t)rest.data[0]);
            }
            at += character.size;
        }
        if (added) {
            append_token(list, id_of(t, added));
        }
    }
}

/* ---- Decoding ---- */

static char byte_of(unsigned character) {
    unsigned byte = 0;
    while (byte < 255 && character_of(byte) != character) {
        byte++;
    }
    return (char)byte;
}

static bool names_a_byte(const char *spelling) {
    return strncmp(spelling, "<0x", 3) == 0 && isxdigit((uint8_t)spelling[3]) &&
           isxdigit((uint8_t)spelling[4]) && strcmp(spelling + 5, ">") == 0;
}

char *tokenizer_decode(const tokenizer *t, uint32_t id, size_t *size) {
    const token *known = tokenizer_at(t, id);
    const char *next =
        known->kind == TOKEN_CONTROL || !known->spelling.data ? "" : known->spelling.data;
    char *text = allocate(strlen(next), 1);
    *size = 0;
    if (!t->is_byte_level && names_a_byte(next)) {
        text[(*size)++] = (char)strtol(next + 3, NULL, 16);
        return text;
    }
    while (*next) {
        if (t->is_byte_level && known->kind == TOKEN_PLAIN && (uint8_t)next[0] >= 0xc0 && next[1]) {
            text[(*size)++] = byte_of((uint8_t)next[0] % 32U << 6 | (uint8_t)next[1] % 64U);
            next += 2;
        } else if (!t->is_byte_level && strncmp(next, SPACE_MARK, 3) == 0) {
            text[(*size)++] = ' ';
            next += 3;
        } else {
            text[(*size)++] = *next++;
        }
    }
    return text;
}
