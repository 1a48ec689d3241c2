#include "kernels/tuner/store.h"

#include "base/platform.h"
#include "base/utf8.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VERSION 1
#define MAX_FILE_SIZE ((size_t)16 << 20)

static weft_status find_folder(wf_bytes *path) {
    if (!wf_user_folder("WEFT_TUNING_DIR", "XDG_CONFIG_HOME", ".config", "weft/tuning", path)) {
        return wf_fail(WEFT_ERROR_IO, "tuning has no folder: set WEFT_TUNING_DIR or HOME");
    }
    return wf_bytes_status(path);
}

/* Such as "/cuda-nvidia-h100-80gb-hbm3.json". */
static weft_status append_name(const weft_device_info *device, wf_bytes *path) {
    wf_bytes_printf(path, "/%s", device->backend);
    bool gap = true;
    for (const char *c = device->name; *c && c < device->name + 200; c++) {
        int letter = *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c;
        bool plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        if (plain) {
            wf_bytes_printf(path, "%s%c", gap ? "-" : "", letter);
        }
        gap = !plain;
    }
    wf_bytes_printf(path, ".json");
    return wf_bytes_status(path);
}

static weft_status new_file(const weft_device_info *device, cJSON **file) {
    *file = cJSON_CreateObject();
    return cJSON_AddNumberToObject(*file, "version", VERSION) &&
                   cJSON_AddStringToObject(*file, "backend", device->backend) &&
                   cJSON_AddStringToObject(*file, "device", device->name) &&
                   cJSON_AddObjectToObject(*file, WF_LIBRARY_SECTION) &&
                   cJSON_AddObjectToObject(*file, WF_KERNELS_SECTION)
               ? WEFT_OK
               : wf_out_of_memory();
}

static weft_status check_file(const char *path, const cJSON *file) {
    double version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(file, "version"));
    if (version > VERSION) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s is a tuning file of version %g, which needs a newer Weft", path,
                       version);
    }
    const cJSON *library = cJSON_GetObjectItemCaseSensitive(file, WF_LIBRARY_SECTION);
    const cJSON *kernels = cJSON_GetObjectItemCaseSensitive(file, WF_KERNELS_SECTION);
    if (version != VERSION || (library && !cJSON_IsObject(library)) ||
        (kernels && !cJSON_IsObject(kernels))) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is no tuning file: %s. Mend or delete it", path,
                       file ? "its version or a section is wrong" : "it is not JSON in UTF-8");
    }
    return WEFT_OK;
}

/* Delete `file` after a failure too. */
static weft_status read_file(const weft_device_info *device, const char *path, cJSON **file) {
    wf_file_facts facts;
    if (!wf_examine_file(path, &facts) && errno == ENOENT) {
        return new_file(device, file);
    }
    wf_bytes text = {0};
    weft_status status = wf_read_file(path, MAX_FILE_SIZE, &text);
    if (status == WEFT_OK) {
        char *valid = wf_to_utf8(strdup(text.data));
        *file = cJSON_ParseWithOpts(valid, NULL, true);
        status = valid ? check_file(path, *file) : wf_out_of_memory();
        free(valid);
    }
    wf_bytes_free(&text);
    return status;
}

weft_status wf_tuning_load(const weft_device_info *device, cJSON **file) {
    wf_bytes path = {0};
    *file = NULL;
    weft_status status = WEFT_OK;
    if (find_folder(&path) == WEFT_ERROR_IO) {
        status = new_file(device, file);
    } else if ((status = append_name(device, &path)) == WEFT_OK) {
        status = read_file(device, path.data, file);
    }
    if (status != WEFT_OK) {
        cJSON_Delete(*file);
        *file = NULL;
    }
    wf_bytes_free(&path);
    return status;
}

static weft_status write_with(const char *path, cJSON *file, const char *section, const char *name,
                              cJSON *entry) {
    cJSON *entries = cJSON_GetObjectItemCaseSensitive(file, section);
    entries = entries ? entries : cJSON_AddObjectToObject(file, section);
    char *key = wf_to_utf8(strdup(name));
    cJSON_DeleteItemFromObjectCaseSensitive(entries, key);
    char *text = cJSON_AddItemReferenceToObject(entries, key, entry) ? cJSON_Print(file) : NULL;
    free(key);
    if (!text) {
        return wf_out_of_memory();
    }
    size_t size = strlen(text);
    text[size] = '\n';
    weft_status status = wf_replace_file(path, text, size + 1);
    cJSON_free(text);
    return status;
}

static weft_status update(const weft_device_info *device, wf_bytes *path, const char *section,
                          const char *name, cJSON *entry) {
    WF_TRY(find_folder(path));
    WF_TRY(wf_make_folders(path->data));
    int lock = 0;
    WF_TRY(wf_lock_folder(path->data, &lock));
    cJSON *file = NULL;
    weft_status status = append_name(device, path);
    if (status == WEFT_OK && (status = read_file(device, path->data, &file)) == WEFT_OK) {
        status = write_with(path->data, file, section, name, entry);
    }
    cJSON_Delete(file);
    wf_unlock_folder(lock);
    return status;
}

weft_status wf_tuning_save(const weft_device_info *device, const char *section, const char *name,
                           cJSON *entry) {
    wf_bytes path = {0};
    weft_status status = update(device, &path, section, name, entry);
    wf_bytes_free(&path);
    cJSON_Delete(entry);
    return status;
}

void wf_tuning_read(const cJSON *entry, const char *knob, int64_t *value) {
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(entry, knob));
    if (number == floor(number) && fabs(number) <= WF_MAX_STORED_VALUE) {
        *value = (int64_t)number;
    }
}
