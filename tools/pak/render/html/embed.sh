#!/bin/sh
# Usage: embed.sh MARKUP STYLE SCRIPT...
# Prints the C source of the arrays that page.h declares. The scripts are modules, which become
# one by losing their imports: so keep each import on one line, and top-level names unique.
set -eu

array() {
    echo "unsigned char const $1[] = {"
    od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
}

echo '#include "render/html/page.h"'
array html_markup <"$1"
array html_style <"$2"
shift 2
script=$(sed '/^import /d' "$@")
printf '%s\n' "$script" | array html_script
