/* The couplings of the file namcouple, as OASIS holds them in its module's arrays. An entry lists
 * source fields and as many target fields, such as "SST:ICE", but no components. */
#ifndef PAK_INTERCEPT_OASIS_NAMCOUPLE_H
#define PAK_INTERCEPT_OASIS_NAMCOUPLE_H

#include "intercept/coupler/field.h"

enum { PAK_OASIS_NAME_BYTES = 1024 };

struct pak_namcouple {
    int32_t const *count;
    int32_t const *run_time;
    struct pak_fortran_array const *source_fields, *target_fields;
    struct pak_fortran_array const *source_grids, *target_grids;
    struct pak_fortran_array const *operations, *periods, *lags;
};

/* Returns whether the arrays are as we know them. OASIS fills them in oasis_init_comp. */
bool pak_namcouple_is_readable(struct pak_namcouple const *namcouple);

/* Gives the field its grid and its couplings. */
void pak_namcouple_connect(struct pak_namcouple const *namcouple, struct pak_coupler_field *field,
                           bool is_source);

/* Copies a Fortran text without its blanks at either end. */
void pak_copy_trimmed(char name[PAK_OASIS_NAME_BYTES], char const *text, size_t length);

/* Writes a time or duration, such as "3600 s", with a NUL, and returns its length. */
PAK_INLINE uint8_t pak_put_oasis_time(char *out, int64_t seconds)
{
    *out = '-';
    char *const end =
        pak_put_uint(out + (seconds < 0), (uint64_t)(seconds < 0 ? -seconds : seconds));
    memcpy(end, " s", sizeof " s");
    return (uint8_t)(end + strlen(" s") - out);
}

#endif
