/* Loads code objects: ELF shared objects, with a note that describes each kernel's arguments. */
#include "runtime/runtime.h"

#include <amd_comgr/amd_comgr.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct ihipModule_t {
    char *image; /* the sections, at their addresses */
    program program;
    kernel *kernels;
    size_t kernel_count;
} code_object;

/* ---- ELF. The files come from the compiler, and HIP's interface does not give their size. ---- */

typedef struct elf_file {
    const char *bytes;
    const Elf64_Shdr *sections, *sections_end;
} elf_file;

static const Elf64_Sym *symbols_of(const elf_file *file, const Elf64_Shdr *table) {
    return (const Elf64_Sym *)(file->bytes + table->sh_offset);
}

/* The symbol's offset in the image, or 0. */
static u64 find_symbol(const elf_file *file, const char *name) {
    for (const Elf64_Shdr *table = file->sections; table < file->sections_end; table++) {
        for (size_t i = 0; table->sh_type == SHT_DYNSYM && i < table->sh_size / sizeof(Elf64_Sym);
             i++) {
            const Elf64_Sym *symbol = symbols_of(file, table) + i;
            if (strcmp(file->bytes + file->sections[table->sh_link].sh_offset + symbol->st_name,
                       name) == 0) {
                return symbol->st_value;
            }
        }
    }
    return 0;
}

static bool relocate(const elf_file *file, const Elf64_Shdr *table, char *image) {
    enum { ABSOLUTE_64 = 3, RELATIVE_64 = 13 };
    const Elf64_Rela *entry = (const Elf64_Rela *)(file->bytes + table->sh_offset);
    for (size_t left = table->sh_size / sizeof *entry; left > 0; left--, entry++) {
        u64 value = (uintptr_t)image + (u64)entry->r_addend;
        if (ELF64_R_TYPE(entry->r_info) == ABSOLUTE_64) {
            value += symbols_of(file, &file->sections[table->sh_link])[ELF64_R_SYM(entry->r_info)]
                         .st_value;
        } else if (ELF64_R_TYPE(entry->r_info) != RELATIVE_64) {
            return false;
        }
        memcpy(image + entry->r_offset, &value, sizeof value);
    }
    return true;
}

static bool load_sections(const elf_file *file, code_object *self) {
    enum { PAGE = 4096 };
    size_t size = PAGE;
    for (const Elf64_Shdr *each = file->sections; each < file->sections_end; each++) {
        size_t end = (each->sh_addr + each->sh_size) / PAGE * PAGE + PAGE;
        size = each->sh_flags & SHF_ALLOC && end > size ? end : size;
    }
    self->image = aligned_alloc(PAGE, size);
    if (!self->image || !add_region((region){(uintptr_t)self->image, size, false})) {
        return false;
    }
    memset(self->image, 0, size);
    for (const Elf64_Shdr *each = file->sections; each < file->sections_end; each++) {
        if (each->sh_flags & SHF_ALLOC && each->sh_type != SHT_NOBITS) {
            memcpy(self->image + each->sh_addr, file->bytes + each->sh_offset, each->sh_size);
        }
    }
    bool loaded = true;
    for (const Elf64_Shdr *each = file->sections; loaded && each < file->sections_end; each++) {
        if (each->sh_type == SHT_RELA) {
            loaded = relocate(file, each, self->image);
        } else if (each->sh_flags & SHF_EXECINSTR) {
            loaded = !self->program.instructions &&
                     decode_program(get_settings()->chip, self->image + each->sh_addr,
                                    each->sh_size, &self->program);
        }
    }
    return loaded;
}

/* ---- Metadata ---- */

typedef amd_comgr_metadata_node_t node;

/* Empty if the map has no such key. The caller frees it. */
static char *read_text(node map, const char *key) {
    node value;
    size_t size = 0;
    bool found = amd_comgr_metadata_lookup(map, key, &value) == AMD_COMGR_STATUS_SUCCESS;
    if (found) {
        amd_comgr_get_metadata_string(value, &size, NULL);
    }
    char *text = calloc(size + 1, 1);
    if (!text) {
        abort();
    }
    if (found) {
        amd_comgr_get_metadata_string(value, &size, text);
        amd_comgr_destroy_metadata(value);
    }
    return text;
}

static u32 read_number(node map, const char *key) {
    char *text = read_text(map, key);
    u32 number = (u32)strtoul(text, NULL, 10);
    free(text);
    return number;
}

/* Makes an array with `item_size` bytes for each item of a list, which `read` fills. */
static void *read_list(node map, const char *key, size_t item_size,
                       void (*read)(node item, void *result), size_t *count) {
    node list, item;
    if (amd_comgr_metadata_lookup(map, key, &list)) {
        return NULL;
    }
    amd_comgr_get_metadata_list_size(list, count);
    char *items = calloc(*count + 1, item_size);
    if (!items) {
        abort();
    }
    for (size_t i = 0; i < *count && !amd_comgr_index_list_metadata(list, i, &item); i++) {
        read(item, items + i * item_size);
        amd_comgr_destroy_metadata(item);
    }
    amd_comgr_destroy_metadata(list);
    return items;
}

static void read_argument(node item, void *result) {
    kernel_argument *argument = result;
    char *kind = read_text(item, ".value_kind");
    snprintf(argument->kind, sizeof argument->kind, "%s", kind);
    free(kind);
    argument->offset = read_number(item, ".offset");
    argument->size = read_number(item, ".size");
}

static void read_kernel(node item, void *result) {
    kernel *self = result;
    self->name = read_text(item, ".symbol");
    self->max_threads = read_number(item, ".max_flat_workgroup_size");
    self->registers = read_number(item, ".vgpr_count");
    self->arguments =
        read_list(item, ".args", sizeof(kernel_argument), read_argument, &self->argument_count);
}

/* Fails for the code of another chip. */
static bool read_metadata(const elf_file *file, code_object *self) {
    amd_comgr_data_t data;
    node root;
    if (amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data)) {
        return false;
    }
    size_t size = (size_t)((const char *)file->sections_end - file->bytes);
    bool fits = false;
    if (!amd_comgr_set_data(data, size, file->bytes) && !amd_comgr_get_data_metadata(data, &root)) {
        char *target = read_text(root, "amdhsa.target");
        fits = strstr(target, get_settings()->chip->architecture);
        free(target);
        self->kernels =
            read_list(root, "amdhsa.kernels", sizeof(kernel), read_kernel, &self->kernel_count);
        amd_comgr_destroy_metadata(root);
    }
    amd_comgr_release_data(data);
    return fits;
}

/* ---- HIP's functions ---- */

static void free_module(code_object *self) {
    for (size_t i = 0; i < self->kernel_count; i++) {
        free(self->kernels[i].name);
        free(self->kernels[i].arguments);
    }
    free(self->kernels);
    free_program(&self->program);
    remove_region((uintptr_t)self->image);
    free(self->image);
    free(self);
}

static bool load(const elf_file *file, code_object *self) {
    if (!read_metadata(file, self) || !load_sections(file, self)) {
        return false;
    }
    for (kernel *each = self->kernels; each < self->kernels + self->kernel_count; each++) {
        u64 descriptor = each->name ? find_symbol(file, each->name) : 0;
        if (!descriptor) {
            return false;
        }
        each->name[strlen(each->name) - strlen(".kd")] = '\0';
        each->descriptor = (const kernel_descriptor *)(self->image + descriptor);
        each->program = &self->program;
    }
    return true;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    const Elf64_Ehdr *header = image;
    if (memcmp(image, ELFMAG, SELFMAG) != 0 || header->e_machine != EM_AMDGPU) {
        return hipErrorInvalidImage;
    }
    const Elf64_Shdr *sections = (const Elf64_Shdr *)((const char *)image + header->e_shoff);
    *module = calloc(1, sizeof **module);
    if (!*module) {
        return hipErrorOutOfMemory;
    }
    if (!load(&(elf_file){image, sections, sections + header->e_shnum}, *module)) {
        free_module(*module);
        *module = NULL;
        return hipErrorInvalidImage;
    }
    return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) {
    hipError_t error = hipDeviceSynchronize();
    free_module(module);
    return error;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname) {
    for (size_t i = 0; i < module->kernel_count; i++) {
        if (strcmp(module->kernels[i].name, kname) == 0) {
            *function = &module->kernels[i];
            return hipSuccess;
        }
    }
    return hipErrorNotFound;
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attrib, hipFunction_t hfunc) {
    switch (attrib) {
    case HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *value = (int)hfunc->max_threads;
        return hipSuccess;
    case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
        *value = (int)hfunc->descriptor->lds_size;
        return hipSuccess;
    case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
        *value = (int)hfunc->descriptor->scratch_size;
        return hipSuccess;
    case HIP_FUNC_ATTRIBUTE_NUM_REGS:
        *value = (int)hfunc->registers;
        return hipSuccess;
    default:
        return hipErrorNotSupported;
    }
}
