/* A coupler's call, as an entry point hands it to libpak. Each argument travels as one machine
 * word, as in intercept/mpi/call.h.
 *
 * A relinked model has its entry points built in and may meet any later pak, so this interface
 * never changes. That is why a function is known by its symbol, and not by a number. */
#ifndef PAK_INTERCEPT_COUPLER_CALL_H
#define PAK_INTERCEPT_COUPLER_CALL_H

/* A function ignores the words beyond its own, and its caller a result that it does not expect. */
typedef void *pak_coupler_routine(void *, void *, void *, void *, void *, void *, void *, void *,
                                  void *, void *, void *, void *, void *);

enum { PAK_COUPLER_ARGUMENTS = 13 };

/* Gives the address of one of the coupler's functions or variables, or NULL. */
typedef void *pak_symbol_finder(char const *symbol);

struct pak_coupler_entry {
    char const *symbol;
    pak_symbol_finder *find;
    _Atomic(void const *) function; /* starts as NULL, and is libpak's to use */
};

/* `site` is the call's return address. */
typedef void *pak_coupler_handler(struct pak_coupler_entry *entry, pak_coupler_routine *next,
                                  void *const *arguments, void const *site);

static inline void *pak_coupler_pass_on(pak_coupler_routine *next, void *const *a)
{
    return next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

#endif
