/* The kernels in what a compiler made. */
#include "backends/cuhip/cuhip.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { CUDA_ENTRY = 0x10 }; /* a bit of a symbol's st_other */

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
    char *mangled = strndup(symbol, length);
    if (!mangled) {
        names->failed = true;
        return;
    }
    char *demangled = strncmp(mangled, "_Z", 2) ? NULL : wf_demangle(mangled, NULL, NULL, NULL);
    wf_bytes_printf(names, "%s%s", names->size ? ";" : "",
                    demangled ? bare_name(demangled) : mangled);
    free(demangled);
    free(mangled);
}

/* NVIDIA marks a kernel's symbol. AMD gives each kernel a descriptor, NAME.kd. */
static void add_kernels(const Elf64_Sym *symbols, size_t count, const char *strings,
                        wf_bytes *names) {
    for (size_t i = 0; i < count; i++) {
        const char *name = strings + symbols[i].st_name;
        size_t length = strlen(name);
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_other & CUDA_ENTRY) {
            add_name(name, length, names);
        } else if (length > 3 && strcmp(name + length - 3, ".kd") == 0) {
            add_name(name, length - 3, names);
        }
    }
}

weft_status wf_cuhip_list_kernels(const wf_bytes *binary, wf_bytes *names) {
    const char *start = binary->data;
    if (binary->size < sizeof(Elf64_Ehdr) || memcmp(start, ELFMAG, SELFMAG) != 0) {
        return wf_fail(WEFT_ERROR_INVALID, "cannot list the kernels: name the entry point");
    }
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)start;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(start + header->e_shoff);
    wf_bytes_printf(names, "%s", "");
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type == SHT_SYMTAB) {
            add_kernels((const Elf64_Sym *)(start + section->sh_offset),
                        section->sh_size / sizeof(Elf64_Sym),
                        start + sections[section->sh_link].sh_offset, names);
        }
    }
    return wf_bytes_status(names);
}
