/* How `pak run` starts a program with the preload library. */
#ifndef PAK_COMMANDS_LAUNCH_LAUNCH_H
#define PAK_COMMANDS_LAUNCH_LAUNCH_H

#include <stdbool.h>

/* NULL or false leaves the choice to the environment variable. */
struct launch_settings {
    char const *dir;
    char const *mode;
    char const *component;
    char const *sample;
    bool sync;
};

/* Whether the library would take this value as unset. */
bool launch_is_blank(char const *value);

/* Both change this process's environment, or print why not and return false. */
bool launch_set_preload(void);
bool launch_set_settings(struct launch_settings const *settings);

#define LAUNCH_LIBRARY "libpak_mpi.so"

/* Returns the absolute path of the preload library that belongs to this executable, to be freed. If
 * there is none, it prints where it looked and returns NULL. */
char *launch_find_library(void);

/* Returns why the program's coupler will not be traced, to be freed, or NULL. */
char *launch_coupler_notice(char const *program);

/* Replaces this process. On failure it prints why, and returns a shell's status: 127 or 126. */
int launch_execute(char **command);

#endif
