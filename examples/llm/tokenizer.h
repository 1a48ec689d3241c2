/* Byte-pair encoding, in its two usual kinds. The byte-level kind spells each byte as a printable
 * character. SentencePiece's spells text as it is, with a mark for a space, and has tokens such as
 * <0x0A> for the bytes of the characters that it lacks. */
#ifndef LLM_TOKENIZER_H
#define LLM_TOKENIZER_H

#include "common.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define SPACE_MARK "\xe2\x96\x81"
#define GPT2_WORDS                                                                                 \
    "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"

typedef enum token_kind {
    TOKEN_PLAIN,
    TOKEN_ADDED,   /* found in the text as it is spelt, before all else */
    TOKEN_CONTROL, /* the same, but it prints nothing, and a chat's user cannot type it */
} token_kind;

typedef struct token {
    bytes spelling; /* empty for an id that is not used */
    token_kind kind;
    double score; /* where there is no list of merges, the highest is merged first */
    bool ends;    /* the model has finished */
} token;

/* Which pieces of text between added tokens get a space in front. */
typedef enum space_prefix {
    PREFIX_NEVER,
    PREFIX_ALWAYS,
    PREFIX_IF_MISSING,
    PREFIX_AT_START, /* the first, if it has none */
} space_prefix;

typedef struct merge {
    uint64_t pair; /* of ids */
    size_t rank;
} merge;

typedef struct tokenizer {
    token *tokens;
    uint32_t count;
    uint32_t *slots; /* a hash table of the spellings, which holds ids plus 1 */
    uint32_t *added; /* the ids that are not plain */
    size_t added_count;
    merge *merges; /* in the order of their pairs */
    size_t merge_count;
    pcre2_code **splits; /* each cuts the pieces of the one before around its matches */
    size_t split_count;
    bool is_byte_level;
    bool takes_whole_words; /* a word that is a token needs no merges */
    space_prefix space_prefix;
    const token *opening; /* of every text, or null */
} tokenizer;

typedef struct token_list {
    uint32_t *ids;
    uint32_t count;
} token_list;

/* ---- Building one. Ids come from files, and are checked. ---- */

void tokenizer_init(tokenizer *t, uint32_t count);
token *tokenizer_at(const tokenizer *t, double id);
/* `spelling` is not copied. */
token *tokenizer_set(tokenizer *t, double id, const char *spelling, token_kind kind);
/* Takes "left right" or ["left", "right"] for each merge, the soonest first. */
void tokenizer_set_merges(tokenizer *t, const cJSON *list);
/* Takes one id, an array of them or null. */
void tokenizer_set_endings(tokenizer *t, const cJSON *ids);
void tokenizer_add_split(tokenizer *t, const char *pattern);

/* ---- Using one ---- */

/* Null if there is no such token. */
token *tokenizer_find(const tokenizer *t, bytes spelling);
/* Appends the tokens of `text`, and first the opening one if it `starts` the model's input. Control
 * tokens are not looked for in `literal`, which is a part of the text or empty. */
void tokenizer_encode(const tokenizer *t, bytes text, bytes literal, bool starts, token_list *list);
/* Gives the bytes of a token, which need not be whole characters. Free them afterwards. */
char *tokenizer_decode(const tokenizer *t, uint32_t id, size_t *size);

void append_token(token_list *list, uint32_t id);

#endif
