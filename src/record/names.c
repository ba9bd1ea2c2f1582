#include "record/names.h"

#include "base/hash.h"
#include "base/memory.h"
#include "record/literals.h"

static struct pak_name *find(struct pak_name *name, char const *text, size_t length, uint32_t hash)
{
    for (; name; name = name->next_in_bucket)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            break;
    return name;
}

static struct pak_name *create(struct pak_names *names, char const *text, size_t length)
{
    char *const scratch = pak_allocate_zeroed(1, PAK_CELL_BYTES(length));
    if (!scratch)
        return NULL;
    size_t const cell_length = (size_t)(names->encode(scratch, text, length) - scratch);
    struct pak_name *const name =
        pak_allocate_zeroed(1, sizeof *name + length + 1 + cell_length + PAK_NAME_SLACK);
    if (name) {
        memcpy(name->text, text, length);
        name->cell = memcpy(name->text + length + 1, scratch, cell_length);
        name->cell_length = (uint32_t)cell_length;
        name->length = (uint32_t)length;
        atomic_init(&name->known_at, length > 0 ? name->text : NULL);
        atomic_init(&name->timer, -1);
    }
    pak_free(scratch);
    return name;
}

static int insert(struct pak_names *names, char const *text, size_t length, uint32_t hash,
                  struct pak_name **name)
{
    _Atomic(struct pak_name *) *const bucket = &names->buckets[hash % PAK_NAME_BUCKETS];
    *name = find(PAK_GET(*bucket), text, length, hash);
    if (*name)
        return 0;
    if (names->count > PAK_MAX_NAMES) /* the empty name does not count against the limit */
        return PAK_ERR_TOO_MANY_NAMES;
    *name = create(names, text, length);
    if (!*name)
        return PAK_ERR_NO_MEMORY;
    (*name)->hash = hash;
    (*name)->next_in_bucket = PAK_GET(*bucket);
    names->count++;
    PAK_PUBLISH(*bucket, *name);
    return 0;
}

static uint32_t hash_of(char const *text, size_t length)
{
    return (uint32_t)pak_hash_word(pak_hash_bytes(0, text, length), length);
}

static int intern(struct pak_names *names, char const *text, size_t most, struct pak_name **name)
{
    text = text ? text : "";
    size_t const length = pak_name_length(text, most);
    if (length > PAK_MAX_NAME_BYTES)
        return PAK_ERR_NAME_TOO_LONG;
    uint32_t const hash = hash_of(text, length);
    *name = find(PAK_ACQUIRE(names->buckets[hash % PAK_NAME_BUCKETS]), text, length, hash);
    if (!*name) {
        pthread_mutex_lock(&names->insertion);
        int const status = insert(names, text, length, hash, name);
        pthread_mutex_unlock(&names->insertion);
        if (status < 0)
            return status;
    }
    /* A name that ends without a NUL may be the beginning of a longer literal. */
    if (length < most && PAK_GET((*name)->known_at) == (*name)->text && pak_is_literal(text))
        PAK_SET((*name)->known_at, text);
    return 0;
}

int pak_names_intern(struct pak_names *names, char const *text, struct pak_name const **name)
{
    struct pak_name *found = NULL;
    int const status = intern(names, text, SIZE_MAX, &found);
    *name = found;
    return status;
}

static void ask_filter(struct pak_names *names, struct pak_name *name, struct pak_region region)
{
    uint8_t const as = region.is_function ? PAK_ASKED_AS_FUNCTION : PAK_ASKED_AS_NAME;
    if (name->length == 0 || PAK_ACQUIRE(name->asked_as) >= as)
        return;
    PAK_SET(name->is_filtered, pak_filter_excludes(names->filter, region));
    PAK_PUBLISH(name->asked_as, as);
}

void pak_names_apply_filter(struct pak_names *names, struct pak_name const *name)
{
    ask_filter(names, (struct pak_name *)name, (struct pak_region){.name = name->text});
}

void pak_names_apply_filter_to_function(struct pak_names *names, struct pak_region function)
{
    struct pak_name *name = NULL;
    if (names->filter && intern(names, function.name, SIZE_MAX, &name) == 0)
        ask_filter(names, name, function);
}

int pak_names_register_timer(struct pak_names *names, char const *text)
{
    return pak_names_register_timer_n(names, text, SIZE_MAX);
}

int pak_names_register_timer_n(struct pak_names *names, char const *text, size_t most)
{
    struct pak_name *name = NULL;
    int const status = intern(names, text, most, &name);
    if (status < 0)
        return status;
    if (PAK_ACQUIRE(name->timer) < 0) {
        pak_names_apply_filter(names, name);
        pthread_mutex_lock(&names->insertion);
        if (PAK_GET(name->timer) < 0) {
            int const timer = PAK_GET(names->timer_count);
            names->timers[timer] = name;
            PAK_PUBLISH(names->timer_count, timer + 1);
            PAK_PUBLISH(name->timer, timer);
        }
        pthread_mutex_unlock(&names->insertion);
    }
    return PAK_GET(name->timer);
}

int pak_names_find_timer(struct pak_names *names, char const *text)
{
    text = text ? text : "";
    size_t const length = pak_name_length(text, SIZE_MAX);
    uint32_t const hash = hash_of(text, length);
    struct pak_name *const name =
        find(PAK_ACQUIRE(names->buckets[hash % PAK_NAME_BUCKETS]), text, length, hash);
    return name ? PAK_ACQUIRE(name->timer) : -1;
}

int pak_names_init(struct pak_names *names, pak_name_encoder *encode)
{
    pak_literals_init();
    names->encode = encode;
    pthread_mutex_init(&names->insertion, NULL);
    /* Full size at once, so that it never moves; untouched pages cost nothing. */
    names->timers = pak_allocate_zeroed(PAK_MAX_NAMES + 1, sizeof(struct pak_name const *));
    return names->timers ? pak_names_intern(names, "", &names->empty) : PAK_ERR_NO_MEMORY;
}

void pak_names_destroy(struct pak_names *names)
{
    for (size_t i = 0; i < PAK_NAME_BUCKETS; i++) {
        struct pak_name *name = PAK_GET(names->buckets[i]);
        while (name) {
            struct pak_name *const next = name->next_in_bucket;
            pak_free(name);
            name = next;
        }
    }
    pak_free(names->timers);
    pthread_mutex_destroy(&names->insertion);
}
