# Reads the tool's table of commands and their option tables, for man.awk and completion.awk:
#
#   awk -f tables.awk -f man.awk main.c COMMAND.c... TEMPLATE
#
# Reading the sources, not running the tool, also works when cross-compiling. So the texts in those
# tables must be string literals. The tests compare the results with --help. It fills:
#
#   commands[1..command_count]   the names, in the order of main.c
#   about[COMMAND, KEY]          purpose, and the members of its struct pak_usage
#   option_count[COMMAND]
#   option[COMMAND, N, KEY]      the members of its Nth struct pak_option, with choices as "a b c"

function fail(message) {
    print "tables.awk: " message | "cat >&2"
    exit 1
}

# Fills `tokens`, in which adjacent strings are one, and a string keeps only its opening quote.
function tokenize(source,    count, token) {
    while (match(source, /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|\/\*|[A-Za-z0-9_]+|[{}=,;]/)) {
        token = substr(source, RSTART, RLENGTH)
        source = substr(source, RSTART + RLENGTH)
        if (token == "/*")
            source = substr(source, index(source, "*/") + 2)
        else if (token !~ /^"/)
            tokens[++count] = token
        else if (tokens[count] ~ /^"/)
            tokens[count] = tokens[count] substr(token, 2, length(token) - 2)
        else
            tokens[++count] = substr(token, 1, length(token) - 1)
    }
    return count
}

function value_of(token,    text) {
    if (token ~ /^'/)
        return substr(token, 2, 1)
    if (token !~ /^"/)
        return token == "NULL" || token == "false" ? "" : token
    for (token = substr(token, 2); match(token, /\\./); token = substr(token, RSTART + 2))
        text = text substr(token, 1, RSTART - 1) \
               (substr(token, RSTART + 1, 1) == "n" ? "\n" : substr(token, RSTART + 1, 1))
    return text token
}

# Reads the rows of the table whose brace is tokens[at] into `rows`, and counts them. `keys` names
# the members that come without a designator.
function read_table(at, command, keys, rows,    names, depth, count, column, key) {
    split(keys, names)
    for (depth = 1; depth > 0 && ++at <= token_count;) {
        if (tokens[at] == "{" && ++depth == 2) {
            count++
            key = names[column = 1]
        } else if (tokens[at] == "}") {
            depth--
        } else if (tokens[at] == "," && depth == 2) {
            key = names[++column]
        } else if (tokens[at + 1] == "=") {
            key = tokens[at++]
        } else if (tokens[at] != "," && tokens[at] != "{") {
            if (key ~ /^(name|argument|help|purpose|choices)$/ && tokens[at] !~ /^("|NULL$)/)
                fail("the " key " " tokens[at] " in " command ".c is not a string literal")
            rows[command, count, key] = rows[command, count, key] \
                (rows[command, count, key] == "" ? "" : " ") value_of(tokens[at])
        }
    }
    return count
}

function read_source(name,    at, i, rows) {
    token_count = tokenize(sources[name])
    for (at = 1; at + 2 <= token_count; at++) {
        if (tokens[at + 1] != "=")
            continue
        if (tokens[at] == "commands" && name == "main") {
            command_count = read_table(at + 2, name, "name function purpose", rows)
            for (i = 1; i <= command_count; i++)
                about[commands[i] = rows[name, i, "name"], "purpose"] = rows[name, i, "purpose"]
        } else if (tokens[at] == "options" && tokens[at + 2] == "{") {
            option_count[name] = read_table(at + 2, name, "name argument help", option)
        } else if (tokens[at + 2] ~ /^("|PAK_)/) {
            about[name, tokens[at]] = value_of(tokens[at + 2])
        }
    }
}

FILENAME ~ /\.c$/ {
    stem = FILENAME
    gsub(/^.*\/|\.c$/, "", stem)
    sources[stem] = sources[stem] $0 "\n"
    next
}

FNR == 1 {
    read_source("main")
    if (!command_count)
        fail("main.c has no table of commands")
    for (number = 1; number <= command_count; number++) {
        read_source(commands[number])
        if (!option_count[commands[number]] || !about[commands[number], "description"])
            fail("no options or description in " commands[number] ".c")
    }
}
