/* The commands. Each gets its own name as argv[0], and returns the exit status. */
#ifndef PAK_COMMANDS_COMMANDS_H
#define PAK_COMMANDS_COMMANDS_H

#include "commands/options.h"

int pak_command_hang(int argc, char **argv);
int pak_command_summary(int argc, char **argv);
int pak_command_report(int argc, char **argv);
int pak_command_steps(int argc, char **argv);
int pak_command_diff(int argc, char **argv);
int pak_command_export(int argc, char **argv);
int pak_command_run(int argc, char **argv);

#endif
