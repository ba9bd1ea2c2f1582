# shellcheck shell=bash
# Completion for pak, with or without the bash-completion package. The commands and options
# come from --help, so they are those of whichever pak is being called. What their values and
# operands may be comes from the option tables, when pak is built.

_pak_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

# Prints "OPTION" or "OPTION VALUE" for each spelling of each option in a help text.
_pak_options() {
    sed -E -n -e 's/^  (-[a-zA-Z]), (--[a-z0-9-]+)( [A-Z]+)?( .*)?$/\1\3\n\2\3/p' \
        -e 's/^  (--[a-z0-9-]+)(\[=[A-Z]+\])?( [A-Z]+)?( .*)?$/\1\3/p'
}

# Takes "COMMAND OPTION" for that option's value, or "COMMAND" for its operands.
_pak_value() {
    case $1 in
    # @CASES@
    esac
}

# The command line that pak run starts, from the word with this index on.
_pak_launched() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    else
        compopt -o default
    fi
}

_pak() {
    local program=${1/#\~\//$HOME/} current=$2 command=${COMP_WORDS[1]}
    local help options option word index awaited='' has_options=1
    COMPREPLY=()

    if ((COMP_CWORD == 1)); then
        help=$("$program" --help 2>/dev/null) || return 0
        if [[ $current == -* ]]; then
            _pak_offer "$(_pak_options <<<"$help")"
        else
            _pak_offer "$(sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")"
        fi
        return 0
    fi

    help=$("$program" "$command" --help 2>/dev/null) || return 0
    options=$(_pak_options <<<"$help")
    # Bash makes words of their own of the = in --mode=live and the : in --ranks 0-8:2.
    for ((index = 2; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ $word == [=:] ]]; then
            awaited=${awaited:-rest}
        elif [[ $awaited ]]; then
            awaited=''
        elif [[ $has_options && $word == -- ]]; then
            has_options=''
        elif [[ $has_options && $word == -* ]]; then
            while read -r option; do
                [[ $option != "$word "* ]] || awaited=$word
            done <<<"$options"
        elif [[ $command == run ]]; then
            _pak_launched "$index"
            return 0
        fi
    done

    if [[ $awaited ]]; then
        _pak_value "$command $awaited"
    elif [[ $has_options && $current == -* ]]; then
        _pak_offer "$(grep -o -e '^--[^ ]*' <<<"$options")"
    elif [[ $command == run ]]; then
        _pak_launched "$COMP_CWORD"
    else
        _pak_value "$command"
    fi
}

complete -F _pak pak
