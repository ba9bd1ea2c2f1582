/* Interned strings and the timers registered under them. Finding a known name takes
 * no lock, and a name never moves or goes away while its table lives. */
#ifndef PAK_RECORD_NAMES_H
#define PAK_RECORD_NAMES_H

#include "base/compiler.h"
#include "pak.h"
#include "record/filter.h"

#include <pthread.h>
#include <stdint.h>
#include <string.h>

/* A name's cell may be over-read by this much, so short ones copy in one move. */
enum { PAK_NAME_SLACK = 32, PAK_NAME_BUCKETS = 8192 };

enum pak_asked_as { PAK_NEVER_ASKED, PAK_ASKED_AS_NAME, PAK_ASKED_AS_FUNCTION };

struct pak_name {
    struct pak_name *next_in_bucket;
    char const *cell; /* the text as the output wants it, encoded once */
    /* An address that is sure to spell this name: a literal of the program's, else `text`.
     * NULL for the empty name. */
    _Atomic(char const *) known_at;
    uint32_t cell_length;
    uint32_t length;
    uint32_t hash;
    atomic_int timer; /* index, or -1 */
    /* The filter is asked only about a timer's or a region's name, so no other counts as a match.
     */
    atomic_bool is_filtered;
    _Atomic uint8_t asked_as; /* an enum pak_asked_as */
    char text[];
};

/* Writes a cell of at most PAK_CELL_BYTES(length) and returns its end. */
typedef char *pak_name_encoder(char *out, char const *text, size_t length);
#define PAK_CELL_BYTES(length) (3 * (length) + 3)

struct pak_names {
    pak_name_encoder *encode;
    struct pak_name const *empty;
    struct pak_filter *filter; /* or NULL; set before any thread records, and outlasts the names */
    pthread_mutex_t insertion;
    int count;
    atomic_int timer_count;
    struct pak_name const **timers;
    _Atomic(struct pak_name *) buckets[PAK_NAME_BUCKETS];
};

/* `names` must be all zero. */
int pak_names_init(struct pak_names *names, pak_name_encoder *encode);
void pak_names_destroy(struct pak_names *names);

int pak_names_intern(struct pak_names *names, char const *text, struct pak_name const **name);

/* Sets `is_filtered`, for a name that is about to be a region's. */
void pak_names_apply_filter(struct pak_names *names, struct pak_name const *name);

/* Does so ahead of a function's timer, of which the filter can learn more than the name. */
void pak_names_apply_filter_to_function(struct pak_names *names, struct pak_region function);

/* Returns the timer's index, or an error. */
int pak_names_register_timer(struct pak_names *names, char const *text);

int pak_names_register_timer_n(struct pak_names *names, char const *text, size_t most);

/* Registers nothing, and returns -1 if there is no such timer. */
int pak_names_find_timer(struct pak_names *names, char const *text);

/* Up to a NUL or `most` bytes, but no further than shows that the name is too long. */
static inline size_t pak_name_length(char const *text, size_t most)
{
    return !text ? 0 : strnlen(text, most > PAK_MAX_NAME_BYTES ? PAK_MAX_NAME_BYTES + 1 : most);
}

/* NULL if there is no such timer. */
static inline struct pak_name const *pak_names_timer(struct pak_names *names, int timer)
{
    return timer >= 0 && timer < PAK_ACQUIRE(names->timer_count) ? names->timers[timer] : NULL;
}

/* Whether the address alone shows that the text is this name. */
PAK_INLINE bool pak_name_is_at(struct pak_name const *name, char const *text)
{
    return text == PAK_GET(name->known_at);
}

PAK_INLINE bool pak_name_equals(struct pak_name const *name, char const *text)
{
    return pak_name_is_at(name, text) || (text && strcmp(name->text, text) == 0);
}

#endif
