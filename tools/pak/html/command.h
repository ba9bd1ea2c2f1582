/* pak report: one HTML file. The parts of data.h reduce the run to a JSON document of bounded
 * size, and the script in page/ draws it. */
#ifndef PAK_HTML_COMMAND_H
#define PAK_HTML_COMMAND_H

int pak_command_report(int argc, char **argv);

#endif
