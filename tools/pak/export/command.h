#ifndef PAK_EXPORT_COMMAND_H
#define PAK_EXPORT_COMMAND_H

int pak_command_export(int argc, char **argv);

#endif
