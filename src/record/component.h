/* Which component a rank belongs to: the first declared, else the first in an event. */
#ifndef PAK_RECORD_COMPONENT_H
#define PAK_RECORD_COMPONENT_H

#include "record/names.h"

#include <stdbool.h>

#define PAK_UNNAMED_COMPONENT "unnamed"

struct pak_component {
    struct pak_name const *name; /* NULL while there is none */
    int rank;                    /* both -1 unless declared */
    int size;
};

struct pak_component_choice {
    _Atomic(struct pak_name const *) from_event;
    atomic_bool claimed;
    atomic_bool is_declared; /* publishes `declared` */
    struct pak_component declared;
};

static inline struct pak_component pak_component_current(struct pak_component_choice *choice)
{
    if (PAK_ACQUIRE(choice->is_declared))
        return choice->declared;
    return (struct pak_component){PAK_ACQUIRE(choice->from_event), -1, -1};
}

static inline char const *pak_component_text(struct pak_component const *component)
{
    return component->name ? component->name->text : PAK_UNNAMED_COMPONENT;
}

/* Both return whether the rank's component has changed. */
static inline bool pak_component_declare(struct pak_component_choice *choice,
                                         struct pak_component component)
{
    if (atomic_exchange(&choice->claimed, true))
        return false;
    if (component.name->length == 0)
        component.name = PAK_ACQUIRE(choice->from_event);
    choice->declared = component;
    PAK_PUBLISH(choice->is_declared, true);
    return true;
}

static inline bool pak_component_suggest(struct pak_component_choice *choice,
                                         struct pak_name const *name)
{
    struct pak_name const *none = NULL;
    return name->length > 0 && atomic_compare_exchange_strong(&choice->from_event, &none, name) &&
           !PAK_ACQUIRE(choice->is_declared);
}

#endif
