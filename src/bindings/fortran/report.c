/* Takes the report to a named file or a Fortran unit. It is made in memory first, as only the
 * library knows which ranks print, and the others must not touch the file. */
#include "bindings/fortran/glue.h"

#include "base/log.h"

#include <errno.h>
#include <stdlib.h>

struct text {
    char *bytes;
    size_t length;
};

static bool write_stream(FILE *out, struct text text)
{
    return fwrite(text.bytes, 1, text.length, out) == text.length && fflush(out) == 0;
}

static bool write_file(char const *file, size_t file_length, bool append, struct text text)
{
    char buffer[PAK_FORTRAN_STRING_BYTES]; /* over PATH_MAX, so a cut path cannot be opened */
    char const *const path = pak_fortran_terminate(buffer, file, file_length);
    FILE *const out = fopen(path, append ? "ae" : "we");
    bool is_written = out && write_stream(out, text);
    int error = errno;
    if (out && fclose(out) != 0 && is_written) {
        is_written = false;
        error = errno;
    }
    if (!is_written)
        pak_log(-1, "pak_report cannot write \"%.400s\": %s; printing to standard output", path,
                strerror(error));
    return is_written;
}

static bool write_unit(int unit, pak_fortran_line_writer *write_line, struct text text)
{
    for (size_t at = 0; at < text.length;) {
        size_t const length = strcspn(text.bytes + at, "\n");
        if (!write_line(unit, text.bytes + at, length)) {
            pak_log(-1,
                    "pak_report cannot write to unit %d, which must be open for formatted "
                    "output with long enough records; printing to standard output",
                    unit);
            return false;
        }
        at += length + 1;
    }
    return true;
}

/* A report may be all that is left of a long run, so a bad destination does not lose it. */
static int deliver(struct text text, char const *file, size_t file_length, bool append,
                   int const *unit, pak_fortran_line_writer *write_line)
{
    struct pak_saved_signal_state saved;
    pak_write_signals_block(&saved);
    bool const is_in_file = !file || write_file(file, file_length, append, text);
    bool const is_in_unit = !unit || write_unit(*unit, write_line, text);
    if (!is_in_file || !is_in_unit)
        write_stream(stdout, text);
    pak_write_signals_restore(&saved);
    return is_in_file && is_in_unit ? 0 : PAK_ERR_IO;
}

int pak_fortran_report(struct pak *pak, char const *options, size_t options_length,
                       char const *file, size_t file_length, bool append, int const *unit,
                       pak_fortran_line_writer *write_line)
{
    /* The other ranks wait for this one, so overlong options become a bad word, not a return. */
    char buffer[PAK_FORTRAN_STRING_BYTES];
    char const *const words = pak_fortran_trim(options, options_length) > PAK_MAX_NAME_BYTES
                                  ? "<too long>"
                                  : pak_fortran_terminate(buffer, options, options_length);
    if (!file && !unit)
        return pak_report_with(pak, stdout, words);

    int const saved_errno = errno;
    struct text text = {NULL, 0};
    FILE *const memory = open_memstream(&text.bytes, &text.length);
    int const status = pak_report_with(pak, memory, words);
    int delivery = memory && fclose(memory) == 0 && text.bytes ? 0 : PAK_ERR_NO_MEMORY;
    if (delivery == 0 && text.length > 0)
        delivery = deliver(text, file, file_length, append, unit, write_line);
    free(text.bytes);
    errno = saved_errno;
    return delivery < 0 ? delivery : status;
}
