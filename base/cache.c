/* An entry is a file that is named after its key, and ends with a checksum of the key and the
 * contents. Entries are spread over 16 folders, each with a sixteenth of the size limit, so that
 * eviction lists only one folder. A file appears by renaming and is never changed, so processes
 * need no locks. */
#include "base/cache.h"

#include "base/platform.h"
#include "base/util.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LIMIT_MIB = 512, FOLDERS = 16, NAME_LENGTH = 32, DISK_BLOCK_SIZE = 4096 };

typedef struct cached_file {
    uint64_t used;
    uint64_t size;
    char name[NAME_LENGTH + sizeof ".XXXXXX"];
} cached_file;

static uint64_t folder_limit(void) {
    const char *text = getenv("WEFT_CACHE_MIB");
    char *end = NULL;
    uint64_t mebibytes = text ? strtoull(text, &end, 10) : 0;
    bool given = text && end != text && !*end;
    return (wf_min(given ? mebibytes : DEFAULT_LIMIT_MIB, UINT32_MAX) << 20) / FOLDERS;
}

bool wf_cache_enabled(void) {
    return folder_limit() > 0;
}

wf_digest wf_cache_key(const char *kind) {
    weft_value build = wf_build_identity();
    wf_digest key = wf_digest_of(build.data, build.size);
    wf_digest_add_text(&key, kind);
    return key;
}

static bool find_folder(wf_digest key, wf_bytes *path) {
    if (!wf_user_folder("WEFT_CACHE_DIR", "XDG_CACHE_HOME", ".cache", "weft", path)) {
        return false;
    }
    wf_bytes_printf(path, "/kernels-%" PRIx64, key.low % FOLDERS);
    return !path->failed && wf_cache_enabled();
}

/* Entries are code that will run, so nobody else may be able to plant one. */
static bool is_private(const char *folder) {
    wf_file_facts facts;
    return wf_examine_file(folder, &facts) && facts.is_private;
}

static bool append_name(wf_digest key, wf_bytes *path) {
    wf_bytes_printf(path, "/%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return !path->failed;
}

static wf_digest checksum(wf_digest key, const void *data, size_t size) {
    wf_digest_add(&key, data, size);
    return key;
}

bool wf_cache_load(wf_digest key, wf_bytes *entry) {
    wf_bytes path = {0};
    wf_digest stored;
    bool sound = find_folder(key, &path) && is_private(path.data) && append_name(key, &path) &&
                 wf_read_file(path.data, folder_limit(), entry) == WEFT_OK &&
                 entry->size >= sizeof stored;
    if (sound) {
        size_t size = entry->size - sizeof stored;
        memcpy(&stored, entry->data + size, sizeof stored);
        wf_bytes_truncate(entry, size);
        sound = wf_digest_equal(stored, checksum(key, entry->data, size));
    }
    if (sound) {
        wf_touch_file(path.data); /* Eviction removes the least recently used entries first. */
    } else {
        wf_bytes_free(entry);
    }
    wf_bytes_free(&path);
    return sound;
}

static int oldest_first(const void *first, const void *second) {
    uint64_t a = ((const cached_file *)first)->used;
    uint64_t b = ((const cached_file *)second)->used;
    return (a > b) - (a < b);
}

/* Returns the path of `name` in the folder that the first `length` bytes of `path` hold. The result
 * is valid until the next call. */
static const char *path_within(wf_bytes *path, size_t length, const char *name) {
    wf_bytes_truncate(path, length);
    wf_bytes_printf(path, "/%s", name);
    return path->failed ? "" : path->data;
}

/* Lists the entries, and the temporary files that a killed process left, but no other files. */
static uint64_t list_entries(wf_bytes *path, wf_bytes *files) {
    size_t folder_length = path->size;
    DIR *folder = opendir(path->data);
    if (!folder) {
        return 0;
    }
    uint64_t total = 0;
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder)) {
        cached_file file = {0};
        wf_file_facts facts;
        size_t length = strlen(item->d_name);
        if (strspn(item->d_name, "0123456789abcdef") == NAME_LENGTH && length < sizeof file.name &&
            wf_examine_file(path_within(path, folder_length, item->d_name), &facts)) {
            file.used = facts.modified_ns;
            file.size = wf_round_up(facts.size, DISK_BLOCK_SIZE);
            memcpy(file.name, item->d_name, length);
            wf_bytes_append(files, &file, sizeof file);
            total += file.size;
        }
    }
    closedir(folder);
    return total;
}

/* Evicts entries until the folder is within `limit`. It uses `path` as working space. */
static void shrink(wf_bytes *path, uint64_t limit) {
    size_t folder_length = path->size;
    wf_bytes listing = {0};
    uint64_t total = list_entries(path, &listing);
    cached_file *files = (cached_file *)listing.data;
    size_t count = listing.size / sizeof *files;
    if (files && total > limit) {
        qsort(files, count, sizeof *files, oldest_first);
        for (size_t i = 0; i < count && total > limit; i++) {
            remove(path_within(path, folder_length, files[i].name));
            total -= files[i].size;
        }
    }
    wf_bytes_free(&listing);
    wf_bytes_truncate(path, folder_length);
}

void wf_cache_store(wf_digest key, const wf_bytes *entry) {
    wf_bytes path = {0};
    wf_bytes file = {.failed = entry->failed};
    wf_digest sum = checksum(key, entry->data, entry->size);
    wf_bytes_append(&file, entry->data, entry->size);
    wf_bytes_append(&file, &sum, sizeof sum);
    uint64_t size = wf_round_up(file.size, DISK_BLOCK_SIZE);
    uint64_t limit = folder_limit();
    if (!file.failed && size <= limit && find_folder(key, &path) &&
        wf_make_folders(path.data) == WEFT_OK && is_private(path.data)) {
        shrink(&path, limit - size);
        if (append_name(key, &path)) {
            wf_replace_file(path.data, file.data, file.size);
        }
    }
    wf_bytes_free(&file);
    wf_bytes_free(&path);
}
