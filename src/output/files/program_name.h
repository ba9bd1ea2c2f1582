/* What to call this process's program, where nobody has named its component. */
#ifndef PAK_OUTPUT_FILES_PROGRAM_NAME_H
#define PAK_OUTPUT_FILES_PROGRAM_NAME_H

#include <limits.h>

/* Gives the executable's name or, if that is Python's, that of the script or module that it runs.
 */
void pak_program_name(char name[NAME_MAX + 1]);

#endif
