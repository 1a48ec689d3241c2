#include "compiler/frontends/hlsl/hlsl.h"

#include <string.h>

void wf_hlsl_move(wf_hlsl *hlsl, wf_token *place, wf_token_move move) {
    wf_token_move **last = &place[-1].moves_after;
    while (*last) {
        last = &(*last)->next;
    }
    if ((*last = wf_symbol_allocate(&hlsl->symbols, sizeof move))) {
        **last = move;
    }
    for (wf_token *token = move.first; token < move.end; token++) {
        token->moved = true;
    }
}

static void print(wf_bytes *text, const char *part) {
    wf_bytes_append(text, part, part ? strlen(part) : 0);
}

static void print_token(wf_token *token, wf_token_printer *printer, void *context, wf_bytes *text) {
    print(text, token->before);
    if (token->instead) {
        print(text, token->instead);
    } else if (!printer || !printer(context, token)) {
        wf_bytes_append(text, token->text, (size_t)token->length);
    }
    for (int i = 0; i < token->closers; i++) {
        print(text, ")");
    }
    print(text, token->after);
}

static void print_moves(const wf_token *place, wf_bytes *text) {
    for (const wf_token_move *move = place->moves_after; move; move = move->next) {
        print(text, move->before);
        for (wf_token *token = move->first; token < move->end; token++) {
            print(text, " ");
            print_token(token, NULL, NULL, text);
        }
        print(text, move->after);
    }
}

void wf_hlsl_print(wf_token *first, wf_token_printer *printer, void *context, wf_bytes *text) {
    for (wf_token *token = first;; token++) {
        const char *gap = token[-1].text + token[-1].length;
        wf_bytes_append(text, gap, (size_t)(token->text - gap));
        print_moves(token - 1, text);
        if (!token->kind) {
            return;
        }
        if (!token->moved) {
            print_token(token, printer, context, text);
        }
    }
}
