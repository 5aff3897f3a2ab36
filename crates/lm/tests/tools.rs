//! Predicting, listing, mixing, pruning and tuning, against brute force.

mod common;

use std::collections::HashMap;

use common::{assert_sums_to_one, cases, corpus, distribution, ids, options, states, train, trainer};
use proptest::collection::vec;
use proptest::prelude::*;
use rand::SeedableRng;
use sentval_lm::rescore::{Hypothesis, Weights, word_errors};
use sentval_lm::{
    ArpaStyle, END, Error, Layout, Markers, Model, Options, Predictor, State, Table, WordId, split_words,
};
use sentval_text::Input;

fn layout(compact: bool) -> Layout {
    if compact { Layout::COMPACT } else { Layout::Fast }
}

/// Each n-gram's words, with its log probability and count.
fn ngrams(model: &Model) -> HashMap<Vec<String>, (f32, Option<u32>)> {
    let mut all = HashMap::new();
    for order in 1..=model.order() {
        let spell = |&word: &WordId| String::from_utf8_lossy(model.vocabulary().word(word)).into_owned();
        let listed = model.for_each_ngram(order, |ngram| {
            all.insert(ngram.words.iter().map(spell).collect(), (ngram.log10, ngram.count));
            Ok::<(), Error>(())
        });
        listed.unwrap();
    }
    all
}

fn last_log10(model: &Model, words: &[String]) -> f32 {
    let mut state: State = State::default();
    ids(model, words).into_iter().fold(0.0, |_, word| model.advance(&mut state, word).log10)
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn a_model_lists_the_ngrams_of_its_text(text in corpus(200), options in options(6), compact: bool) {
        let mut counts = HashMap::<Vec<String>, u32>::new();
        for sentence in &text {
            let marked = [&["<s>".into()], &sentence[..], &["</s>".into()]].concat();
            for ngram in (1..=options.order).flat_map(|n| marked.windows(n)) {
                *counts.entry(ngram.into()).or_default() += 1;
            }
        }
        let threshold = |n: usize| *options.prune.get(n - 1).or(options.prune.last()).unwrap_or(&0) as u32;
        counts.retain(|ngram, count| *count > threshold(ngram.len()) || ngram.len() == 1 && ngram[0].starts_with('<'));
        counts.insert(vec!["<unk>".into()], 0);
        let model = train(&text, &options, layout(compact));
        let listed = ngrams(&model);
        prop_assert_eq!(listed.len(), counts.len());
        for (words, (log10, count)) in listed {
            prop_assert_eq!(count, Some(counts[&words]).filter(|_| !compact));
            prop_assert_eq!(log10, last_log10(&model, &words));
        }
    }

    #[test]
    fn arpa_holds_the_same_model(text in corpus(200), options in options(9)) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        trainer(&text, &options).write_arpa(&ArpaStyle::default(), &mut file).unwrap();
        let (read, direct) = (Model::open(file.path()).unwrap(), train(&text, &options, Layout::Fast));
        prop_assert_eq!(read.sizes(), direct.sizes());
        for ngram in ngrams(&direct).into_keys() {
            for words in [[&ngram[..], &["</s>".into()]].concat(), ngram] {
                prop_assert_eq!(last_log10(&read, &words), last_log10(&direct, &words));
            }
        }
    }

    #[test]
    fn predictions_and_ranks_match_trying_every_word(text in corpus(150), options in options(5), compact: bool) {
        let model = train(&text, &options, layout(compact));
        let predictor = Predictor::new(&model).unwrap();
        for state in states(&model, &text[..text.len().min(4)]) {
            let score = |word| model.advance(&mut { state }, word).log10;
            let mut all: Vec<WordId> = (END..model.vocabulary().len() as WordId).collect();
            all.sort_by(|&one, &other| score(other).total_cmp(&score(one)));
            let next = predictor.after(&state);
            let completing = all.iter().copied().filter(|&word| model.vocabulary().word(word).starts_with(b"w1"));
            for (found, expected) in [(next.top(7), all.clone()), (next.completions(b"w1", 7), completing.collect())] {
                prop_assert!(found.iter().all(|prediction| prediction.log10 == score(prediction.word)));
                let best = expected.into_iter().take(7).map(score);
                prop_assert!(found.iter().map(|prediction| prediction.log10).eq(best));
            }
            for &word in &all {
                prop_assert_eq!(next.rank(word), Some(1 + all.partition_point(|&other| score(other) > score(word))));
            }
        }
    }

    #[test]
    fn mixtures_sum_to_one_and_mix_each_ngram(
        texts in [corpus(50), corpus(50)], options in [options(4), options(4)], weight in 0.05..0.95,
    ) {
        let models = [0, 1].map(|part| train(&texts[part], &options[part], Layout::Fast));
        let weights = [weight, 1.0 - weight];
        let mixture = Table::mix(&models, &weights).unwrap().into_model(Layout::Fast).unwrap();
        assert_sums_to_one(&mixture, &texts.concat());
        for words in models.iter().flat_map(|model| ngrams(model).into_keys()) {
            let last = words.last().unwrap();
            let knowing = models.iter().zip(weights).filter(|(model, _)| model.vocabulary().get(last).is_some());
            let mixed: f64 = knowing.map(|(model, weight)| weight * 10f64.powf(last_log10(model, &words).into())).sum();
            prop_assert!((mixed.log10() - f64::from(last_log10(&mixture, &words))).abs() < 1e-5, "{words:?}");
        }
    }

    #[test]
    fn pruned_models_sum_to_one(text in corpus(60), options in options(5), share in 0.0..1.0, step in 1..4usize) {
        let model = train(&text, &options, Layout::Fast);
        let mut table = Table::from_model(&model).unwrap();
        table.keep_words(model.vocabulary().words().step_by(step));
        let (words, all) = (table.sizes()[0], table.sizes().iter().sum::<u64>());
        let count = words + ((all - words) as f64 * share) as u64;
        table.prune_to_ngrams(count).unwrap();
        prop_assert_eq!(table.sizes().iter().sum::<u64>(), count);
        assert_sums_to_one(&table.into_model(Layout::Fast).unwrap(), &text);
    }

    #[test]
    fn text_is_split_as_the_plain_splitter_does(bytes in "(( |\t|\r|\0|\n|\x0B|é|a|b|abcdefghijk)){0,400}") {
        let lines = bytes.split_terminator('\n');
        let sentences: Vec<Vec<&[u8]>> = lines.clone().map(|line| split_words(line.as_bytes()).collect()).collect();
        let mut trainer = sentval_lm::Trainer::new(Options::default()).unwrap();
        trainer.add_sentence(sentences.concat().into_iter().step_by(2)).unwrap();
        let (model, mut found) = (trainer.into_model(Layout::Fast).unwrap(), Vec::new());
        // Long enough for the second block to find words in the cache.
        let text = lines.map(|line| format!("{line}\n")).collect::<String>().repeat(600);
        let describe = |line: &sentval_lm::Scored, out: &mut Vec<Vec<WordId>>| {
            out.push(line.sentences().flatten().map(|word| word.id).collect());
        };
        let scored = model.score_text(&Input::memory("text", text).into(), Markers::None, describe, |lines| {
            found.extend_from_slice(lines);
            Ok::<(), Error>(())
        });
        scored.unwrap();
        let expected: Vec<_> = sentences.iter().map(|sentence| ids(&model, sentence)).collect();
        prop_assert!(found.iter().eq(expected.iter().cycle().take(600 * expected.len())));
    }

    #[test]
    fn tuned_weights_cannot_be_bettered_by_moving_either(
        lists in vec(vec((-9.0..0.0, -9.0..0.0, 1..8usize, 0..5usize), 1..6), 1..30),
    ) {
        let hypothesis = |&(score, log10, words, errors): &_| Hypothesis { score, log10, words, errors };
        let lists: Vec<Vec<_>> = lists.iter().map(|list| list.iter().map(hypothesis).collect()).collect();
        let tuned = Weights::default().tuned(&lists);
        for step in -50..50 {
            let (word_bonus, model) = (f64::from(step) * 0.21, 1.1f64.powi(step));
            let others = [Weights { word_bonus, ..tuned }, Weights { model, ..tuned }];
            prop_assert!(others.iter().all(|other| tuned.errors(&lists) <= other.errors(&lists)));
        }
    }
}

fn toy() -> Vec<Vec<String>> {
    let text = ["the cat sat", "the cat ran", "the dog sat", "a dog ran off", "the cat sat down", "a bird sat"];
    text.iter().map(|sentence| sentence.split(' ').map(String::from).collect()).collect()
}

#[test]
fn samples_follow_the_distribution() {
    let model = train(&toy(), &Options::default(), Layout::Fast);
    let (predictor, mut random) = (Predictor::new(&model).unwrap(), rand_pcg::Pcg64::seed_from_u64(1));
    for state in states(&model, &toy()[..2]) {
        let (expected, next) = (distribution(&model, state), predictor.after(&state));
        let mut shares = vec![0.0; expected.len()];
        (0..40_000).for_each(|_| shares[next.sample(&mut random) as usize] += 1.0 / 40_000.0);
        assert_eq!(shares[..END as usize], [0.0, 0.0]);
        for (share, probability) in shares.iter().zip(&expected).skip(END as usize) {
            assert!((share - probability / (1.0 - expected[0])).abs() < 0.01, "{share} {probability}");
        }
    }
}

#[test]
fn pruning_drops_the_bigram_whose_loss_changes_the_model_least() {
    let model = train(&toy(), &Options { order: 2, ..Options::default() }, Layout::Fast);
    let all = ngrams(&model);
    let mut table = Table::from_model(&model).unwrap();
    table.prune_to_ngrams(all.len() as u64 - 1).unwrap();
    let kept = ngrams(&table.into_model(Layout::Fast).unwrap());
    let divergence = |bigram: &[String]| {
        let mut state: State = State::default();
        let unigrams = distribution(&model, state);
        model.advance(&mut state, model.vocabulary().id(&bigram[0]));
        let before = distribution(&model, state);
        let backs_off = |&id: &usize| {
            let word = String::from_utf8_lossy(model.vocabulary().word(id as WordId)).into_owned();
            before[id] > 0.0 && (word == bigram[1] || !all.contains_key(&[bigram[0].clone(), word][..]))
        };
        let ids = (0..before.len()).filter(backs_off);
        let weight = ids.clone().map(|id| before[id]).sum::<f64>() / ids.clone().map(|id| unigrams[id]).sum::<f64>();
        let times = f64::from(all[&bigram[..1]].1.unwrap());
        times * ids.map(|id| before[id] * (before[id] / (weight * unigrams[id])).ln()).sum::<f64>()
    };
    let least = all.keys().filter(|words| words.len() == 2).map(|words| divergence(words)).fold(f64::MAX, f64::min);
    assert!((divergence(all.keys().find(|words| !kept.contains_key(*words)).unwrap()) - least).abs() < 1e-6);
}

#[test]
fn word_errors_count_each_kind_once() {
    assert_eq!(word_errors("the black cat sat mat", "the cat sat on rug"), 3);
    assert_eq!(word_errors("", "two words"), 2);
}

/// The right values are those of cc_net 1.0.0 and datatrove 0.10.1.
#[test]
fn documents_are_normalised_as_published_filters_do() {
    use sentval_lm::Normalization::{CcNet, Datatrove};
    for (text, by_ccnet, by_datatrove) in [
        (
            " Café “Zoë” opened in 1998—at 3.50…\nNew\tline ",
            "cafe \"zoe\" opened in 0000 - at 0.00...newline",
            "cafe \"zoe\" opened in 0 - at 0...newline",
        ),
        ("1,000,000. १२٫५ ² １", "0,000,000. 00٫0 ² 0", "0,0. 0 ² 0"),
        ("ΟΔΟΣ İ हिंदी 1\u{301}2", "οδος i हिदी 00", "οδος i हिदी 00"),
        ("\u{1C} \u{301} \u{2329}a\u{9F}．", " <a. ", "<a. "),
    ] {
        assert_eq!([CcNet, Datatrove].map(|normalization| normalization.apply(text)), [by_ccnet, by_datatrove]);
    }
}
