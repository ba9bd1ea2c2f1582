#include "analysis/balance/causes/contrast.h"

#include "util/memory.h"

#include <stdlib.h>

static double const much_the_same = 0.75;

static struct side side_of(struct workloads const *component, bool const *is_late, bool late)
{
    struct side side = {.places = pak_allocate(component->index.count, sizeof *side.places)};
    for (size_t i = 0; i < component->count; i++)
        side.count += is_late[i] == late;
    double const weight = 1 / (double)side.count;
    for (size_t i = 0; i < component->count; i++) {
        struct workload const *const rank = &component->ranks[i];
        if (is_late[i] != late)
            continue;
        side.elapsed += weight * rank->elapsed;
        side.work += weight * rank->work;
        side.idle_polling += weight * rank->idle_polling;
        for (size_t k = 0; k < rank->time_count; k++) {
            side.places[rank->times[k].place].seconds += weight * rank->times[k].seconds;
            side.places[rank->times[k].place].calls += weight * rank->times[k].calls;
        }
    }
    return side;
}

struct contrast contrast_of(struct workloads const *component, bool *is_late)
{
    return (struct contrast){component, is_late, side_of(component, is_late, true),
                             side_of(component, is_late, false)};
}

void contrast_free(struct contrast *contrast)
{
    free(contrast->is_late);
    free(contrast->late.places);
    free(contrast->others.places);
}

double contrast_in(struct contrast const *contrast, size_t place)
{
    double const more =
        contrast->late.places[place].seconds - contrast->others.places[place].seconds;
    return place_is_wait(&contrast->component->places[place]) ? -more : more;
}

struct place const *contrast_largest(struct contrast const *contrast, enum place_kind kind,
                                     double least, struct pak_profile const *paths)
{
    struct place const *const places = contrast->component->places;
    size_t const count = contrast->component->index.count;
    struct place const *largest = NULL;
    double most = least;
    for (size_t i = 0; i < count; i++) {
        if (places[i].kind == kind && contrast_in(contrast, i) >= most) {
            largest = &places[i];
            most = contrast_in(contrast, i);
        }
    }
    for (size_t i = 0; largest && kind == PLACE_REGION && i < count; i++)
        if (places[i].kind == kind && contrast_in(contrast, i) >= much_the_same * most &&
            paths->nodes[places[i].id].depth > paths->nodes[largest->id].depth)
            largest = &places[i];
    return largest;
}
