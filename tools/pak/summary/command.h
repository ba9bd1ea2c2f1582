#ifndef PAK_SUMMARY_COMMAND_H
#define PAK_SUMMARY_COMMAND_H

int pak_command_summary(int argc, char **argv);

#endif
