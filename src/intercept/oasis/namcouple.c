#include "intercept/oasis/namcouple.h"

/* How gfortran describes an array of rank 1, since GCC 8. */
struct pak_fortran_array {
    char const *elements;
    size_t offset;
    size_t element_bytes;
    int version;
    signed char rank;
    signed char type;
    short attribute;
    ptrdiff_t span;
    ptrdiff_t stride;
    ptrdiff_t lower_bound;
    ptrdiff_t upper_bound;
};

enum { FORTRAN_INTEGER = 1, FORTRAN_CHARACTER = 6 };

/* The entries that only read or write a file have no other end. */
enum { INPUT_ENTRY = 3, OUTPUT_ENTRY = 4 };

static bool has_entries(struct pak_fortran_array const *array, int type, int count)
{
    return array->elements && array->rank == 1 && array->type == type &&
           (type != FORTRAN_INTEGER || array->element_bytes == sizeof(int32_t)) &&
           array->stride == 1 && array->lower_bound == 1 && array->upper_bound >= count;
}

bool pak_namcouple_is_readable(struct pak_namcouple const *namcouple)
{
    int const count = *namcouple->count;
    return count <= 0 || (has_entries(namcouple->source_fields, FORTRAN_CHARACTER, count) &&
                          has_entries(namcouple->target_fields, FORTRAN_CHARACTER, count) &&
                          has_entries(namcouple->source_grids, FORTRAN_CHARACTER, count) &&
                          has_entries(namcouple->target_grids, FORTRAN_CHARACTER, count) &&
                          has_entries(namcouple->operations, FORTRAN_INTEGER, count) &&
                          has_entries(namcouple->periods, FORTRAN_INTEGER, count) &&
                          has_entries(namcouple->lags, FORTRAN_INTEGER, count));
}

void pak_copy_trimmed(char name[PAK_OASIS_NAME_BYTES], char const *text, size_t length)
{
    for (; length > 0 && *text == ' '; text++)
        length--;
    length = length < PAK_OASIS_NAME_BYTES ? length : PAK_OASIS_NAME_BYTES - 1;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    *pak_put_bytes(name, text, length) = '\0';
}

static int32_t number_at(struct pak_fortran_array const *array, int entry)
{
    return ((int32_t const *)(void const *)array->elements)[entry];
}

/* The rest of an entry's list of names. */
struct list {
    char const *next;
    char const *end;
};

static struct list list_at(struct pak_fortran_array const *array, int entry)
{
    char const *const text = array->elements + (size_t)entry * array->element_bytes;
    char const *const blank = memchr(text, ' ', array->element_bytes);
    return (struct list){text, blank ? blank : text + array->element_bytes};
}

/* Returns false at the end of the list, and the name is then empty. */
static bool take_name(struct list *list, char name[PAK_OASIS_NAME_BYTES])
{
    size_t const left = (size_t)(list->end - list->next);
    char const *const colon = memchr(list->next, ':', left);
    pak_copy_trimmed(name, list->next, colon ? (size_t)(colon - list->next) : left);
    list->next = colon ? colon + 1 : list->end;
    return left > 0;
}

static void connect_entry(struct pak_namcouple const *namcouple, int entry,
                          struct pak_coupler_field *field, bool is_source, char const *far_field)
{
    char grid[PAK_OASIS_NAME_BYTES];
    struct list grids =
        list_at(is_source ? namcouple->source_grids : namcouple->target_grids, entry);
    bool const needs_grid = field->label.grid->length == 0 && take_name(&grids, grid);
    struct pak_name const *const own_grid = needs_grid ? pak_coupler_intern(grid) : NULL;
    field->label.grid = own_grid ? own_grid : field->label.grid;

    struct pak_schedule const schedule = {.period = number_at(namcouple->periods, entry),
                                          .lag = number_at(namcouple->lags, entry),
                                          .end = *namcouple->run_time};
    char period[2 * PAK_FORMAT_SLACK];
    char lag[2 * PAK_FORMAT_SLACK];
    pak_put_oasis_time(period, schedule.period);
    pak_put_oasis_time(lag, schedule.lag);
    pak_coupler_field_connect(field, &(struct pak_field_coupling){is_source, entry, NULL, far_field,
                                                                  period, lag, NULL, schedule});
}

void pak_namcouple_connect(struct pak_namcouple const *namcouple, struct pak_coupler_field *field,
                           bool is_source)
{
    for (int entry = 0; entry < *namcouple->count; entry++) {
        int const operation = number_at(namcouple->operations, entry);
        if (operation == INPUT_ENTRY || operation == OUTPUT_ENTRY)
            continue;
        struct list sources = list_at(namcouple->source_fields, entry);
        struct list targets = list_at(namcouple->target_fields, entry);
        char source[PAK_OASIS_NAME_BYTES];
        char target[PAK_OASIS_NAME_BYTES];
        while (take_name(&sources, source) && take_name(&targets, target))
            if (strcmp(is_source ? source : target, field->label.name->text) == 0)
                connect_entry(namcouple, entry, field, is_source, is_source ? target : source);
    }
}
