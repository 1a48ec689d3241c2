/* What Weft needs from the operating system, beyond C and POSIX threads. */
#ifndef WEFT_BASE_PLATFORM_H
#define WEFT_BASE_PLATFORM_H

#include "base/bytes.h"

/* ---- Shared libraries ---- */

/* One entry point, and where its address goes in a table of function pointers. */
typedef struct wf_symbol {
    const char *name;
    size_t offset;
    bool optional; /* If the library lacks it, its pointer stays null. */
} wf_symbol;

/* Opens the first library in `names`, a list of names on Linux that ends with null, and fills
 * `table`. base/library_names.h gives their names elsewhere. A library that the process has already
 * loaded is preferred, since two versions of a runtime do not mix. It is never closed, because
 * drivers leave threads behind. On failure the message names `what` and gives the loader's reason.
 */
weft_status wf_load_library(const char *what, const char *const *names, const wf_symbol *symbols,
                            size_t symbol_count, void *table);
/* Does the same in a new link-map namespace, so that the library gets private copies of its
 * dependencies. */
weft_status wf_load_library_apart(const char *what, const char *const *names,
                                  const wf_symbol *symbols, size_t symbol_count, void *table);
/* A thread must call this before it does real work, such as compiling, in a library that was loaded
 * apart. */
void wf_prepare_thread_for_libraries(void);
/* Whether the process has loaded a library with this in its name. Libraries that were loaded apart
 * do not count. */
bool wf_has_library(const char *name_part);

/* Bytes that differ between any two builds of Weft. */
weft_value wf_build_identity(void);

/* The folder, with no slash at the end, of the loaded library that holds `function`. */
void wf_library_folder(void (*function)(void), char *folder, size_t size);

/* Returns an environment variable, or null in a set-user-ID or similarly privileged program. */
const char *wf_trusted_variable(const char *name);

/* Whether an environment variable is set to anything but "" or "0". */
bool wf_variable_is_on(const char *name);

/* ---- Files ---- */

/* Appends a file's contents. A file of more than `limit` bytes is refused. */
weft_status wf_read_file(const char *path, size_t limit, wf_bytes *contents);
/* Writes a file for this user alone; readers see the old contents or the new, never a mix. */
weft_status wf_replace_file(const char *path, const void *data, size_t size);
typedef struct wf_file_facts {
    uint64_t size;
    uint64_t modified_ns;
    bool is_folder;
    bool is_private; /* No other user may write to it. */
} wf_file_facts;
/* Returns false, with errno set, if the file cannot be reached. */
bool wf_examine_file(const char *path, wf_file_facts *facts);
/* Makes a file count as modified now, if it can. */
void wf_touch_file(const char *path);
/* Creates a folder and its parents, for this user alone. */
weft_status wf_make_folders(const char *path);
/* Appends the path of a per-user folder. It is the value of the variable `chosen`, else `leaf`
 * under the value of the variable `xdg`, and else `leaf` under `in_home` in the home folder.
 * Returns false if none of the three variables is set. */
bool wf_user_folder(const char *chosen, const char *xdg, const char *in_home, const char *leaf,
                    wf_bytes *path);
/* Waits until no other thread or process holds the folder's lock, and takes it. */
weft_status wf_lock_folder(const char *path, int *lock);
void wf_unlock_folder(int lock);

/* ---- Text and memory ---- */

bool wf_matches_glob(const char *glob, const char *text);
/* strtod() as in the C locale, whatever the program's is. */
weft_status wf_parse_double(const char *text, char **end, double *value);

void *wf_aligned_alloc(size_t alignment, size_t size);
void wf_aligned_free(void *memory);

/* ---- Time and processors ---- */

uint64_t wf_now_ns(void);
void wf_sleep_ns(uint64_t duration);
/* Makes this thread's sleeps end on time, where the system would round them up to save power. */
void wf_sharpen_sleeps(void);
/* How many processors this process may use. */
unsigned wf_processor_count(void);

#endif
