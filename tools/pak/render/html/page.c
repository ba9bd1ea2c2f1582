#include "render/html/page.h"

#include <string.h>

/* Without a '<', no name can end the script element or open a comment. JSON has that
 * character only in strings, where the escape means the same. */
static void write_data(FILE *out, char const *json)
{
    for (;;) {
        size_t const plain = strcspn(json, "<");
        fwrite(json, 1, plain, out);
        if (!json[plain])
            return;
        fputs("\\u003c", out);
        json += plain + 1;
    }
}

/* Writes the markup up to a placeholder, and returns what follows that. */
static char const *write_until(FILE *out, char const *markup, char const *placeholder)
{
    char const *const found = strstr(markup, placeholder);
    fwrite(markup, 1, (size_t)(found - markup), out);
    return found + strlen(placeholder);
}

void html_write_page(FILE *out, char const *json)
{
    char const *markup = write_until(out, (char const *)html_markup, "@STYLE@");
    fputs((char const *)html_style, out);
    markup = write_until(out, markup, "@DATA@");
    write_data(out, json);
    markup = write_until(out, markup, "@SCRIPT@");
    fputs((char const *)html_script, out);
    fputs(markup, out);
}
