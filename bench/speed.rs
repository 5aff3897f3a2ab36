//! Does one of `bench/speed.py`'s jobs through the Rust libraries, on standard input: `speed JOB [ARGUMENT]`.

use std::hint::black_box;
use std::{env, io};

use rayon::prelude::*;
use sentval_check::score::{Scorer, Signal};
use sentval_check::{Checker, Settings};
use sentval_lm::{Batch, Layout, Model, Options, Trainer};
use sentval_parse::grammar::{Grammar, ReadOptions, Splitting};
use sentval_parse::treebank::{Parser, Search};
use sentval_store::{Store, Writer};
use sentval_tag::Pipeline;
use sentval_text::{Format, Input, Passage, Sentence};

const SENTENCES_A_BATCH: usize = 100;

fn main() -> anyhow::Result<()> {
    let [job, argument] = [1, 2].map(|at| env::args().nth(at).unwrap_or_default());
    let (text, english) = (io::read_to_string(io::stdin())?, Store::from_static(sentval_english::ALL)?);
    let lines: Vec<&str> = text.lines().collect();
    match job.as_str() {
        "check" => {
            let checker = if argument == "--fast" { Checker::fast(&english) } else { Checker::new(&english) }?;
            black_box(checker.check(&Passage::new(&text, Format::Markdown).sentences, &Settings::default()));
        }
        "score" => {
            let sentences: Vec<_> = lines.into_iter().map(Sentence::new).collect();
            black_box(Scorer::new(&english, &Signal::ALL)?.score(&sentences, &Settings::default()));
        }
        "lm-train" => {
            let mut trainer = Trainer::new(Options { order: 3, ..Options::default() })?;
            lines.iter().try_for_each(|line| trainer.add_sentence(line.split(' ')))?;
            trainer.write(Layout::Fast, &mut Writer::in_memory(), "words")?;
        }
        "lm-score" => {
            let model = Model::open(argument)?;
            lines.par_chunks(SENTENCES_A_BATCH).for_each_init(Batch::default, |batch, lines| {
                batch.clear();
                for line in lines {
                    batch.push_sentence(line.split(' ').map(|word| model.vocabulary().id(word)));
                }
                model.score_batch(black_box(batch));
            });
        }
        "tag" => {
            let pipeline = Pipeline::load(&english)?;
            let sentences = lines.par_iter().flat_map_iter(|line| pipeline.cut().apply(line));
            sentences.try_for_each(|mut sentence| pipeline.annotate(black_box(&mut sentence)))?;
        }
        "parse" => {
            let parser = Parser::load(&english)?;
            let sentences = lines.par_iter().flat_map_iter(|line| parser.sentences(line));
            sentences.for_each(|sentence| _ = black_box(parser.parse(sentence.words(), &Search::default())));
        }
        "grammar" => {
            let grammar = Grammar::read(&Input::new(argument), &ReadOptions::default())?;
            let parse =
                |line: &&str| grammar.parse(&grammar.sentence(line, Splitting::default())).map(|all| all.count());
            black_box(lines.par_iter().map(parse).collect::<Result<Vec<_>, _>>()?);
        }
        _ => anyhow::bail!("no job is {job}"),
    }
    Ok(())
}
