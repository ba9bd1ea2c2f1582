#include "bindings/functions/symbols.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) elf_header;
typedef ElfW(Phdr) elf_segment;
typedef ElfW(Shdr) elf_section;
typedef ElfW(Sym) elf_symbol;

struct image {
    char const *bytes;
    size_t size;
};

struct symbol {
    uintptr_t offset;
    char const *name;
};

struct module {
    struct module *next;
    uintptr_t base;
    struct symbol *symbols; /* by offset */
    size_t count;
    char path[];
};

static struct module *modules;

static int note_if_inside(struct dl_phdr_info *info, size_t size, void *result)
{
    (void)size;
    struct pak_code_place *const place = result;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        elf_segment const *const segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            place->address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            place->path = info->dlpi_name;
            place->base = info->dlpi_addr;
            return 1;
        }
    }
    return 0;
}

struct pak_code_place pak_code_place_of(void const *address)
{
    struct pak_code_place place = {.address = (uintptr_t)address};
    dl_iterate_phdr(note_if_inside, &place);
    return place;
}

static struct image map_file(char const *path)
{
    int const fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct image){0};
    struct stat status;
    size_t const size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    void const *const bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return bytes == MAP_FAILED ? (struct image){0} : (struct image){bytes, size};
}

/* NULL unless it is all within the file. */
static void const *part_of(struct image image, size_t offset, size_t size)
{
    return size > 0 && offset < image.size && size <= image.size - offset ? image.bytes + offset
                                                                          : NULL;
}

static int by_offset(void const *left, void const *right)
{
    struct symbol const *const a = left;
    struct symbol const *const b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* The names are copied, since a rebuild may overwrite the file during the run. */
static void take_symbols(struct module *module, struct image image, elf_section const *table,
                         elf_section const *strings)
{
    elf_symbol const *const entries = part_of(image, table->sh_offset, table->sh_size);
    char const *const text = part_of(image, strings->sh_offset, strings->sh_size);
    size_t const count = table->sh_size / sizeof *entries;
    module->symbols =
        entries && text ? malloc(count * sizeof(struct symbol) + strings->sh_size + 1) : NULL;
    if (!module->symbols)
        return;
    char *const names = memcpy(module->symbols + count, text, strings->sh_size);
    names[strings->sh_size] = '\0';
    for (elf_symbol const *entry = entries; entry < entries + count; entry++)
        if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_value != 0 &&
            entry->st_name < strings->sh_size && names[entry->st_name])
            module->symbols[module->count++] =
                (struct symbol){entry->st_value, names + entry->st_name};
    qsort(module->symbols, module->count, sizeof *module->symbols, by_offset);
}

/* A stripped file still has its exported symbols. */
static void read_symbols(struct module *module, struct image image)
{
    elf_header const *const header = part_of(image, 0, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return;
    elf_section const *const sections =
        part_of(image, header->e_shoff, header->e_shnum * sizeof *sections);
    elf_section const *table = NULL;
    for (int i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    if (table && table->sh_link < header->e_shnum)
        take_symbols(module, image, table, &sections[table->sh_link]);
}

static struct module const *module_of(struct pak_code_place const *place)
{
    for (struct module const *known = modules; known; known = known->next)
        if (known->base == place->base && strcmp(known->path, place->path) == 0)
            return known;
    size_t const path_size = strlen(place->path) + 1;
    struct module *const module = malloc(sizeof *module + path_size);
    if (!module)
        return NULL;
    *module = (struct module){.next = modules, .base = place->base};
    memcpy(module->path, place->path, path_size);
    struct image const image = map_file(place->path[0] ? place->path : "/proc/self/exe");
    if (image.bytes) {
        read_symbols(module, image);
        munmap((void *)image.bytes, image.size);
    }
    return modules = module;
}

char const *pak_symbol_at(struct pak_code_place const *place)
{
    struct module const *const module = place->path ? module_of(place) : NULL;
    if (!module || module->count == 0)
        return NULL;
    struct symbol const key = {.offset = place->address - place->base};
    struct symbol const *const found =
        bsearch(&key, module->symbols, module->count, sizeof key, by_offset);
    return found ? found->name : NULL;
}
