# Copies the completion script, with cases from the tables in place of its line "# @CASES@".

function print_case(pattern, path, choices) {
    if (choices != "")
        print "    '" pattern "') _pak_offer '" choices "' ;;"
    else if (path != "")
        print "    '" pattern "') compopt -o " (path == "PAK_FILE" ? "default" : "dirnames") " ;;"
}

function print_cases(command,    i, path, choices) {
    for (i = 1; i <= option_count[command]; i++) {
        path = option[command, i, "path"]
        choices = option[command, i, "choices"]
        print_case(command " --" option[command, i, "name"], path, choices)
        if (option[command, i, "letter"] != "")
            print_case(command " -" option[command, i, "letter"], path, choices)
    }
    if (about[command, "takes"] != "PAK_COMMAND_LINE")
        print_case(command, about[command, "takes"] ~ /FILE/ ? "PAK_FILE" : "PAK_DIRECTORY")
}

/# @CASES@$/ {
    for (number = 1; number <= command_count; number++)
        print_cases(commands[number])
    next
}

{ print }
