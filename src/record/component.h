/* Which component a rank belongs to: the first that the model has declared, else the first that
 * it has told its coupler, else the first in an event. */
#ifndef PAK_RECORD_COMPONENT_H
#define PAK_RECORD_COMPONENT_H

#include "record/names.h"

#include <stdbool.h>

#define PAK_UNNAMED_COMPONENT "unnamed"

struct pak_component {
    struct pak_name const *name; /* NULL while there is none */
    int rank;                    /* both -1 if unknown */
    int size;
};

/* Each goes before those after it. */
enum pak_namer { PAK_NAMED_BY_MODEL, PAK_NAMED_BY_COUPLER, PAK_NAMED_BY_EVENT, PAK_NAMER_COUNT };

struct pak_component_choice {
    struct {
        atomic_bool is_claimed;
        atomic_bool is_given; /* publishes `component` */
        struct pak_component component;
    } by[PAK_NAMER_COUNT];
};

static inline struct pak_component pak_component_current(struct pak_component_choice *choice)
{
    for (int namer = 0; namer < PAK_NAMER_COUNT; namer++)
        if (PAK_ACQUIRE(choice->by[namer].is_given))
            return choice->by[namer].component;
    return (struct pak_component){NULL, -1, -1};
}

static inline char const *pak_component_text(struct pak_component const *component)
{
    return component->name ? component->name->text : PAK_UNNAMED_COMPONENT;
}

/* An empty name keeps the current one. Returns whether the rank's component has changed. */
static inline bool pak_component_give(struct pak_component_choice *choice, enum pak_namer namer,
                                      struct pak_component component)
{
    if (atomic_exchange(&choice->by[namer].is_claimed, true))
        return false;
    if (component.name->length == 0)
        component.name = pak_component_current(choice).name;
    choice->by[namer].component = component;
    PAK_PUBLISH(choice->by[namer].is_given, true);
    for (int other = 0; other < (int)namer; other++)
        if (PAK_ACQUIRE(choice->by[other].is_given))
            return false;
    return true;
}

#endif
