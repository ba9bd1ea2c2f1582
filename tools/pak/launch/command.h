/* pak run: becomes a command that has libpak_mpi preloaded.
 *
 *   library       where libpak_mpi.so is
 *   environment   the variables that load and configure it
 *   execute       the exec, and why it failed
 */
#ifndef PAK_LAUNCH_COMMAND_H
#define PAK_LAUNCH_COMMAND_H

int pak_command_run(int argc, char **argv);

#endif
