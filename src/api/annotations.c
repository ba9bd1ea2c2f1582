/* The public calls behind PAK_SCOPE and PAK_FUNCTION that have to find their timer. */
#include "api/object.h"

#include "format/function_name.h"

int pak_site_resolve(struct pak *pak, struct pak_site *site, char const *text, bool is_signature)
{
    if (!pak_is_usable(pak))
        return PAK_NOT_RECORDED;
    char plain[PAK_MAX_NAME_BYTES + 1];
    if (is_signature && text) {
        text = pak_plain_function_name(plain, sizeof plain, text);
        pak_names_apply_filter_to_function(&pak->recorder->names,
                                           (struct pak_region){.name = text, .is_function = true});
    }
    int const timer = pak_register(pak, text);
    if (timer < 0)
        return PAK_NOT_RECORDED;
    if (site)
        __atomic_store_n(&site->key, pak_site_key(pak, timer), __ATOMIC_RELEASE);
    return timer;
}

uint64_t pak_serial(struct pak const *pak)
{
    return pak ? pak->serial : 0;
}
