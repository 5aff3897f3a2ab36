//! `sentval parse rerank`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use rayon::prelude::*;
use sentval_corpus::{AttachmentScores, BracketScorer, Matches, Problem, Sentence, forests_by_line};
use sentval_parse::rerank::{Choice, Criterion, choose, has_phrases};
use sentval_text::Input;
use serde_json::json;

use crate::corpus::ReadArguments;
use crate::model::{BUILT_IN, open_model};
use crate::progress::Progress;

/// Choose among the parses that another parser offers for each sentence
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval grammar parse rules.cfg sentences.txt --format brackets --trees 500 | sentval parse rerank
  sentval parse rerank --model hindi.sentval candidates.conllu --gold right.conllu")]
pub struct Arguments {
    /// The candidates: trees with an empty line after each sentence's, or any treebank in which the parses of a
    /// sentence follow one another [default: standard input]
    file: Option<PathBuf>,
    /// A model from `parse train`, or the built-in one
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    /// What makes a candidate the best
    #[arg(long, value_enum, default_value = "agreement")]
    by: By,
    /// Print the scores of the first, the chosen and the best candidates against this treebank
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    /// Sharing the most with the model's own parse; probability breaks ties
    Agreement,
    /// Being the likeliest under the model; agreement breaks ties
    Probability,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// The chosen parses, in the format of the candidates; with --gold, a table
    #[value(aliases = ["human", "table"])]
    Text,
    /// An object for each sentence, with the number and the scores of the chosen parse; with --gold, one object
    Json,
}

/// The candidates for each sentence. In the output of `grammar parse`, a sentence that was rejected has none.
fn candidates(input: &Input, read: &ReadArguments) -> anyhow::Result<(Vec<Vec<Sentence>>, sentval_corpus::Writer)> {
    let text = input.text()?;
    let lines = forests_by_line(&text).filter(|lines| lines.iter().any(Vec::is_empty));
    let mut groups: Vec<Vec<Sentence>> = Vec::new();
    if let Some(lines) = lines {
        let mut is_open = false;
        for (line, trees) in (1..).zip(lines) {
            groups.extend((!is_open).then(Vec::new));
            is_open = !trees.is_empty();
            for tree in trees {
                let (mut sentence, group) = (Sentence::from_tree(tree), groups.last_mut().expect("one was opened"));
                sentence.line = line;
                ensure!(
                    group.first().is_none_or(|first| first.words() == sentence.words()),
                    "{}:{line}: this tree has other words than the one before; an empty line ends a sentence's candidates",
                    input.name()
                );
                group.push(sentence);
            }
        }
        return Ok((groups, sentval_corpus::Writer::new(sentval_corpus::Format::Brackets)));
    }
    let reader = read.open(&Input::memory(input.name(), text), None)?;
    let writer = reader.writer();
    for sentence in reader {
        let sentence = sentence?;
        let is_first = sentence.comments.iter().any(|comment| comment == "# rank = 1");
        match groups.last_mut() {
            Some(group) if !is_first && group[0].words() == sentence.words() => group.push(sentence),
            _ => groups.push(vec![sentence]),
        }
    }
    Ok((groups, writer))
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let parser = sentval_parse::treebank::Parser::load(&open_model(&arguments.model)?)?;
    let (input, progress) = (Input::all(arguments.file.as_slice()).remove(0), Progress::start());
    progress.stage("reading");
    let (groups, writer) = candidates(&input, &arguments.read)?;
    ensure!(!groups.is_empty(), Problem::Empty.at(input.name(), 1));
    if let Some(odd) =
        groups.iter().flatten().find(|one| !one.is_empty() && has_phrases(one) == parser.has_dependencies())
    {
        let [found, known] = if has_phrases(odd) { ["phrases", "dependencies"] } else { ["no phrases", "phrases"] };
        bail!("{}:{}: this candidate has {found}, but the model learned from {known}", input.name(), odd.line);
    }
    let criterion = match arguments.by {
        By::Agreement => Criterion::Agreement,
        By::Probability => Criterion::Probability,
    };
    progress.stage(format!("choosing for {} sentences", groups.len()));
    let choose = |group: &Vec<Sentence>| {
        choose(&parser, group, criterion).map_err(|(index, problem)| problem.at(input.name(), group[index].line))
    };
    // Collected first, so that the error reported does not depend on the threads.
    let choices: Vec<_> = groups.par_iter().map(choose).collect();
    let choices: Vec<Option<Choice>> = choices.into_iter().collect::<Result<_, _>>()?;
    drop(progress);
    if let Some(gold) = &arguments.gold {
        return compare(&Input::new(gold), &groups, &choices, arguments);
    }
    let mut out = BufWriter::new(io::stdout().lock());
    for (group, choice) in groups.iter().zip(choices) {
        let mut text = String::new();
        match (arguments.format, choice) {
            (Format::Text, Some(choice)) => writer.write(&group[choice.index], &mut text)?,
            (Format::Text, None) => text.push('\n'),
            (Format::Json, _) => text = format!("{}\n", record(group, choice)?),
        }
        out.write_all(text.as_bytes())?;
    }
    Ok(out.flush()?)
}

fn record(group: &[Sentence], choice: Option<Choice>) -> Result<serde_json::Value, Problem> {
    let Some(Choice { index, agreement, log10 }) = choice else { return Ok(json!({"candidates": 0})) };
    Ok(json!({
        "candidates": group.len(),
        "chosen": index + 1,
        "line": group[index].line,
        "tree": group[index].bracketed()?.to_string(),
        "agreement": agreement,
        "log10": log10,
    }))
}

/// The brackets, or else the labelled arcs, that a candidate shares with the right parse.
fn matches(gold: &Sentence, candidate: &Sentence) -> Result<Matches, Problem> {
    let arcs = AttachmentScores::new(std::slice::from_ref(gold), std::slice::from_ref(candidate))?;
    if !has_phrases(candidate) {
        return gold.tree_heads().map(|_| arcs.las);
    }
    let mut scorer = BracketScorer::default();
    scorer.add(&*gold.bracketed()?, &*candidate.bracketed()?);
    Ok(scorer.all().brackets)
}

/// Prints the scores over the sentences that have candidates.
fn compare(
    input: &Input,
    groups: &[Vec<Sentence>],
    choices: &[Option<Choice>],
    arguments: &Arguments,
) -> anyhow::Result<()> {
    let gold: Vec<Sentence> = arguments.read.unnamed().open(input, None)?.collect::<Result<_, _>>()?;
    let (found, expected) = (gold.len(), groups.len());
    ensure!(found == expected, "{} has {found} sentences, but there are candidates for {expected}", input.name());
    let mut totals = [Matches::default(); 3];
    for ((gold, group), choice) in gold.iter().zip(groups).zip(choices) {
        let Some(choice) = choice else { continue };
        let all: Vec<Result<Matches, _>> = group.par_iter().map(|candidate| matches(gold, candidate)).collect();
        let all: Vec<Matches> =
            all.into_iter().collect::<Result<_, _>>().map_err(|why| why.at(input.name(), gold.line))?;
        let best = all.iter().max_by(|a, b| a.f1().total_cmp(&b.f1())).expect("there is a candidate");
        for (total, one) in totals.iter_mut().zip([&all[0], &all[choice.index], best]) {
            *total = [*total, *one].into_iter().sum();
        }
    }
    let figure = if groups.iter().flatten().any(has_phrases) { "f1" } else { "las" };
    let [first, chosen, best] = totals.map(|total| total.f1());
    let (sentences, candidates) = (choices.iter().flatten().count(), groups.iter().map(Vec::len).sum::<usize>());
    let text = match arguments.format {
        Format::Json => json!({
            "figure": figure,
            "sentences": sentences,
            "without_candidates": found - sentences,
            "candidates": candidates,
            "first": first,
            "chosen": chosen,
            "best": best,
        })
        .to_string(),
        Format::Text => format!(
            "{candidates} candidates for {sentences} of {found} sentences\n\
             {figure} of the first  {first:6.2}\n\
             {figure} of the chosen {chosen:6.2}\n\
             {figure} of the best   {best:6.2}"
        ),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
