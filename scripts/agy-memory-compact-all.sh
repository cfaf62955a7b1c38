#!/usr/bin/env bash
# Run by root: optimize the memory of every user under /home, each as that user. Arguments go to `optimize`.
#
#   AGY_MEMORY_PY     the program (default: agy_memory.py of this checkout, else agy-memory on the PATH)
#   AGY_MEMORY_HOMES  where the home folders are (default: /home)
#
# A user controls everything in their home folder, so root only ever looks whether the database exists.
set -uo pipefail
umask 077

homes=${AGY_MEMORY_HOMES:-/home}
homes=${homes%/}
time_limit=2h # for one user, so that nobody holds up the rest

complain() { printf 'agy-memory-compact-all: %s\n' "$1" >&2; }

# Accounts of a directory service are often not listed, but are found by the owner of their folder.
accounts() {
    getent passwd
    find "$homes/" -mindepth 1 -maxdepth 1 -type d -printf '%U\n' | xargs -r getent passwd
}

# No login shell is involved, and none of root's environment or its terminal is handed on.
as_user() {
    setsid --wait timeout --kill-after=1m "$time_limit" setpriv --reuid="$uid" --regid="$gid" --init-groups \
        env -i HOME="$home" USER="$name" LOGNAME="$name" PATH="$PATH" LANG=C.UTF-8 "$@" </dev/null
}

optimize() {
    if [ "$uid" -eq 0 ]; then
        complain "$name is root, and nothing is run as root."
        return 1
    fi
    as_user chmod 700 -- "$home/.gemini" && as_user chmod 600 -- "$database" &&
        as_user "${program[@]}" optimize --db "$database" "$@"
}

if [ "$(id -u)" -ne 0 ]; then
    complain "Run this as root. For your own memory, run: agy-memory optimize"
    exit 2
fi
checkout=$(dirname "$(readlink -f "$0")")/../agy_memory.py
[ -f "$checkout" ] || checkout=$(command -v agy-memory)
if ! found=$(readlink -e "${AGY_MEMORY_PY:-$checkout}"); then
    complain "The program was not found. Set AGY_MEMORY_PY to its path."
    exit 2
fi
program=("$found")
[[ $found != *.py ]] || program=(python3 "$found")

cd / || exit 1
failed=0
while IFS=: read -r name _ uid gid _ home _; do
    database=$home/.gemini/memory.db
    [[ $home == "$homes"/* && -e $database ]] || continue
    printf '== %s\n' "$name"
    if ! optimize "$@"; then
        complain "The memory of $name was not optimized in full. As that user, run: agy-memory doctor"
        failed=1
    fi
done < <(accounts | sort -u)
exit "$failed"
