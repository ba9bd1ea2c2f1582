#include "model/binary.h"

#include "format/function_name.h"
#include "model/scopes.h"
#include "model/symbol_table.h"
#include "record/native_stack.h"
#include "util/memory.h"
#include "util/text.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NAME_BYTES = 1024 };

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(char const *symbol, char *buffer, size_t *size, int *status);

/* An id that is too long counts as none, as it does when the library records it. */
static bool has_build_id(Dwfl_Module *module, char const *build_id)
{
    unsigned char const *bytes = NULL;
    GElf_Addr address = 0;
    int const length = dwfl_module_build_id(module, &bytes, &address);
    char hex[PAK_BUILD_ID_BYTES] = "";
    for (int i = 0; i < length && length <= (PAK_BUILD_ID_BYTES - 1) / 2; i++)
        (void)snprintf(hex + 2 * (size_t)i, 3, "%02x", bytes[i]);
    return strcmp(hex, build_id) == 0;
}

char *pak_binary_open(struct pak_binary *binary, char const *path, char const *build_id)
{
    static Dwfl_Callbacks const callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    unsetenv("DEBUGINFOD_URLS"); /* With it, libdw would ask servers for debug files. */
    /* Without O_NONBLOCK, opening a named pipe would hang. */
    int const fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return pak_format("%s cannot be opened: %s", path, strerror(errno));
    if (!(binary->session = dwfl_begin(&callbacks)))
        pak_out_of_memory();
    binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
    bool const is_binary = binary->module;
    if (is_binary && has_build_id(binary->module, build_id))
        return NULL;
    if (!is_binary)
        close(fd);
    pak_binary_close(binary);
    return pak_format("%s %s", path,
                      is_binary ? "has been rebuilt since the run" : "is not a binary");
}

/* A binary without libdw's session, for a quick look. `elf` is NULL if it cannot be read. */
struct plain_file {
    int fd;
    Elf *elf;
};

static struct plain_file open_plainly(char const *path)
{
    int const fd = open(path, O_RDONLY | O_CLOEXEC);
    return (struct plain_file){
        fd, fd >= 0 && elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL};
}

static void close_plainly(struct plain_file file)
{
    elf_end(file.elf);
    if (file.fd >= 0)
        close(file.fd);
}

bool pak_binary_is_static(char const *path)
{
    struct plain_file const file = open_plainly(path);
    bool is_static = elf_kind(file.elf) == ELF_K_ELF;
    GElf_Phdr segment;
    for (int i = 0; is_static && gelf_getphdr(file.elf, i, &segment); i++)
        is_static = segment.p_type != PT_INTERP;
    close_plainly(file);
    return is_static;
}

void pak_binary_visit_symbols(char const *path, pak_symbol_visitor *visit, void *context)
{
    struct plain_file const file = open_plainly(path);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file.elf, section), &header);) {
        Elf_Data *const data = header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            char const *const name = elf_strptr(file.elf, header.sh_link, symbol.st_name);
            if (name)
                visit(context, name, symbol.st_shndx != SHN_UNDEF);
        }
    }
    close_plainly(file);
}

void pak_binary_close(struct pak_binary *binary)
{
    pak_symbol_table_free(binary->symbols);
    pak_scope_index_free(binary->scopes);
    dwfl_end(binary->session);
    *binary = (struct pak_binary){0};
}

static char const *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

static char const *linkage_name(Dwarf_Die *function)
{
    char const *const name = text_of(function, DW_AT_linkage_name);
    return name ? name : text_of(function, DW_AT_MIPS_linkage_name);
}

/* Either argument may be NULL. The result is to be freed. */
static char *name_of(Dwarf_Die *function, char const *symbol)
{
    char const *const linked = linkage_name(function);
    symbol = linked ? linked : symbol ? symbol : "";
    /* GCC declares the body of an OpenMP region by its symbol, such as "solve._omp_fn.0". */
    char const *declared = text_of(function, DW_AT_name);
    if (declared && strstr(declared, "._omp_fn.")) {
        symbol = declared;
        declared = NULL;
    }
    if (pak_is_fortran_main(symbol) || pak_starts_with(symbol, "MAIN__.") ||
        dwarf_hasattr_integrate(function, DW_AT_main_subprogram))
        return pak_format("main program");
    char *const signature =
        pak_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return signature ? signature
                     : pak_symbol_function_name(pak_allocate(NAME_BYTES, 1), NAME_BYTES, symbol,
                                                declared);
}

/* The result is to be freed. */
static char *whole_path(Dwarf_Die *unit, char const *file)
{
    char const *const directory = text_of(unit, DW_AT_comp_dir);
    bool const joins = file[0] != '/' && directory && directory[0] == '/';
    return joins ? pak_format("%s/%s", directory, file) : pak_format("%s", file);
}

/* Removes "./" and "directory/../", as units reach one header by different paths. */
static char *without_detours(char *path)
{
    for (char *dot; (dot = strstr(path, "/./"));)
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    for (char *up, *from = path; (up = strstr(from, "/../"));) {
        char *const before = memrchr(from, '/', (size_t)(up - from));
        if (before)
            memmove(before, up + 3, strlen(up + 3) + 1);
        else
            from = up + 3;
    }
    return path;
}

/* The file is numbered by the unit that declares the function, which with link-time optimisation
 * is not the one with its code. dwarf_decl_file fails for file 0 and for split units. */
static char *source_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    Dwarf_Die declaring;
    Dwarf_Files *files = NULL;
    char const *file = NULL;
    if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &number) ==
            0 &&
        dwarf_cu_die(attribute.cu, &declaring, NULL, NULL, NULL, NULL, NULL, NULL) &&
        dwarf_getsrcfiles(&declaring, &files, NULL) == 0 &&
        (file = dwarf_filesrc(files, number, NULL, NULL)))
        return without_detours(whole_path(&declaring, file));
    return pak_format("%s", "");
}

/* A lambda or an OpenMP region is not said to be declared anywhere, so its line must tell. */
static void set_line(struct pak_location *place, Dwarf_Die *unit, char const *file, int line,
                     struct pak_pool *pool)
{
    if (!file || line <= 0)
        return;
    place->file = pak_pool_take(pool, whole_path(unit, file));
    place->line = line;
    if (!place->source[0])
        place->source = pak_pool_take(pool, without_detours(whole_path(unit, file)));
}

static struct pak_location const *keep_place(struct pak_location place, struct pak_pool *pool)
{
    char name[NAME_BYTES];
    bool const is_signature = !pak_is_in_script(&place) && strpbrk(place.function, "(<");
    place.name =
        is_signature
            ? pak_pool_text(pool, pak_plain_function_name(name, sizeof name, place.function))
            : place.function;
    place.where = pak_pool_take(
        pool, place.line > 0 ? pak_format("%s:%" PRId64, basename(place.file), place.line)
                             : pak_format("%s%s0x%" PRIx64, basename(place.binary),
                                          place.binary[0] ? "+" : "", place.offset));
    place.text = place.function[0]
                     ? pak_pool_take(pool, pak_format("%s (%s)", place.function, place.where))
                     : place.where;
    if (place.kind == PAK_CODE_OWN)
        place.kind = pak_function_kind(place.name, place.file);
    return (void const *)pak_pool_keep(pool, (char const *)&place, sizeof place);
}

static bool has_section(Elf *elf, char const *wanted)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        char const *const name = elf_strptr(elf, names, header.sh_name);
        if (name && strcmp(name, wanted) == 0)
            return true;
    }
    return false;
}

/* Says why no compilation unit covers an address. Only the last cause is mended by -g. */
static char *why_no_unit(Dwfl_Module *module, char const *path, Dwarf *dwarf, bool is_damaged)
{
    GElf_Addr bias = 0;
    GElf_Word checksum = 0;
    Elf *const elf = dwfl_module_getelf(module, &bias);
    char const *const debug_file = dwelf_elf_gnu_debuglink(elf, &checksum);

    if (strstr(path, "/mpi4py/"))
        return pak_format("the call was made from Python, through mpi4py");
    if (dwarf ? is_damaged : has_section(elf, ".debug_info"))
        return pak_format("the debug information of %s cannot be read", path);
    if (!dwarf && debug_file)
        return pak_format("%s has no debug information, and no matching %s was found", path,
                          debug_file);
    if (!dwarf && !has_section(elf, ".symtab"))
        return pak_format("%s is stripped, and so has no debug information", path);
    return pak_format("%s has no debug information%s; build %s with -g", path,
                      dwarf ? " for this call" : "", dwarf ? "all of it" : "it");
}

/* Sets the function, the calls that it was inlined into, and the line. */
static void enter_scopes(struct pak_location *place, struct pak_scopes *scopes, char const *symbol,
                         Dwarf_Addr address, struct pak_pool *pool)
{
    Dwarf_Die *const unit = &scopes->unit;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (Dwarf_Die *scope = scopes->functions; scope < scopes->functions + scopes->count; scope++) {
        bool const is_inlined = dwarf_tag(scope) == DW_TAG_inlined_subroutine;
        if (is_inlined) {
            struct pak_location caller = *place;
            set_line(&caller, unit,
                     dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL),
                     (int)number_of(scope, DW_AT_call_line), pool);
            place->inlined_into = keep_place(caller, pool);
        }
        char *const qualified =
            is_inlined && !linkage_name(scope) ? pak_scopes_qualified_name(scopes, scope) : NULL;
        place->function =
            pak_pool_take(pool, qualified ? qualified : name_of(scope, is_inlined ? NULL : symbol));
        place->source = pak_pool_take(pool, source_of(scope));
    }
    Dwarf_Line *const row = dwarf_getsrc_die(unit, address);
    int line = 0;
    dwarf_lineno(row, &line);
    set_line(place, unit, dwarf_linesrc(row, NULL, NULL), line, pool);
    if (place->line < 0)
        place->why = pak_pool_take(
            pool, pak_format("the debug information of %s gives this call no line", place->binary));
}

struct pak_location const *pak_binary_locate(struct pak_binary *binary, struct pak_location place,
                                             bool wants_line, struct pak_pool *pool)
{
    if (!binary->module)
        return keep_place(place, pool);
    /* The return address may belong to the next line; the byte before it is in the call. */
    Dwarf_Addr const address = (Dwarf_Addr)place.offset - 1;
    if (!binary->symbols)
        binary->symbols = pak_symbol_table_read(binary->module);
    struct pak_symbol symbol = pak_symbol_at(binary->symbols, address);
    if (symbol.name) /* It may have a version, as in "exp@@GLIBC_2.29". */
        symbol.name = pak_pool_keep(pool, symbol.name, strcspn(symbol.name, "@"));
    place.function = pak_pool_take(pool, name_of(NULL, symbol.name));
    place.source = pak_pool_text(pool, symbol.file);
    if (!wants_line)
        return keep_place(place, pool);

    Dwarf_Addr bias = 0;
    Dwarf *const dwarf = dwfl_module_getdwarf(binary->module, &bias);
    if (!binary->scopes)
        binary->scopes = pak_scope_index_read(dwarf);
    struct pak_scopes scopes;
    if (pak_scopes_find(binary->scopes, address - bias, &scopes))
        enter_scopes(&place, &scopes, symbol.name, address - bias, pool);
    else
        place.why = pak_pool_take(pool, why_no_unit(binary->module, place.binary, dwarf,
                                                    pak_scope_index_is_damaged(binary->scopes)));
    return keep_place(place, pool);
}
