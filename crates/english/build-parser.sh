#!/usr/bin/env bash
# Rebuilds model/parser.sentval from the corpora in SENTVAL_DATA, which model/NOTICE-parser.md lists.
# SENTVAL is the program to use. The parser reads the word classes of model/taggers.sentval, so rebuild it when they change.
set -euo pipefail

here=$(dirname "$0")
corpora=${SENTVAL_DATA:?set it to the folder that holds annotated/}/annotated

"${SENTVAL:-sentval}" parse train "$corpora"/{gum-open,masc-treebank}/train.mrg --method pcfg --grammars 3 \
    --classes "$here/model/taggers.sentval" --shared-classes --output "$here/model/parser.sentval"
