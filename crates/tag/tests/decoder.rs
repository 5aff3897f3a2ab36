//! The decoder against brute force, and on a very long sequence.

use proptest::prelude::*;
use sentval_tag::decode::{Chain, FORBIDDEN, Posterior, Transitions, Viterbi};

/// A first-order model and a sequence. Label 0 may follow and precede anything, so there is always a path.
#[derive(Debug)]
struct Problem {
    arcs: Vec<Vec<f32>>,
    scores: Vec<Vec<f32>>,
}

fn problems() -> impl Strategy<Value = Problem> {
    prop_oneof![(1..5usize, 0..6usize), (7..11usize, 0..4usize)].prop_flat_map(|(labels, length)| {
        let arc = prop_oneof![4 => -4.0..4.0f32, 1 => Just(FORBIDDEN)];
        let arcs = prop::collection::vec(prop::collection::vec(arc, labels + 1), labels + 1);
        let scores = prop::collection::vec(prop::collection::vec(-6.0..6.0f32, labels), length);
        (arcs, scores).prop_map(|(mut arcs, scores)| {
            arcs[0].iter_mut().for_each(|arc| *arc = arc.max(-4.0));
            arcs.iter_mut().for_each(|row| row[0] = row[0].max(-4.0));
            Problem { arcs, scores }
        })
    })
}

impl Problem {
    fn labels(&self) -> usize {
        self.arcs.len() - 1
    }

    fn with_chain<R>(&self, query: impl FnOnce(&Chain) -> R) -> R {
        let transitions = Transitions::new(self.labels(), |from, to| self.arcs[from][to]).with_handicaps();
        let padded = |row: &Vec<f32>| row.clone().into_iter().chain(std::iter::repeat(9.0)).take(transitions.stride());
        query(&Chain::new(&transitions, &mut self.scores.iter().flat_map(padded).collect::<Vec<_>>()))
    }

    fn score(&self, path: &[usize]) -> f64 {
        let whole = [&[self.labels()], path, &[self.labels()]].concat();
        let arcs = whole.windows(2).filter(|_| !path.is_empty()).map(|pair| self.arcs[pair[0]][pair[1]]);
        arcs.chain(path.iter().zip(&self.scores).map(|(&label, row)| row[label])).map(f64::from).sum()
    }

    /// Every allowed path, best first.
    fn paths(&self) -> Vec<(Vec<usize>, f64)> {
        let (labels, length) = (self.labels(), self.scores.len() as u32);
        let path = |number: usize| (0..length).map(|place| number / labels.pow(place) % labels).collect::<Vec<_>>();
        let mut paths: Vec<_> =
            (0..labels.pow(length)).map(|number| (path(number), self.score(&path(number)))).collect();
        paths.retain(|(_, score)| score.is_finite());
        paths.sort_by(|left, right| right.1.total_cmp(&left.1));
        paths
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_best_path_is_the_best(problem in problems()) {
        let (found, best) = (problem.with_chain(|chain| Viterbi::default().best(chain)), problem.paths()[0].1);
        prop_assert!((found.score - best).abs() < 1e-3 && (problem.score(&found.labels) - best).abs() < 1e-3);
    }

    #[test]
    fn the_n_best_are_the_best_in_order_and_distinct(problem in problems(), count in 0..40usize) {
        let (found, all) = (problem.with_chain(|chain| Viterbi::default().n_best(chain, count)), problem.paths());
        prop_assert_eq!(found.len(), count.min(all.len()));
        for (rank, (path, (_, score))) in found.iter().zip(&all).enumerate() {
            prop_assert!((path.score - score).abs() < 1e-3 && (problem.score(&path.labels) - score).abs() < 1e-3);
            prop_assert!(found[..rank].iter().all(|other| other.labels != path.labels));
        }
    }

    #[test]
    fn marginals_are_sums_over_paths(problem in problems()) {
        let (mut posterior, paths) = (Posterior::default(), problem.paths());
        let partition: f64 = paths.iter().map(|(_, score)| score.exp()).sum();
        prop_assert!((problem.with_chain(|chain| posterior.compute(chain)) - partition.ln()).abs() < 1e-3);
        for position in 0..problem.scores.len() {
            let mut shares = vec![0.0; problem.labels()];
            paths.iter().for_each(|(path, score)| shares[path[position]] += score.exp() / partition);
            for (share, &marginal) in shares.iter().zip(posterior.marginals(position)) {
                prop_assert!((f64::from(marginal) - share).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn a_million_items_neither_underflow_nor_lose_precision() {
    const LENGTH: usize = 1_000_000;
    let transitions = Transitions::new(2, |_, _| -3.0);
    let mut scores = vec![-50.0; LENGTH * transitions.stride()];
    (0..LENGTH).for_each(|position| scores[position * transitions.stride() + position % 2] = -49.5);
    let (chain, mut posterior) = (Chain::new(&transitions, &mut scores), Posterior::default());

    let per_item = -52.5 + (1.0 + (-0.5f64).exp()).ln();
    assert!((posterior.compute(&chain) / LENGTH as f64 - per_item).abs() < 1e-4);
    for position in [0, LENGTH / 2, LENGTH - 2] {
        assert!((posterior.marginals(position)[0] - 1.0 / (1.0 + (-0.5f32).exp())).abs() < 1e-5);
    }
    let paths = Viterbi::default().n_best(&chain, 2);
    assert!(paths[0].labels.iter().enumerate().all(|(position, &label)| label == position % 2));
    assert_eq!(paths[0].score - paths[1].score, 0.5);
}

#[test]
fn a_forced_label_is_certain_however_badly_it_scores() {
    let transitions = Transitions::new(2, |_, to| if to == 1 { FORBIDDEN } else { -16.0 });
    let mut scores: Vec<f32> =
        (0..4 * transitions.stride()).map(|at| if at % 2 == 0 { -200.0 } else { 200.0 }).collect();
    let mut posterior = Posterior::default();
    posterior.compute(&Chain::new(&transitions, &mut scores));
    assert!((0..4).all(|position| (posterior.marginals(position)[0] - 1.0).abs() < 1e-5));
}
