#!/usr/bin/env bash
# Rebuilds model/taggers.sentval from the corpora in SENTVAL_DATA, which model/NOTICE-taggers.md lists.
# SENTVAL is the program to use. CLASSES names a model whose word classes are reused, which saves most of the time.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$0")
corpora=${SENTVAL_DATA:?set it to the folder that holds text/ and annotated/}/annotated
sentval=${SENTVAL:-sentval}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
model=$work/taggers.sentval

classes=${CLASSES:-$work/classes.sentval}
[ -n "${CLASSES:-}" ] || "$sentval" tag classes "$SENTVAL_DATA"/text/*.txt --output "$classes"

treebanks=("$corpora"/{ud-english-ewt,gum-open}/train.conllu)
"$sentval" tag train "${treebanks[@]}" --column xpos --classes "$classes" --l1 1.1 --output "$model"
"$sentval" tag train "${treebanks[@]}" --column upos --templates "$here/data/tag/upos.templates" \
    --l1 1 --dropout 0.1 --epochs 8 --after "$model" --output "$model"
"$sentval" tag train "$corpora"/{gum-open,masc-treebank}/train.mrg --chunks \
    --templates "$here/data/tag/chunk.templates" --l1 1.6 --dropout 0.2 --after "$model" --output "$model"

kinds=PER=PERSON,LOC=PLACE,ORG=ORGANIZATION,MISC=O
kinds+=,person=PERSON,location=PLACE,corporation=ORGANIZATION,group=ORGANIZATION,product=O,creative-work=O
names() { "$sentval" corpus convert "$@" --rename "$kinds" --scheme iob2 --to columns; }
{
    names "$corpora/uner-english-ewt/train.iob2" --select 3
    names "$corpora"/{masc-ner,wikigold,wnut17,btc}/train.conll
} > "$work/names.conll"
"$sentval" tag train "$work/names.conll" --columns form,name --subkinds "$here/data/tag/facilities.txt" \
    --l1 0.7 --recall 0 --after "$model" --output "$here/model/taggers.sentval"
