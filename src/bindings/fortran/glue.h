/* What pak_mod needs from C; c_interfaces.inc declares the same for Fortran.
 * A string is a pointer and a length, padding included. An absent one is NULL. */
#ifndef PAK_BINDINGS_FORTRAN_GLUE_H
#define PAK_BINDINGS_FORTRAN_GLUE_H

#include <pak.h>

#include <stdbool.h>
#include <string.h>

/* The length without trailing blanks. By words, as len_trim would cost as much as a timer. */
static inline size_t pak_fortran_trim(char const *text, size_t length)
{
    for (uint64_t word = 0; length >= sizeof word; length -= sizeof word) {
        memcpy(&word, text + length - sizeof word, sizeof word);
        word ^= UINT64_C(0x2020202020202020);
        if (word) {
            int const blank_bits = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
                                       ? __builtin_clzll(word)
                                       : __builtin_ctzll(word);
            return length - (size_t)blank_bits / 8;
        }
    }
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

/* One byte over the limit is kept, so that the library refuses a long name as it does in C. */
enum { PAK_FORTRAN_STRING_BYTES = PAK_MAX_NAME_BYTES + 2 };

static inline char const *pak_fortran_terminate(char buffer[PAK_FORTRAN_STRING_BYTES],
                                                char const *text, size_t length)
{
    if (!text)
        return NULL;
    length = pak_fortran_trim(text, length);
    if (length > PAK_MAX_NAME_BYTES)
        length = PAK_MAX_NAME_BYTES + 1;
    memcpy(buffer, text, length);
    buffer[length] = '\0';
    return buffer;
}

/* comm is a Fortran handle, or NULL for a serial run. */
struct pak *pak_fortran_new(int const *comm, int capacity);

/* Fills a Fortran variable with a C string and blanks. */
void pak_fortran_assign(char *variable, size_t length, char const *text);

void pak_fortran_set_component(struct pak *pak, char const *name, size_t length, int rank,
                               int size);
int pak_fortran_set_metadata(struct pak *pak, char const *key, size_t key_length, char const *value,
                             size_t value_length);
int pak_fortran_step(struct pak *pak, char const *datetime, size_t length);
int pak_fortran_register(struct pak *pak, char const *name, size_t length);
int pak_fortran_begin(struct pak *pak, char const *name, size_t length);
int pak_fortran_end(struct pak *pak, char const *name, size_t length);
int pak_fortran_add_time(struct pak *pak, char const *name, size_t length, double seconds);
int pak_fortran_query(struct pak *pak, char const *name, size_t length,
                      struct pak_timer_info *info);
int pak_fortran_is_filtered(struct pak const *pak, char const *name, size_t name_length,
                            char const *symbol, size_t symbol_length);
int pak_fortran_trace_start_setup(struct pak *pak, char const *name, size_t length, int type);
int pak_fortran_trace_start_ex(struct pak *pak, char const *field, size_t field_length,
                               char const *component, size_t component_length, char const *grid,
                               size_t grid_length, int type, int put_idx, char const *datetime,
                               size_t datetime_length, int action, int level);
int pak_fortran_trace_record(struct pak *pak, char const *field, size_t field_length,
                             char const *component, size_t component_length, char const *grid,
                             size_t grid_length, int type, double tstart, double tend);
int pak_fortran_declare_coupling(struct pak *pak, char const *source, size_t source_length,
                                 char const *source_field, size_t source_field_length, int put_idx,
                                 char const *target, size_t target_length, char const *target_field,
                                 size_t target_field_length);

/* Writes one record to a Fortran unit. */
typedef bool pak_fortran_line_writer(int unit, char const *line, size_t length);

/* Reports to the file and the unit, or to stdout if both are NULL. */
int pak_fortran_report(struct pak *pak, char const *options, size_t options_length,
                       char const *file, size_t file_length, bool append, int const *unit,
                       pak_fortran_line_writer *write_line);

#endif
