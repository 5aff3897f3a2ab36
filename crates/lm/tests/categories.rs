//! Category models, against sums, plain models and sentences that start alike.

mod common;

use common::{Corpus, cases, corpus, ids};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use sentval_lm::{
    BEGIN, Categories, CategoryOptions, CategoryTrainer, END, Layout, Markers, Mode, Model, Options, PREFIX, Predictor,
    Reader, Scoring, WordId,
};
use sentval_store::{Store, Writer};
use sentval_text::Input;

fn store(trainer: &CategoryTrainer, layout: Layout) -> Store {
    let mut writer = Writer::in_memory();
    trainer.write(layout, &mut writer, PREFIX).unwrap();
    Store::from_bytes(writer.finish().unwrap()).unwrap()
}

/// The sentences take turns in the categories `0`, `1` and so on.
fn trainer(corpus: &Corpus, categories: usize, ngrams: Options) -> CategoryTrainer {
    let mut trainer = CategoryTrainer::new(CategoryOptions { ngrams, ..CategoryOptions::default() }).unwrap();
    for (number, sentence) in corpus.iter().enumerate() {
        trainer.add_document(Some(&(number % categories).to_string()), [sentence]).unwrap();
    }
    trainer
}

fn open(trainer: &CategoryTrainer, layout: Layout) -> Categories {
    Categories::from_store(&store(trainer, layout), PREFIX).unwrap()
}

fn options() -> impl Strategy<Value = Options> {
    common::options(6).prop_map(|options| Options { interpolate_unigrams: true, ..options })
}

fn modes(model: &Categories) -> impl Iterator<Item = Mode> + use<> {
    let categories = [None, Some(model.categories().len() - 1)];
    categories.into_iter().flat_map(|category| [false, true].map(|pure| Mode { category, pure }))
}

fn sentence(model: &Model, words: &[String]) -> Vec<WordId> {
    [ids(model, words), vec![END]].concat()
}

/// The score of each word of each line, by the path that whole texts take.
fn score_text(model: &Categories, mode: Mode, carry: bool, markers: Markers, lines: &[Vec<String>]) -> Vec<Vec<f32>> {
    let text: String = lines.iter().map(|words| words.join(" ") + "\n").collect();
    let category = mode.category.map(|number| model.categories()[number].name.clone());
    let (corpus, mut scores) = (sentval_lm::Corpus { category, ..Input::memory("text", text).into() }, Vec::new());
    let scoring = Scoring { model, tokenizer: model.general().tokenizer(), pure: mode.pure, carry, markers };
    let keep = |lines: &[Vec<f32>]| -> sentval_lm::Result<()> {
        scores.extend_from_slice(lines);
        Ok(())
    };
    scoring
        .score_text(
            &corpus,
            |line, _, out| out.push(line.sentences().flatten().map(|word| word.score.log10).collect()),
            keep,
        )
        .unwrap();
    scores
}

fn assert_distribution(model: &Categories, reader: &Reader, predictor: &Predictor, tolerance: f64) {
    let log10 = |word| f64::from(reader.clone().advance(word).log10);
    let words = model.general().vocabulary().len();
    let mass: f64 = (0..words as WordId).filter(|&word| word != BEGIN).map(|word| 10f64.powf(log10(word))).sum();
    assert!((mass - 1.0).abs() < tolerance, "the mass is {mass}");
    let predictions = reader.next(predictor).top(usize::MAX);
    assert_eq!(predictions.len(), words - 2);
    assert!(predictions.iter().all(|next| (f64::from(next.log10) - log10(next.word)).abs() < 1e-4));
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn every_mode_sums_to_one(
        text in corpus(80), unseen in corpus(3), options in options(), count in 1..20usize, is_compact: bool
    ) {
        let model = open(&trainer(&text, count, options), if is_compact { Layout::COMPACT } else { Layout::Fast });
        let predictor = Predictor::new(model.general()).unwrap();
        for mode in modes(&model) {
            let mut reader = model.reader(mode).unwrap();
            for words in [&text[0], &unseen[0]] {
                for word in sentence(model.general(), words) {
                    assert_distribution(&model, &reader, &predictor, if is_compact && mode.pure { 0.05 } else { 2e-4 });
                    reader.advance(word);
                }
                reader.next_sentence(Markers::Sentence);
            }
        }
    }

    /// A reader cannot see later words, so a text that scores as it does depends on none.
    #[test]
    fn no_score_depends_on_later_words(
        text in corpus(80), unseen in corpus(40), options in options(), count in 1..20usize, carry: bool, bare: bool
    ) {
        let (model, lines) = (open(&trainer(&text, count, options), Layout::Fast), [&text[..1], &unseen[..]].concat());
        let markers = if bare { Markers::None } else { Markers::Sentence };
        for mode in modes(&model) {
            let mut reader = model.reader(mode).unwrap();
            for (words, scores) in lines.iter().zip(score_text(&model, mode, carry, markers, &lines)) {
                reader.restart(markers);
                let ids = &sentence(model.general(), words)[..words.len() + usize::from(!bare)];
                prop_assert_eq!(ids.iter().map(|&word| reader.advance(word).log10).collect::<Vec<_>>(), scores);
                if carry && !words.is_empty() { reader.next_sentence(markers) } else { reader = model.reader(mode).unwrap() }
            }
        }
    }

    #[test]
    fn another_layout_keeps_the_categories(text in corpus(80), options in options(), count in 1..20usize) {
        let converted = |model: &Categories, layout| {
            let mut writer = Writer::in_memory();
            model.write(layout, model.general().tokenizer(), &mut writer, PREFIX).unwrap();
            Categories::from_store(&Store::from_bytes(writer.finish().unwrap()).unwrap(), PREFIX).unwrap()
        };
        let fast = open(&trainer(&text, count, options), Layout::Fast);
        let compact = converted(&fast, Layout::COMPACT);
        for other in [converted(&compact, Layout::Fast), compact] {
            prop_assert_eq!(other.categories(), fast.categories());
            for mode in modes(&fast) {
                let [old, new] = [&fast, &other].map(|model| score_text(model, mode, true, Markers::Sentence, &text));
                let tolerance = if mode.pure { 0.05 } else { 0.0 };
                prop_assert!(old.concat().iter().zip(new.concat()).all(|(old, new)| (old - new).abs() <= tolerance));
            }
        }
    }

    #[test]
    fn the_general_and_pure_models_are_plain_ones(text in corpus(60), options in options()) {
        let model = open(&trainer(&text, 2, options.clone()), Layout::Fast);
        let vocabulary_pad = model.general().vocabulary().len() as u64 - 1;
        let own: Corpus = text.iter().step_by(2).cloned().collect();
        let general = common::train(&text, &options, Layout::Fast);
        let pure = common::train(&own, &Options { vocabulary_pad, ..options }, Layout::Fast);
        let scores = |model: &Model, words: &[String]| -> Vec<f32> {
            let mut state: sentval_lm::State = model.begin();
            sentence(model, words).into_iter().map(|word| model.advance(&mut state, word).log10).collect()
        };
        let mode = Mode { category: Some(0), pure: true };
        for (words, found) in text.iter().zip(score_text(&model, mode, false, Markers::Sentence, &text)) {
            prop_assert_eq!(found, scores(&pure, words));
            prop_assert_eq!(scores(model.general(), words), scores(&general, words));
        }
    }
}

/// Sentences in which a third of the words are their topic's own.
fn topical(topics: impl Iterator<Item = usize>, seed: u64) -> Corpus {
    let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
    let mut word = move |topic| match (random.random_bool(1.0 / 3.0), 300f64.powf(random.random()) as u32) {
        (true, rank) => format!("t{topic}-{rank}"),
        (false, rank) => format!("w{rank}"),
    };
    topics.map(|topic| (0..14).map(|_| word(topic)).collect()).collect()
}

fn three_topics() -> Categories {
    open(&trainer(&topical((0..900).map(|number| number % 3), 1), 3, Options::default()), Layout::Fast)
}

#[test]
fn categories_beat_the_general_model_and_knowing_beats_inferring() {
    let (model, test) = (three_topics(), topical([2; 100].into_iter(), 2));
    let total = |category, carry| -> f32 {
        score_text(&model, Mode { category, pure: false }, carry, Markers::Sentence, &test).concat().iter().sum()
    };
    let mut batch = sentval_lm::Batch::default();
    for words in &test {
        batch.push_sentence(ids(model.general(), words));
    }
    model.general().score_batch(&mut batch);
    let general: f32 = (0..batch.len()).map(|sentence| batch.log10(sentence)).sum();
    let totals = [general, total(Some(0), false), total(None, false), total(None, true), total(Some(2), false)];
    assert!(totals[0] + 100.0 < totals[2] && totals[1..].is_sorted(), "{totals:?}");
}

#[test]
fn the_posterior_after_a_sentence_is_its_classification() {
    let model = three_topics();
    let scored = model.score_sentence("w1 t1-40 w2 zebra").unwrap();
    let words = ["w1", "t1-40", "w2", "zebra"].map(String::from);
    let classified = model.classify([sentence(model.general(), &words)], false);
    assert!(scored.posterior.iter().zip(&classified).all(|(&one, other)| (f64::from(one) - other).abs() < 1e-5));
    assert_eq!((scored.totals.tokens, scored.totals.oovs), (5, 1));
    assert!(classified[1] > 0.5 && model.classify([sentence(model.general(), &words)], true)[1] > 0.5);
}

#[test]
fn ten_thousand_words_do_not_underflow_and_can_change_their_category() {
    let model = three_topics();
    let words = [topical([0; 650].into_iter(), 3).concat(), topical([1; 65].into_iter(), 4).concat()].concat();
    for mode in modes(&model) {
        let scores = score_text(&model, mode, false, Markers::Sentence, std::slice::from_ref(&words)).concat();
        assert!(scores.len() > 10_000 && scores.iter().all(|score| (-12.0..0.0).contains(score)));
    }
    assert!(model.score_sentence(&words.join(" ")).unwrap().posterior[1] > 0.99);
    assert!([false, true].iter().all(|&pure| model.classify([sentence(model.general(), &words)], pure)[0] > 0.99));
}

#[test]
fn clustering_finds_the_topics_and_uses_order_only_where_it_tells() {
    for is_ordered in [false, true] {
        let topic = |number: usize| if is_ordered { number / 250 % 3 } else { (number * number + number / 7) % 3 };
        let mut trainer = CategoryTrainer::new(CategoryOptions::default()).unwrap();
        let mut text = topical((0..1500).map(topic), 5);
        for (number, sentence) in text.iter_mut().enumerate() {
            sentence.extend(is_ordered.then(|| format!("name{}", number / 4)));
            trainer.add_document(None, [sentence]).unwrap();
        }
        assert!(trainer.write(Layout::Fast, &mut Writer::in_memory(), PREFIX).is_err());
        assert_eq!(trainer.cluster(3, 0).unwrap().used_order, is_ordered);
        let mut found: Vec<String> = Vec::new();
        for cluster in trainer.categories() {
            found.push(cluster.typical[0][..2].into());
            assert!(cluster.typical.iter().all(|word| word.starts_with(&cluster.typical[0][..2])), "{cluster:?}");
        }
        found.sort();
        assert_eq!(found, ["t0", "t1", "t2"]);
    }
}

#[test]
fn damaged_categories_are_refused_or_used_without_a_panic() {
    let text = topical((0..60).map(|number| number % 6), 6);
    let (sound, mut random) =
        (store(&trainer(&text, 6, Options::default()), Layout::Fast), rand_pcg::Pcg64::seed_from_u64(7));
    let (names, mut refused): (Vec<_>, _) = (sound.sections().filter(|(name, _)| name.contains(".by.")).collect(), 0);
    for &(name, size) in names.iter().cycle().take(180) {
        let (mut bytes, mut writer) = (sound.bytes(name).unwrap().to_vec(), Writer::in_memory());
        (0..1 + size / 20).for_each(|_| bytes[random.random_range(0..size)] = random.random());
        bytes.truncate(if random.random_bool(0.3) { size / 8 * 4 } else { size });
        writer.add(name, &bytes).unwrap();
        let store = sound.clone().overlaid(Store::from_bytes(writer.finish().unwrap()).unwrap());
        let Ok(model) = Categories::from_store(&store, PREFIX) else {
            refused += 1;
            continue;
        };
        let predictor = Predictor::new(model.general()).unwrap();
        for mode in modes(&model) {
            assert_eq!(score_text(&model, mode, true, Markers::Sentence, &text[..9]).len(), 9);
            assert_eq!(model.reader(mode).unwrap().next(&predictor).top(2).len(), 2);
        }
    }
    assert!((20..100).contains(&refused), "{refused}");
}
