#ifndef PAK_COMMANDS_LAUNCH_EXECUTE_H
#define PAK_COMMANDS_LAUNCH_EXECUTE_H

/* Replaces this process. Else prints why not, and returns a shell's status: 127 or 126. */
int launch_execute(char **command);

#endif
