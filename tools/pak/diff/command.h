#ifndef PAK_DIFF_COMMAND_H
#define PAK_DIFF_COMMAND_H

int pak_command_diff(int argc, char **argv);

#endif
