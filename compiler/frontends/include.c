#include "compiler/frontends/include.h"

#include "base/path.h"
#include "base/platform.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct wf_included {
    shaderc_include_result result;
    struct wf_included *next;
    wf_bytes path;
    wf_source source;
} included;

/* Sets `path` to `name` within the first `length` bytes of `folder`. */
static weft_status join(wf_bytes *path, const char *folder, size_t length, const char *name) {
    wf_bytes_truncate(path, 0);
    if (name[0] != '/' && !wf_is_absolute(name) && length) {
        wf_bytes_printf(path, "%.*s%s", (int)length, folder,
                        strchr(WF_PATH_SEPARATORS, folder[length - 1]) ? "" : "/");
    }
    size_t start = path->size;
    wf_bytes_printf(path, "%s", name);
    WF_TRY(wf_bytes_status(path));
    for (char *slash = path->data + start; (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    return WEFT_OK;
}

/* Folds "./" and "folder/../" away. That is right only in memory, where there are no links. */
static void fold_dots(wf_bytes *path) {
    char *to = path->data;
    size_t depth = 0;
    for (const char *from = path->data; *from;) {
        size_t length = strcspn(from, "/");
        length += from[length] == '/';
        bool up = strncmp(from, "../", 3) == 0;
        if (up && depth) {
            do {
                to--;
            } while (to > path->data && to[-1] != '/');
            depth--;
        } else if (strncmp(from, "./", 2) != 0) {
            to = (char *)memmove(to, from, length) + length;
            depth += !up;
        }
        from += length;
    }
    wf_bytes_truncate(path, (size_t)(to - path->data));
}

static const weft_source *find_header(const weft_kernel_options *options, wf_bytes *path) {
    for (int attempt = 0; attempt < 2; attempt++, fold_dots(path)) {
        for (size_t i = 0; i < options->header_count; i++) {
            const weft_source *header = &options->headers[i];
            if (header->path && strcmp(header->path, path->data) == 0) {
                return header;
            }
        }
    }
    return NULL;
}

/* `contents` is null for a file that could not be read. */
static void note(wf_includer *includer, const char *path, const wf_bytes *contents) {
    wf_digest digest = contents ? wf_digest_of(contents->data, contents->size) : (wf_digest){0};
    wf_bytes_append(includer->consulted, path, strlen(path) + 1);
    wf_bytes_append(includer->consulted, &digest, sizeof digest);
}

static weft_status load(wf_includer *includer, weft_source found, included *file) {
    wf_bytes contents = {0};
    weft_status status = WEFT_OK;
    if (!found.code) {
        status = wf_read_file(found.path, WF_MAX_SOURCE_SIZE, &contents);
        note(includer, found.path, status == WEFT_OK ? &contents : NULL);
        found.code = contents.data;
        found.size = contents.size;
    }
    found.language = WEFT_LANGUAGE_GLSL; /* any text */
    status = status == WEFT_OK ? wf_source_load(&found, &file->source) : status;
    wf_bytes_free(&contents);
    return status;
}

static weft_status find(wf_includer *includer, const char *name, const char *requester,
                        included *file) {
    const weft_kernel_options *options = includer->options;
    const size_t own_folder = (size_t)(wf_file_name(requester) - requester);
    wf_bytes *path = &file->path;
    for (int i = 0; i < 2; i++) {
        WF_TRY(join(path, requester, i == 0 ? own_folder : 0, name));
        const weft_source *header = find_header(options, path);
        if (header) {
            return load(includer, *header, file);
        }
    }
    for (size_t i = 0; i < wf_built_in_headers_count; i++) {
        if (strcmp(wf_built_in_headers[i].path, name) == 0) {
            return load(includer, wf_built_in_headers[i], file);
        }
    }
    for (size_t i = 0; i <= options->include_dir_count; i++) {
        const char *folder = i == 0 ? requester : options->include_dirs[i - 1];
        WF_TRY(join(path, folder, i == 0 ? own_folder : strlen(folder), name));
        wf_file_facts facts;
        if (wf_examine_file(path->data, &facts) && !facts.is_folder) {
            return load(includer, (weft_source){.path = path->data}, file);
        }
        note(includer, path->data, NULL);
    }
    return wf_fail(WEFT_ERROR_COMPILE, "cannot find %s beside %s or in an include folder", name,
                   requester);
}

/* Moves past blanks and `word`, if that comes next. */
static bool take(const char **text, const char *word) {
    *text += strspn(*text, " \t");
    size_t length = strlen(word);
    bool found = strncmp(*text, word, length) == 0;
    *text += found ? length : 0;
    return found;
}

static bool has_pragma_once(const char *text) {
    for (; text; text = strchr(text, '\n')) {
        text += *text == '\n';
        if (take(&text, "#") && take(&text, "pragma") && take(&text, "once")) {
            return true;
        }
    }
    return false;
}

/* Whether #pragma once keeps the file out. Files are compared by contents, as a file has many
 * paths. */
static bool is_repeated(const included *file) {
    const char *text = file->source.code.data;
    if (has_pragma_once(text)) {
        for (const included *other = file->next; other; other = other->next) {
            if (strcmp(other->source.code.data, text) == 0) {
                return true;
            }
        }
    }
    return false;
}

static weft_status add_file(wf_includer *includer, const char *name, const char *requester,
                            size_t depth) {
    if (depth > MAX_DEPTH) {
        return wf_fail(WEFT_ERROR_COMPILE, "includes nest over %d deep; does %s include itself?",
                       MAX_DEPTH, name);
    }
    included *file = calloc(1, sizeof *file);
    if (!file) {
        return wf_out_of_memory();
    }
    file->next = includer->files;
    includer->files = file;
    WF_TRY(find(includer, name, requester, file));
    includer->total_size += sizeof *file + file->source.code.size;
    if (includer->total_size > WF_MAX_SOURCE_SIZE) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the included files are over the limit of %zu bytes",
                       WF_MAX_SOURCE_SIZE);
    }
    file->result = (shaderc_include_result){
        .source_name = file->source.name,
        .source_name_length = strlen(file->source.name),
        .content = file->source.code.data,
        .content_length = is_repeated(file) ? 0 : file->source.code.size,
    };
    return wf_bytes_status(includer->consulted);
}

shaderc_include_result *wf_include(void *state, const char *requested, int type,
                                   const char *requester, size_t depth) {
    (void)type; /* "name" and <name> are looked for alike */
    wf_includer *includer = state;
    if (includer->status == WEFT_OK) {
        includer->status = add_file(includer, requested, requester, depth);
    }
    if (includer->status == WEFT_OK) {
        return &includer->files->result;
    }
    includer->failure = (shaderc_include_result){
        .source_name = "",
        .content = weft_last_error(),
        .content_length = strlen(weft_last_error()),
    };
    return &includer->failure;
}

static weft_status find_path(wf_includer *includer, const char *path, const char *main_path,
                             included *file) {
    const char *slash = strrchr(main_path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - main_path) : 0;
    for (int i = 0; i < 2; i++) {
        size_t skipped = i && strncmp(path, main_path, folder) == 0 ? folder : 0;
        WF_TRY(join(&file->path, "", 0, path + skipped));
        const weft_source *header = find_header(includer->options, &file->path);
        if (header) {
            return load(includer, *header, file);
        }
    }
    WF_TRY(join(&file->path, "", 0, path));
    return load(includer, (weft_source){.path = file->path.data}, file);
}

const wf_source *wf_include_path(wf_includer *includer, const char *path, const char *main_path) {
    included *file = calloc(1, sizeof *file);
    if (!file) {
        includer->status = wf_out_of_memory();
        return NULL;
    }
    file->next = includer->files;
    includer->files = file;
    weft_status status = find_path(includer, path, main_path, file);
    includer->status = status == WEFT_OK || status == WEFT_ERROR_IO ? includer->status : status;
    return status == WEFT_OK ? &file->source : NULL;
}

void wf_includer_free(wf_includer *includer) {
    while (includer->files) {
        included *file = includer->files;
        includer->files = file->next;
        wf_bytes_free(&file->path);
        wf_bytes_free(&file->source.code);
        free(file);
    }
}
