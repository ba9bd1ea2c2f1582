/* A child announces its profile's length, and sends it only if the parent has found room:
 * after a truncated receive the standard promises nothing. */
#include "collective/group.h"

#include <limits.h>
#include <stdlib.h>

static int merge_from(struct pak_group const *group, int child, struct pak_profile *profile)
{
    int length = 0;
    if (!pak_group_receive(group, child, &length, sizeof length))
        return PAK_ERR_MPI;
    char *const packed = length > 0 ? malloc((size_t)length) : NULL;
    bool const is_wanted = packed != NULL;
    int result = 0;
    if (!pak_group_send(group, child, &is_wanted, sizeof is_wanted) ||
        (is_wanted && !pak_group_receive(group, child, packed, length)))
        result = PAK_ERR_MPI;
    else if (is_wanted ? !pak_profile_merge_packed(profile, packed, (size_t)length) : length > 0)
        result = PAK_ERR_NO_MEMORY;
    free(packed);
    return result;
}

static int send_to(struct pak_group const *group, int parent, struct pak_profile const *profile)
{
    size_t size = 0;
    char *const packed = pak_profile_pack(profile, &size);
    bool const is_whole = packed && size <= INT_MAX;
    int const length = is_whole ? (int)size : 0;
    bool is_wanted = false;
    bool const ok = pak_group_send(group, parent, &length, sizeof length) &&
                    pak_group_receive(group, parent, &is_wanted, sizeof is_wanted) &&
                    (!is_wanted || pak_group_send(group, parent, packed, length));
    free(packed);
    return !ok ? PAK_ERR_MPI : is_whole ? 0 : PAK_ERR_NO_MEMORY;
}

int pak_group_reduce_profile(struct pak_group const *group, struct pak_profile *profile)
{
    int const rank = group->place.rank;
    int64_t const span = pak_group_span(group);
    int first_error = 0;
    for (int64_t distance = 1; distance < span && rank + distance < group->place.size;
         distance *= 2) {
        int const error = merge_from(group, (int)(rank + distance), profile);
        first_error = first_error ? first_error : error;
    }
    int const error = rank == 0 ? 0 : send_to(group, (int)(rank - span), profile);
    return first_error ? first_error : error;
}
