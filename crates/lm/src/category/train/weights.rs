//! How far each context trusts the general model, the category and the shorter context.
//!
//! The first two weights, relative to the third, are log-linear in what is known of the context. They are fitted to
//! held-out words by Newton's method, with the outer product of the gradients for a Hessian (Berndt and others, 1974).

const FEATURES: usize = 13;
/// Contexts longer than this share its parameters.
const LEVELS: usize = 4;
const PARAMETERS: usize = LEVELS * 2 * FEATURES;
/// How strongly the parameters are held to zero, where all three parts count alike.
const RIDGE: f64 = 1.0;
const MAX_LOGIT: f32 = 8.0;
const MAX_ROUNDS: usize = 20;
const MAX_HALVINGS: usize = 8;
/// Fitting ends when a round gains less than this for each word, in nats.
const TOLERANCE: f64 = 2e-5;
const LEAST_MASS: f32 = 1e-4;

/// The words that follow a context.
#[derive(Clone, Copy, Default)]
pub(super) struct Followers {
    /// The sum of their shares.
    mass: f32,
    tokens: u32,
    pub types: u32,
}

impl Followers {
    pub fn add(&mut self, share: f32, count: u32) {
        *self = Self { mass: self.mass + share, tokens: self.tokens + count, types: self.types + 1 };
    }

    fn leftover(&self) -> f32 {
        (1.0 - self.mass).max(LEAST_MASS)
    }
}

/// A context, as one category sees it.
pub(super) struct Situation {
    first_parameter: usize,
    features: [f32; FEATURES],
    /// What the general shares, the category's own and the shorter context's probabilities sum to, unweighted.
    masses: [f32; 3],
}

fn scaled_log(value: f32) -> f32 {
    value.ln() / 3.0
}

impl Situation {
    pub fn unlisted(level: usize, general: Followers) -> Self {
        let (tokens, types) = (scaled_log(general.tokens as f32), scaled_log(general.types as f32));
        let mut features = [0.0; FEATURES];
        features[..4].copy_from_slice(&[1.0, tokens, types, tokens * tokens / 2.0]);
        let first_parameter = level.min(LEVELS - 1) * 2 * FEATURES;
        Self { first_parameter, features, masses: [general.mass, 0.0, general.leftover()] }
    }

    /// `size` is the category's share of the text.
    pub fn listed(level: usize, general: Followers, own: Followers, liked_mass: f32, size: f32) -> Self {
        let mut situation = Self::unlisted(level, general);
        let [tokens, types] = [own.tokens, own.types].map(|count| scaled_log(count.max(1) as f32));
        situation.features[4..].copy_from_slice(&[
            1.0,
            f32::from(own.types > 0),
            tokens,
            types,
            tokens * tokens / 2.0,
            scaled_log(size),
            own.leftover().ln(),
            general.leftover().ln(),
            liked_mass.max(LEAST_MASS).ln(),
        ]);
        situation.masses[..2].copy_from_slice(&[liked_mass, own.mass]);
        situation
    }
}

/// A held-out word: its probability without a context, and what each longer context adds.
pub(super) struct Case {
    pub unigram: f32,
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    pub situation: Situation,
    pub general: f32,
    pub own: f32,
}

#[derive(Clone)]
pub(super) struct Weights([f32; PARAMETERS]);

impl Default for Weights {
    fn default() -> Self {
        Self([0.0; PARAMETERS])
    }
}

impl Weights {
    /// What a context multiplies the general share, the category's own and the shorter context's probability by.
    pub fn of(&self, Situation { first_parameter, features, masses }: &Situation) -> [f32; 3] {
        let [general, own] = [0, FEATURES].map(|offset| {
            let terms =
                features.iter().zip(&self.0[first_parameter + offset..]).map(|(feature, weight)| feature * weight);
            terms.sum::<f32>().clamp(-MAX_LOGIT, MAX_LOGIT).exp()
        });
        let total = general * masses[0] + own * masses[1] + masses[2];
        [general / total, own / total, masses[2] / total]
    }

    /// A word's probability. `gradient`, unless it is empty, is given that of its logarithm.
    fn probability(&self, case: &Case, gradient: &mut [f32]) -> f32 {
        let mut probability = case.unigram.max(f32::MIN_POSITIVE);
        gradient.fill(0.0);
        for Step { situation, general, own } in &case.steps {
            let (weights, shorter) = (self.of(situation), probability);
            probability = (weights[0] * general + weights[1] * own + weights[2] * shorter).max(f32::MIN_POSITIVE);
            if !gradient.is_empty() {
                gradient.iter_mut().for_each(|slope| *slope *= weights[2] * shorter / probability);
                for (part, share) in [general, own].into_iter().enumerate() {
                    let by_logit = weights[part] * (share / probability - situation.masses[part]);
                    let slopes = &mut gradient[situation.first_parameter + part * FEATURES..];
                    slopes.iter_mut().zip(situation.features).for_each(|(slope, feature)| *slope += by_logit * feature);
                }
            }
        }
        probability
    }

    fn objective(&self, cases: &[Case]) -> f64 {
        let penalty: f64 = self.0.iter().map(|&parameter| RIDGE / 2.0 * f64::from(parameter).powi(2)).sum();
        cases.iter().map(|case| f64::from(self.probability(case, &mut []).ln())).sum::<f64>() - penalty
    }

    fn newton_step(&self, cases: &[Case]) -> Vec<f64> {
        let used = cases.iter().map(|case| case.steps.len()).max().unwrap_or(0).min(LEVELS) * 2 * FEATURES;
        let mut slopes: Vec<f64> = self.0[..used].iter().map(|&parameter| -RIDGE * f64::from(parameter)).collect();
        let (mut curvature, mut gradient) = (vec![vec![0.0; used]; used], vec![0.0; used]);
        for case in cases {
            self.probability(case, &mut gradient);
            for (row, slope) in
                gradient.iter().map(|&slope| f64::from(slope)).enumerate().filter(|&(_, slope)| slope != 0.0)
            {
                slopes[row] += slope;
                let lower = curvature[row][..=row].iter_mut().zip(&gradient);
                lower.for_each(|(sum, &other)| *sum += slope * f64::from(other));
            }
        }
        (0..used).for_each(|row| curvature[row][row] += RIDGE);
        solve(curvature, slopes)
    }

    pub fn fit(cases: &[Case]) -> Self {
        let mut weights = Self::default();
        let mut best = weights.objective(cases);
        for _ in 0..MAX_ROUNDS {
            let step = weights.newton_step(cases);
            let attempt = |halvings| {
                let mut moved = weights.clone();
                moved
                    .0
                    .iter_mut()
                    .zip(&step)
                    .for_each(|(parameter, step)| *parameter += *step as f32 / (1 << halvings) as f32);
                Some((moved.objective(cases), moved)).filter(|&(objective, _)| objective > best)
            };
            let Some((objective, moved)) = (0..MAX_HALVINGS).find_map(attempt) else { break };
            weights = moved;
            if objective - std::mem::replace(&mut best, objective) < TOLERANCE * cases.len() as f64 {
                break;
            }
        }
        weights
    }
}

/// Solves a positive definite system, given as its lower triangle, by Cholesky's method.
fn solve(mut lower: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f64>();
    for row in 0..right.len() {
        for column in 0..=row {
            let rest = lower[row][column] - dot(&lower[row][..column], &lower[column]);
            lower[row][column] = if column == row { rest.sqrt() } else { rest / lower[column][column] };
        }
        right[row] = (right[row] - dot(&lower[row][..row], &right)) / lower[row][row];
    }
    for row in (0..right.len()).rev() {
        let later: f64 = (row + 1..right.len()).map(|below| lower[below][row] * right[below]).sum();
        right[row] = (right[row] - later) / lower[row][row];
    }
    right
}
