#include "model/missing_ranks.h"

#include "util/memory.h"
#include "util/numbers.h"
#include "util/sort.h"

#include <stdlib.h>

/* Sizes come from files, and a damaged one must not cost gigabytes. */
enum { MAX_RANKS_LISTED = 1 << 22 };

/* The readable ranks of one pak, in order of rank. */
struct members {
    struct pak_read_header const **headers;
    size_t count;
    int64_t size;
    int64_t stride;
    bool preloaded;
    bool spans_world; /* its ranks are the world's */
};

static int64_t writers_among(int64_t ranks, int64_t stride)
{
    return ranks / stride + (ranks % stride != 0);
}

static bool is_declared(struct pak_read_header const *header)
{
    return header->component_rank >= 0 && header->component_rank < header->component_size;
}

/* Any other has files only because it stood still or failed. */
static bool is_writer(struct pak_read_header const *header, int64_t stride)
{
    return header->standstill <= 0 ||
           (header->component_rank >= 0 ? header->component_rank : header->rank) % stride == 0;
}

/* `ranks` are the snapshots of that pak. */
static struct members gather(struct pak_part const *metadata, struct pak_snapshot const *ranks,
                             size_t count)
{
    struct members members = {.headers =
                                  pak_allocate(count, sizeof(struct pak_read_header const *)),
                              .preloaded = metadata->preloaded,
                              .size = pak_max(metadata->size, 0),
                              .stride = pak_max(metadata->stride, 1)};
    for (size_t i = 0; i < count; i++) {
        struct pak_read_header const *const header = &ranks[i].comments.header;
        if (!ranks[i].readable)
            continue;
        members.spans_world = (members.count == 0 || members.spans_world) &&
                              header->rank == header->world_rank &&
                              header->size == header->world_size;
        members.preloaded |= header->preloaded > 0;
        members.headers[members.count++] = header;
        members.size = pak_max(members.size, header->size);
        members.stride = pak_max(members.stride, header->stride);
    }
    return members;
}

static int compare_to_header(void const *rank, void const *header)
{
    int64_t const a = *(int64_t const *)rank;
    int64_t const b = (*(struct pak_read_header const *const *)header)->rank;
    return PAK_ORDER(a, b);
}

static struct pak_read_header const *find_rank(struct members const *members, int64_t rank)
{
    struct pak_read_header const *const *const found =
        bsearch(&rank, members->headers, members->count, sizeof(struct pak_read_header const *),
                compare_to_header);
    return found ? *found : NULL;
}

static void keep_list_if_complete(struct pak_missing_group *count, bool plausible)
{
    if (plausible && (int64_t)count->missing_rank_count == count->missing)
        return;
    free(count->missing_ranks);
    count->missing_ranks = NULL;
    count->missing_rank_count = 0;
}

/* Lists ranks only if the component is, as far as the files show, one block from `first`. */
static void list_missing(struct pak_missing_group *count, struct members const *members,
                         int64_t first)
{
    if (count->missing == 0 || !members->spans_world || count->size > MAX_RANKS_LISTED ||
        first < 0 || first + count->size > members->size)
        return;
    bool is_block = true;
    for (int64_t i = 0; i < count->size && is_block; i++) {
        struct pak_read_header const *const header = find_rank(members, first + i);
        if (header)
            is_block = header->component == count->component && header->component_rank == i;
        else if (i % members->stride == 0)
            *PAK_APPEND(count->missing_ranks, count->missing_rank_count) = (int)(first + i);
    }
    keep_list_if_complete(count, is_block);
}

static void count_component(struct pak_missing_group *count, struct members const *members)
{
    int64_t first = -1;
    int64_t writers = 0;
    for (size_t i = 0; i < members->count; i++) {
        struct pak_read_header const *const header = members->headers[i];
        if (header->component != count->component)
            continue;
        count->present++;
        writers += is_writer(header, members->stride);
        if (is_declared(header)) {
            count->size = pak_max(count->size, header->component_size);
            first = header->rank - header->component_rank;
        }
    }
    count->size = pak_max(count->size, count->present);
    count->missing = pak_max(writers_among(count->size, members->stride) - writers, 0);
    count->missing = pak_min(count->missing, count->size - count->present);
    count->on_standby = count->present - writers;
    count->left_out = count->size - count->present - count->missing;
    list_missing(count, members, first);
}

static bool is_listed(struct pak_missing_group const *counts, size_t count, int rank)
{
    for (size_t i = 0; i < count; i++)
        if (PAK_FIND(counts[i].missing_ranks, counts[i].missing_rank_count, &rank, pak_order_ints))
            return true;
    return false;
}

static struct pak_missing_group count_rest(struct pak_missing_group const *declared,
                                           size_t declared_count, struct members const *members)
{
    struct pak_missing_group rest = {.size = members->size, .present = (int64_t)members->count};
    for (size_t i = 0; i < members->count; i++)
        rest.on_standby += !is_writer(members->headers[i], members->stride);
    for (size_t i = 0; i < declared_count; i++) {
        rest.on_standby -= declared[i].on_standby;
        rest.size -= declared[i].size;
        rest.present -= declared[i].present;
    }
    rest.size = pak_max(rest.size, rest.present);
    /* For ranks of no component the stride applies to their rank in the pak, which is unknown. */
    int64_t const writers = declared_count > 0 && rest.present > 0
                                ? rest.size / members->stride
                                : writers_among(rest.size, members->stride);
    rest.missing =
        pak_clamp(writers - (rest.present - rest.on_standby), 0, rest.size - rest.present);
    rest.left_out = rest.size - rest.present - rest.missing;

    if (rest.missing > 0 && members->spans_world && members->size <= MAX_RANKS_LISTED &&
        (members->stride == 1 || declared_count == 0)) {
        for (int64_t rank = 0; rank < members->size; rank += members->stride)
            if (!find_rank(members, rank) && !is_listed(declared, declared_count, (int)rank))
                *PAK_APPEND(rest.missing_ranks, rest.missing_rank_count) = (int)rank;
        keep_list_if_complete(&rest, true);
    }
    return rest;
}

/* A rank that has yet to declare its component has files under another name. It is not missing
 * from the component that it would have joined. */
static void discount_undeclared(struct pak_missing_group *declared, size_t declared_count,
                                struct members const *members)
{
    int64_t surplus = (int64_t)members->count - members->size;
    for (size_t i = 0; i < declared_count; i++)
        surplus += declared[i].size - declared[i].present;
    int64_t undeclared = (int64_t)members->count;
    for (size_t i = 0; i < declared_count; i++)
        undeclared -= declared[i].present;
    surplus = pak_min(surplus, undeclared);
    for (size_t i = 0; i < declared_count && surplus > 0; i++) {
        struct pak_missing_group *const count = &declared[i];
        if (count->missing_ranks)
            continue;
        int64_t const excused = pak_min(count->missing, surplus);
        count->missing -= excused;
        count->size -= excused;
        surplus -= excused;
    }
}

static void count_part(struct pak_missing_ranks *all, struct members const *members, size_t part)
{
    size_t const first = all->count;
    for (size_t i = 0; i < members->count; i++) {
        struct pak_read_header const *const header = members->headers[i];
        bool is_new = is_declared(header);
        for (size_t j = all->count; is_new && j-- > first;)
            is_new = all->components[j].component != header->component;
        if (is_new) {
            struct pak_missing_group *const count = PAK_APPEND(all->components, all->count);
            *count = (struct pak_missing_group){.part = part, .component = header->component};
            count_component(count, members);
        }
    }
    size_t const declared_count = all->count - first;
    struct pak_missing_group *const declared = declared_count ? all->components + first : NULL;
    discount_undeclared(declared, declared_count, members);
    struct pak_missing_group rest = count_rest(declared, declared_count, members);
    rest.part = part;
    if (rest.size > 0)
        *PAK_APPEND(all->components, all->count) = rest;
    else
        free(rest.missing_ranks);
    for (size_t i = first; i < all->count; i++) {
        struct pak_missing_group *const group = &all->components[i];
        group->may_be_untraced = members->preloaded;
        pak_add_figure(members->preloaded ? &all->untraced : &all->missing, group->missing);
        pak_add_figure(&all->left_out, group->left_out);
    }
}

struct pak_missing_ranks pak_missing_ranks_find(struct pak_run const *run,
                                                struct pak_snapshots const *snapshots)
{
    struct pak_missing_ranks all = {0};
    for (size_t part = 0, end = 0; part < run->part_count; part++) {
        size_t const first = end;
        while (end < snapshots->count && snapshots->ranks[end].files.part == part)
            end++;
        struct members const members =
            gather(&run->parts[part], end > first ? &snapshots->ranks[first] : NULL, end - first);
        count_part(&all, &members, part);
        free(members.headers);
    }
    return all;
}

void pak_missing_ranks_free(struct pak_missing_ranks *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->components[i].missing_ranks);
    free(all->components);
    *all = (struct pak_missing_ranks){0};
}
