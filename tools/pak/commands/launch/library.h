#ifndef PAK_COMMANDS_LAUNCH_LIBRARY_H
#define PAK_COMMANDS_LAUNCH_LIBRARY_H

#define LAUNCH_LIBRARY "libpak_mpi.so"

/* The absolute path of the preload library that belongs to this executable, for the caller to
 * free. Else prints where it looked and returns NULL. */
char *launch_find_library(void);

#endif
