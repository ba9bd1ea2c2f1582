#include "handlers/ranges.h"

#include "base/memory.h"
#include "pak.h"

#include <pthread.h>

enum { SHORT_TITLE_BYTES = 64 };

struct range {
    struct range *outer;
    struct pak_handler const *handler;
    struct pak_range_key key;
    size_t room;
    char title[];
};

/* It is shared by all paks, as the handler's nesting is. */
struct thread_ranges {
    struct range *innermost;
    struct range *unused; /* kept so that a thread in steady state allocates nothing */
    int depth;
};

static pthread_key_t ranges_key;
static bool has_key;

static void free_list(struct range *range)
{
    for (struct range *outer = NULL; range; range = outer) {
        outer = range->outer;
        pak_free(range);
    }
}

static void free_ranges(void *own)
{
    struct thread_ranges *const ranges = own;
    free_list(ranges->innermost);
    free_list(ranges->unused);
    pak_free(ranges);
}

static void create_key(void)
{
    has_key = pthread_key_create(&ranges_key, free_ranges) == 0;
}

/* Returns NULL without memory. */
static struct thread_ranges *own_ranges(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    struct thread_ranges *ranges = has_key ? pthread_getspecific(ranges_key) : NULL;
    if (has_key && !ranges && (ranges = pak_allocate_zeroed(1, sizeof *ranges)) &&
        pthread_setspecific(ranges_key, ranges) != 0) {
        pak_free(ranges);
        return NULL;
    }
    return ranges;
}

static void move_first(struct range **from, struct range **to)
{
    struct range *const range = *from;
    *from = range->outer;
    range->outer = *to;
    *to = range;
}

/* Sees to it that the first unused range has that much room. */
static bool provide(struct thread_ranges *ranges, size_t room)
{
    struct range *const first = ranges->unused;
    if (first && first->room >= room)
        return true;
    room = room > SHORT_TITLE_BYTES ? room : SHORT_TITLE_BYTES;
    struct range *const larger = pak_allocate_zeroed(1, sizeof *larger + room);
    if (!larger)
        return false;
    larger->room = room;
    larger->outer = first ? first->outer : NULL;
    ranges->unused = larger;
    pak_free(first);
    return true;
}

static int begin(struct pak_handler const *handler, struct pak_range_key key, char const *type,
                 char const *name)
{
    struct thread_ranges *const ranges = own_ranges();
    size_t const length = strnlen(name, PAK_MAX_NAME_BYTES);
    if (ranges && ranges->depth == 2 * PAK_MAX_OPEN_EVENTS) /* for timers, and for events */
        return PAK_ERR_TOO_MANY_OPEN;
    if (!ranges || !provide(ranges, strlen(type) + length + sizeof " "))
        return PAK_ERR_NO_MEMORY;
    move_first(&ranges->unused, &ranges->innermost);
    ranges->depth++;
    struct range *const range = ranges->innermost;
    range->handler = handler;
    range->key = key;
    char *const after_type = stpcpy(stpcpy(range->title, type), *type && *name ? " " : "");
    *(char *)mempcpy(after_type, name, length) = '\0';
    handler->push(range->title);
    return 0;
}

int pak_range_begin(struct pak_handler const *handler, struct pak_range_key key, char const *type,
                    char const *name)
{
    int const saved_errno = errno;
    int const status = begin(handler, key, type, name ? name : "");
    errno = saved_errno;
    return status;
}

static void end(struct thread_ranges *ranges, struct range const *ending)
{
    struct range *crossing = NULL;
    while (ranges->innermost != ending) {
        ranges->innermost->handler->pop();
        move_first(&ranges->innermost, &crossing);
    }
    ending->handler->pop();
    move_first(&ranges->innermost, &ranges->unused);
    ranges->depth--;
    while (crossing) {
        crossing->handler->push(crossing->title);
        move_first(&crossing, &ranges->innermost);
    }
}

static bool end_latest(struct pak_range_key key, bool is_any_of_pak)
{
    int const saved_errno = errno;
    struct thread_ranges *const ranges = own_ranges();
    struct range const *range = ranges ? ranges->innermost : NULL;
    while (range &&
           (range->key.pak != key.pak || (!is_any_of_pak && (range->key.is_timer != key.is_timer ||
                                                             range->key.number != key.number))))
        range = range->outer;
    if (range)
        end(ranges, range);
    errno = saved_errno;
    return range != NULL;
}

bool pak_range_end(struct pak_range_key key)
{
    return end_latest(key, false);
}

void pak_ranges_end_all(uint64_t pak)
{
    while (end_latest((struct pak_range_key){.pak = pak}, true))
        continue;
}
