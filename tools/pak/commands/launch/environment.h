#ifndef PAK_COMMANDS_LAUNCH_ENVIRONMENT_H
#define PAK_COMMANDS_LAUNCH_ENVIRONMENT_H

#include <stdbool.h>

/* NULL or false leaves the choice to the variable. */
struct launch_settings {
    char const *dir;
    char const *mode;
    char const *component;
    bool sync;
};

/* Whether the library would take this value as unset. */
bool launch_is_blank(char const *value);

/* Both change this process's environment, or print why not and return false. */
bool launch_set_preload(void);
bool launch_set_settings(struct launch_settings const *settings);

#endif
