# Copies the mdoc template pak.1.in or pak-COMMAND.1.in, with text from the tables for these lines:
#
#   @COMMANDS@   the list of commands
#   @HEAD@       the title, NAME, SYNOPSIS, and the start of DESCRIPTION
#   @OPTIONS@    the list of options
#   @EPILOGUE@   what --help says below the options; "Exit status: " starts that section

function end_line() {
    if (line != "")
        print (line ~ /^[.']/ ? "\\&" : "") line
    line = ""
}

# The macro line for a word that is not plain text, or "".
function markup(word, choices) {
    if (word ~ /^--[a-z]/)
        return "Fl " substr(word, 2)
    if (word ~ /^\$?YAC_[A-Z_]*[A-Z]$/)
        return "Ev " substr(word, index(word, "Y"))
    if (word ~ /^[A-Z]+$/ && word != "A" && index(" " operands " ", word))
        return "Ar " tolower(word)
    if (word == "-")
        return "Sq -"
    return word != "" && index(" " choices " ", " " word " ") ? "Cm " word : ""
}

# mdoc wants short lines, and a new one for each sentence.
function print_words(text, choices,    words, count, i, word, marks, macro) {
    gsub(/\\/, "\\e", text)
    count = split(text, words)
    for (i = 1; i <= count; i++) {
        word = words[i]
        marks = match(word, /[.,;:)]+$/) ? substr(word, RSTART) : ""
        macro = markup(substr(word, 1, length(word) - length(marks)), choices)
        if (macro != "" || length(line word) > 76)
            end_line()
        gsub(/./, " &", marks)
        if (macro != "")
            print "." macro marks
        else
            line = line (line == "" ? "" : " ") word
        if (word ~ /\.$/)
            end_line()
    }
    end_line()
}

function print_sentence(text, choices, ending,    first) {
    first = text
    sub(/[ ,\n].*/, "", first)
    if (markup(first, choices) == "")
        text = toupper(substr(text, 1, 1)) substr(text, 2)
    print_words(text ending, choices)
}

# An indented line is an example; one with columns, a row of a list whose text is its last column.
function print_text(text,    lines, count, i, prose, is_in_list, wants_gap) {
    count = split(text, lines, "\n")
    for (i = 1; i <= count; i++) {
        if (lines[i] ~ /^[^ ]/ && !is_in_list && !wants_gap && lines[i] !~ /^Exit status: /) {
            prose = prose " " lines[i]
            continue
        }
        print_words(prose)
        prose = ""
        if (match(lines[i], /^  .*[^ ]  +/)) {
            if (!is_in_list++)
                print ".Bl -tag -width 14n"
            print ".It Sy " squeezed(substr(lines[i], 1, RLENGTH))
            print_words(substr(lines[i], RLENGTH + 1))
            continue
        }
        if (is_in_list) {
            print ".El"
            wants_gap = 1
            is_in_list = 0
        }
        if (lines[i] == "") {
            wants_gap = 1
            continue
        }
        if (sub(/^Exit status: /, "", lines[i]))
            print ".Sh EXIT STATUS"
        else if (wants_gap && lines[i] !~ /^ /)
            print ".Pp"
        wants_gap = 0
        if (lines[i] ~ /^ /)
            print ".Bd -literal -offset indent\n" squeezed(lines[i]) "\n.Ed"
        else
            prose = lines[i]
    }
    print_words(prose)
}

function squeezed(text) {
    gsub(/^ +| +$/, "", text)
    gsub(/  +/, " ", text)
    return text
}

function argument_of(i) {
    if (option[page, i, "if_bare"] != "")
        return " Ns Op = Ns Ar " tolower(option[page, i, "argument"])
    return option[page, i, "argument"] == "" ? "" : " Ar " tolower(option[page, i, "argument"])
}

function print_synopsis(    i, words, count, word, is_optional) {
    print ".Sh SYNOPSIS\n.Nm pak " page
    for (i = 1; i <= option_count[page]; i++) {
        word = option[page, i, "letter"]
        print (option[page, i, "is_required"] ? ".Fl " : ".Op Fl ") \
              (word != "" ? word : "-" option[page, i, "name"]) argument_of(i)
    }
    count = split(operands, words)
    for (i = 1; i <= count; i++) {
        word = words[i]
        is_optional = gsub(/\[|\]/, "", word)
        word = word ~ /[A-Z][A-Z]/ ? tolower(word) : word
        sub(/\.\.\.$/, " ...", word)
        print (is_optional ? ".Op " : ".") (word == "--" ? "Fl -" : "Ar " word)
    }
}

FNR == 1 {
    page = FILENAME
    gsub(/^(.*\/)?pak-?|\.1\.in$/, "", page)
    operands = about[page, "operands"] == "" ? "[PATH]" : about[page, "operands"]
}

$0 == "@COMMANDS@" {
    print ".Bl -tag -width summary"
    for (number = 1; number <= command_count; number++) {
        print ".It Cm " commands[number]
        print_sentence(about[commands[number], "purpose"], "", ":")
        print ".Xr pak-" commands[number] " 1 ."
    }
    print ".El"
    next
}

$0 == "@HEAD@" {
    print ".Dt PAK-" toupper(page) " 1\n.Os\n.Sh NAME\n.Nm pak-" page "\n.Nd " about[page, "purpose"]
    print_synopsis()
    print ".Sh DESCRIPTION"
    print_text(about[page, "description"])
    next
}

$0 == "@OPTIONS@" {
    print ".Bl -tag -width Ds"
    for (number = 1; number <= option_count[page]; number++) {
        letter = option[page, number, "letter"]
        print ".It Fl " (letter == "" ? "" : letter " , ") "-" option[page, number, "name"] \
              argument_of(number)
        print_sentence(option[page, number, "help"], option[page, number, "choices"], ".")
    }
    print ".It Fl -help\nPrint a summary of the options.\n.El"
    next
}

$0 == "@EPILOGUE@" {
    print_text(about[page, "epilogue"])
    next
}

{ print }
