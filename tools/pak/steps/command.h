#ifndef PAK_STEPS_COMMAND_H
#define PAK_STEPS_COMMAND_H

int pak_command_steps(int argc, char **argv);

#endif
