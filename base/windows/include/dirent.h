#ifndef WEFT_WINDOWS_DIRENT_H
#define WEFT_WINDOWS_DIRENT_H

typedef struct wf_listing DIR;
struct dirent {
    char d_name[1024];
};

#define opendir(path) wf_opendir(path)
#define readdir(listing) wf_readdir(listing)
#define closedir(listing) wf_closedir(listing)
DIR *opendir(const char *path);
struct dirent *readdir(DIR *listing);
int closedir(DIR *listing);

#endif
