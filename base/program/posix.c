/* The part of program.h that weft-embed needs, which builds on macOS too. */
#include "base/program/program.h"

#include <sys/stat.h>
#include <unistd.h>

bool wf_is_standard_output(const char *path) {
    struct stat file, standard;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
}
