/* Writes the HTML page, with its style, script and JSON data embedded. */
#ifndef PAK_RENDER_HTML_PAGE_H
#define PAK_RENDER_HTML_PAGE_H

#include <stdio.h>

/* The files in page/, which embed.sh turns into C. */
extern unsigned char const html_markup[];
extern unsigned char const html_style[];
extern unsigned char const html_script[];

void html_write_page(FILE *out, char const *json);

#endif
