#!/usr/bin/env bash
# Rebuilds model/categories.sentval from the text in SENTVAL_DATA, which model/NOTICE.md credits.
# SENTVAL is the program to use. Usage: build-categories.sh [OUTPUT]
set -euo pipefail
export LC_ALL=C

text=${SENTVAL_DATA:?set it to the folder that holds text/}/text
sentval=${SENTVAL:-sentval}

# Rows of a category and a sentence, from every Nth paragraph of each FILE:N.
rows() {
    for source in "${@:2}"; do
        awk -v step="${source#*:}" 'NF && ++seen % step == 0 { print; print "" }' "$text/${source%:*}.txt"
    done | "$sentval" corpus convert --from text --to text | tr '\t' ' ' | sed "/^$/d; s/^/$1\t/"
}

{
    printf 'category\ttext\n'
    rows technical python-peps:1 rust-blog:1 rust-rfcs:1 rust-book:1 go-website:1 kubernetes:1 code-review:1 \
        oanc-science:3 oanc-government:3 digitalgov:4
    rows conversational tatoeba:3 common-voice:2 dialogues:4 changelog:12 whitehouse:24 ebooks:5 usesthis:6
    rows encyclopaedic wikipedia:16 simple-wikipedia:16 openstax:6 medquad:12
} | "$sentval" lm train --by category --tokenizer sentval-lower --prune 16 --layout compact --no-pure \
    --checker-part --output "${1:-$(dirname "$0")/model/categories.sentval}"
