//! Fitting the weights on held-out text.

use super::weights::Weights;
use super::{CategoryTrainer, Piece, sentences};
use crate::category::lists::Mixture;
use crate::category::reader::{add_evidence, normalize_logs};
use crate::{Model, Options, PREFIX, Result, WordId};

/// At most this share of the text, and this many words, are held out.
const HELD_OUT_SHARE: f64 = 0.1;
const HELD_OUT_WORDS: f64 = 80_000.0;
/// Before any held-out sentence, a category's text is taken to suit its own model this often, with the weight of
/// that many sentences.
const OWN_AFFINITY: f64 = 0.8;
const AFFINITY_SENTENCES: f64 = 5.0;
const AFFINITY_ROUNDS: usize = 30;

impl CategoryTrainer {
    /// The weights of the contexts, and for each category the weights at which its sentences start.
    pub(super) fn fit(&self, prior: &[f64]) -> Result<(Weights, Vec<Vec<f64>>)> {
        // Steps of the golden ratio are evenly spread, and never fall in with categories that take turns.
        let share = HELD_OUT_SHARE.min(HELD_OUT_WORDS / self.text.len() as f64);
        let is_held_out = |number: usize| ((number + 1) as f64 * 0.618_033_988_749_895).fract() < share;
        let part = |wanted| -> Vec<&Piece> {
            self.pieces
                .iter()
                .enumerate()
                .filter(|&(number, _)| is_held_out(number) == wanted)
                .map(|(_, piece)| piece)
                .collect()
        };
        let (training, held_out) = (part(false), part(true));
        if held_out.is_empty() {
            return Ok((Weights::default(), affinities(prior, &[])));
        }
        let options = Options {
            fallback: self.options.ngrams.fallback.or(Options::default().fallback),
            ..self.options.ngrams.clone()
        };
        let fallback = options.fallback;
        let (general, exact) = self.store(&training, options, None, PREFIX)?;
        let estimate =
            |_, pieces: &[&Piece], options| Ok(self.store(pieces, Options { fallback, ..options }, None, PREFIX)?.1);
        let tally = self.tally(&training, general, &exact, estimate)?;
        let ids = self.ids_in(&exact);
        let mut examples: Vec<(usize, Vec<WordId>)> = Vec::new();
        for piece in held_out {
            let renumber = |sentence: &[WordId]| sentence.iter().map(|&word| ids[word as usize]).collect();
            examples.extend(sentences(self.text_of(piece)).map(|words| (piece.category.unwrap_or(0), renumber(words))));
        }
        let weights = Weights::fit(
            &examples.iter().flat_map(|(category, words)| tally.cases(*category, words)).collect::<Vec<_>>(),
        );
        let evidence = evidence(&exact, &tally.mixture(&weights)?, &examples, prior.len());
        Ok((weights, affinities(prior, &evidence)))
    }
}

/// Each sentence's category, and the likelihood of each category's model, up to a factor.
fn evidence(
    general: &Model,
    mixture: &Mixture,
    examples: &[(usize, Vec<WordId>)],
    count: usize,
) -> Vec<(usize, Vec<f64>)> {
    let weigh = |(category, words): &(usize, Vec<WordId>)| {
        let mut likelihoods = vec![0.0; count];
        add_evidence(general, mixture, words, &mut likelihoods);
        normalize_logs(&mut likelihoods);
        (*category, likelihoods)
    };
    examples.iter().map(weigh).collect()
}

/// For each category, how often each category's model is the one to write its sentences, by expectation maximisation.
fn affinities(prior: &[f64], evidence: &[(usize, Vec<f64>)]) -> Vec<Vec<f64>> {
    let fit = |own: usize| {
        let mut assumed: Vec<f64> = prior.iter().map(|share| (1.0 - OWN_AFFINITY) * share).collect();
        assumed[own] += OWN_AFFINITY;
        let sentences: Vec<_> = evidence.iter().filter(|(category, _)| *category == own).collect();
        let improve = |row: Vec<f64>, _| {
            let mut counts: Vec<f64> = assumed.iter().map(|share| share * AFFINITY_SENTENCES).collect();
            for (_, likelihoods) in &sentences {
                let joint = row.iter().zip(likelihoods).map(|(share, likelihood)| share * likelihood);
                let total: f64 = joint.clone().sum();
                counts.iter_mut().zip(joint).for_each(|(count, part)| *count += part / total);
            }
            counts.iter().map(|count| count / (sentences.len() as f64 + AFFINITY_SENTENCES)).collect()
        };
        (0..AFFINITY_ROUNDS).fold(assumed.clone(), improve)
    };
    (0..prior.len()).map(fit).collect()
}
