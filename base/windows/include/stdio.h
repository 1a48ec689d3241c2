#include_next <stdio.h>

#ifndef WEFT_WINDOWS_STDIO_H
#define WEFT_WINDOWS_STDIO_H

#include <sys/types.h>

/* Every file is opened as binary, and no child process inherits it. */
FILE *wf_fopen(const char *path, const char *mode);
int wf_fclose(FILE *file);
int wf_remove(const char *path);
int wf_rename(const char *from, const char *to);
#define fopen(path, mode) wf_fopen(path, mode)
#define fclose(file) wf_fclose(file)
#define remove(path) wf_remove(path)
#define rename(from, to) wf_rename(from, to)

/* The text is handed over when the stream is closed, and not when it is flushed. */
FILE *open_memstream(char **text, size_t *size);
/* For reading only. */
FILE *fmemopen(void *data, size_t size, const char *mode);
ssize_t getdelim(char **text, size_t *capacity, int delimiter, FILE *file);

#endif
