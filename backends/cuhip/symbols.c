/* The kernels in what a compiler made. */
#include "backends/cuhip/cuhip.h"

#include <stdlib.h>
#include <string.h>

/* As much of 64-bit ELF as it takes to list symbols. */
typedef struct elf_header {
    char identity[40];
    uint64_t sections_at;
    uint16_t unused[6];
    uint16_t section_count;
} elf_header;

typedef struct elf_section {
    uint32_t name, type;
    uint64_t flags, address, at, size;
    uint32_t link, info;
    uint64_t alignment, entry_size;
} elf_section;

typedef struct elf_symbol {
    uint32_t name;
    uint8_t info, other;
    uint16_t section;
    uint64_t value, size;
} elf_symbol;

enum { SYMBOL_TABLE = 2, TYPE_BITS = 0xf, FUNCTION = 2, CUDA_ENTRY = 0x10 /* in `other` */ };

/* From the C++ runtime, which has no C header. */
char *wf_demangle(const char *mangled, char *buffer, size_t *size,
                  int *status) __asm__("__cxa_demangle");

/* Cuts "void space::name<int>(float *)" down to "space::name<int>". */
static const char *bare_name(char *declaration) {
    int depth = 0;
    for (char *at = declaration + strlen(declaration); at-- > declaration;) {
        depth += (*at == ')') - (*at == '(');
        if (*at == '(' && depth == 0) {
            *at = '\0';
            break;
        }
    }
    static const char unnamed[] = "(anonymous namespace)::";
    for (char *at = NULL; (at = strstr(declaration, unnamed));) {
        memmove(at, at + strlen(unnamed), strlen(at + strlen(unnamed)) + 1);
    }
    return strncmp(declaration, "void ", 5) == 0 ? declaration + 5 : declaration;
}

static void add_name(const char *symbol, size_t length, wf_bytes *names) {
    wf_bytes mangled = {0};
    wf_bytes_append(&mangled, symbol, length);
    names->failed |= mangled.failed;
    bool is_cxx = !mangled.failed && strncmp(symbol, "_Z", 2) == 0;
    char *demangled = is_cxx ? wf_demangle(mangled.data, NULL, NULL, NULL) : NULL;
    wf_bytes_printf(names, "%s%.*s", names->size ? ";" : "", demangled ? -1 : (int)length,
                    demangled ? bare_name(demangled) : symbol);
    free(demangled);
    wf_bytes_free(&mangled);
}

/* NVIDIA marks a kernel's symbol. AMD gives each kernel a descriptor, NAME.kd. */
static void add_kernels(const elf_symbol *symbols, size_t count, const char *strings,
                        wf_bytes *names) {
    for (size_t i = 0; i < count; i++) {
        const char *name = strings + symbols[i].name;
        size_t length = strlen(name);
        if ((symbols[i].info & TYPE_BITS) == FUNCTION && symbols[i].other & CUDA_ENTRY) {
            add_name(name, length, names);
        } else if (length > 3 && strcmp(name + length - 3, ".kd") == 0) {
            add_name(name, length - 3, names);
        }
    }
}

/* PTX declares each kernel as ".entry NAME(". */
static void add_ptx_kernels(const char *ptx, wf_bytes *names) {
    static const char keyword[] = ".entry ";
    for (const char *at = ptx; (at = strstr(at, keyword));) {
        at += strlen(keyword);
        add_name(at, strcspn(at, "( \n"), names);
    }
}

weft_status wf_cuhip_list_kernels(const wf_bytes *binary, wf_bytes *names) {
    const char *start = binary->data;
    wf_bytes_printf(names, "%s", "");
    if (binary->size < sizeof(elf_header) || memcmp(start, "\177ELF", 4) != 0) {
        add_ptx_kernels(start, names);
        return wf_bytes_status(names);
    }
    const elf_header *header = (const elf_header *)start;
    const elf_section *sections = (const elf_section *)(start + header->sections_at);
    for (const elf_section *section = sections; section < sections + header->section_count;
         section++) {
        if (section->type == SYMBOL_TABLE) {
            add_kernels((const elf_symbol *)(start + section->at),
                        section->size / sizeof(elf_symbol), start + sections[section->link].at,
                        names);
        }
    }
    return wf_bytes_status(names);
}
