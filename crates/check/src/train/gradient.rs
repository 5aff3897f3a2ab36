//! The network's loss and its gradient, by back-propagation.

use crate::network::layers::{BlockValues, Normalized};
use crate::network::matrix::{Matrix, add_scaled, dot};
use crate::network::{FEATURES, GATES, Layer, Pass, Products, Shape};

/// A token as the network is to see it, and what it is to say.
#[derive(Clone, Copy)]
pub struct Target {
    pub features: [u32; FEATURES],
    /// The label of the gap before it and its own, where they have errors.
    pub labels: [Option<u16>; GATES],
}

struct FloatProducts<'a> {
    shape: &'a Shape,
    weights: &'a [f32],
}

impl Products for FloatProducts<'_> {
    fn add(&mut self, layer: Layer, inputs: &[f32], stride: usize, sums: &mut [f32]) {
        let weights = self.shape.matrix(self.weights, layer);
        Matrix::windows(inputs, stride, weights.shape()[0] / stride).add_product(weights, sums);
    }
}

/// The gradient of one share of a batch, and the buffers to find it.
#[derive(Default)]
pub struct Gradient {
    pub weights: Vec<f32>,
    /// For each row of the pass, that of its embedding.
    pub stream: Vec<f32>,
    pub pass: Pass,
    normalized: Vec<f32>,
    hidden: Vec<f32>,
    mixed: Vec<f32>,
    windows: Vec<f32>,
}

impl Gradient {
    /// Finds the gradient of the summed loss over `sentences`, and returns the losses of the gates and the labels.
    pub fn compute(
        &mut self,
        shape: &Shape,
        embeddings: &[f32],
        weights: &[f32],
        sentences: &[Vec<Target>],
    ) -> [f32; 2] {
        let width = shape.width;
        let mut tokens = sentences.iter().flatten();
        self.pass.load(width, sentences.iter().map(Vec::len), |sum| {
            let rows = tokens.next().expect("there is a token for each row").features;
            rows.iter().for_each(|&row| add_scaled(sum, 1.0, &embeddings[row as usize * width..][..width]));
        });
        self.pass.run(shape, weights, &mut FloatProducts { shape, weights }, true);
        zero(&mut self.weights, weights.len());
        zero(&mut self.stream, self.pass.stream.len());
        let losses = self.outputs(shape, weights, sentences);
        through_normalization(&self.pass.states, &self.normalized, &mut self.stream, width);
        for index in (0..shape.blocks).rev() {
            self.block(shape, weights, index);
        }
        losses
    }

    fn outputs(&mut self, shape: &Shape, weights: &[f32], sentences: &[Vec<Target>]) -> [f32; 2] {
        let (width, pass, mut losses) = (shape.width, &self.pass, [0.0; 2]);
        let tokens = || pass.token_rows().zip(sentences.iter().flatten());
        zero(&mut self.normalized, self.stream.len());
        let (gate_rows, gate_biases) = shape.outputs(0..GATES);
        for (row, target) in tokens() {
            let state = pass.state(shape, row);
            for (gate, probability) in shape.gates(weights, state).into_iter().enumerate() {
                let (error, own) =
                    (probability - f32::from(target.labels[gate].is_some()), gate_rows.start + gate * width);
                losses[0] -= (1.0 - error.abs()).max(1e-9).ln();
                self.weights[gate_biases.start + gate] += error;
                add_scaled(&mut self.weights[own..], error, state);
                add_scaled(&mut self.normalized[row * width..], error, &weights[own..own + width]);
            }
        }
        for (gate, choices) in (0..GATES).map(|gate| (gate, shape.choices(gate))) {
            let wrong: Vec<_> =
                tokens().filter_map(|(row, target)| Some((row, usize::from(target.labels[gate]?)))).collect();
            let mut states: Vec<f32> = wrong.iter().flat_map(|&(row, _)| pass.state(shape, row)).copied().collect();
            let mut errors = shape.label_probabilities(weights, &mut FloatProducts { shape, weights }, gate, &states);
            let (rows, biases) = shape.label_outputs(gate);
            for (errors, (_, label)) in errors.chunks_exact_mut(choices.len()).zip(&wrong) {
                losses[1] -= errors[label - choices.start].ln();
                errors[label - choices.start] -= 1.0;
                add_scaled(&mut self.weights[biases.clone()], 1.0, errors);
            }
            let errors = Matrix::new(&errors, choices.len());
            errors.transposed().add_product(Matrix::new(&states, width), &mut self.weights[rows.clone()]);
            errors.product(Matrix::new(&weights[rows], width), &mut states);
            for (of_state, (row, _)) in states.chunks_exact(width).zip(&wrong) {
                add_scaled(&mut self.normalized[row * width..], 1.0, of_state);
            }
        }
        losses
    }

    fn block(&mut self, shape: &Shape, weights: &[f32], index: usize) {
        let (own, values, rows) = (shape.block(index), &self.pass.blocks[index], self.pass.is_token.len());
        let (width, hidden, mixed) = (shape.width, shape.hidden(), shape.mixed());
        let of_stream = Matrix::new(&self.stream, width);
        Matrix::new(&values.hidden, hidden).transposed().product(of_stream, &mut self.weights[own.merge.clone()]);
        self.hidden.resize(rows * hidden, 0.0);
        of_stream.product(Matrix::new(&weights[own.merge], width).transposed(), &mut self.hidden);

        zero(&mut self.mixed, rows * mixed);
        through_activation(shape, &self.pass, values, &mut self.hidden, &mut self.mixed);
        self.mixed.chunks_exact(mixed).for_each(|row| add_scaled(&mut self.weights[own.bias.clone()], 1.0, row));
        let of_mixed = Matrix::new(&self.mixed[mixed..(rows - 1) * mixed], mixed);
        Matrix::windows(&values.input.rows, width, 3)
            .transposed()
            .product(of_mixed, &mut self.weights[own.mix.clone()]);
        self.windows.resize((rows - 2) * 3 * width, 0.0);
        of_mixed.product(Matrix::new(&weights[own.mix], mixed).transposed(), &mut self.windows);

        zero(&mut self.normalized, rows * width);
        for (row, window) in self.windows.chunks_exact(3 * width).enumerate() {
            add_scaled(&mut self.normalized[row * width..], 1.0, window);
        }
        for row in (0..rows).filter(|&row| !self.pass.is_token[row]) {
            self.normalized[row * width..][..width].fill(0.0);
        }
        through_normalization(&values.input, &self.normalized, &mut self.stream, width);
    }
}

fn zero(values: &mut Vec<f32>, length: usize) {
    values.clear();
    values.resize(length, 0.0);
}

fn through_normalization(values: &Normalized, of_output: &[f32], of_input: &mut [f32], width: usize) {
    let rows = values.rows.chunks_exact(width).zip(of_output.chunks_exact(width)).zip(of_input.chunks_exact_mut(width));
    for (((output, of_output), of_input), &factor) in rows.zip(&values.factors) {
        add_scaled(of_input, factor, of_output);
        add_scaled(of_input, -factor * dot(output, of_output) / width as f32, output);
    }
}

fn through_activation(shape: &Shape, pass: &Pass, values: &BlockValues, of_hidden: &mut [f32], of_mixed: &mut [f32]) {
    let (local, running, hidden, mixed) = (shape.local, shape.running, shape.hidden(), shape.mixed());
    for row in pass.token_rows() {
        let rectified = of_hidden[row * hidden..][..local].iter().zip(&values.hidden[row * hidden..]);
        for (of_input, (&of_output, &output)) in of_mixed[row * mixed..].iter_mut().zip(rectified) {
            *of_input = if output > 0.0 { of_output } else { 0.0 };
        }
    }
    let mut average = |row: usize, from: usize, first: usize| {
        let (own, before) = (row * hidden + first, from * hidden + first);
        let (input, gate) = (row * mixed + first, row * mixed + first + 2 * running);
        let [of_own, of_before] =
            of_hidden.get_disjoint_mut([own..own + running, before..before + running]).expect("apart");
        let [of_inputs, of_gates] =
            of_mixed.get_disjoint_mut([input..input + running, gate..gate + running]).expect("apart");
        let (inputs, gates) = (&values.mixed[input..][..running], &values.mixed[gate..][..running]);
        let before = &values.hidden[before..][..running];
        for unit in 0..running {
            let (gate, of_own) = (gates[unit], of_own[unit]);
            let flatness = 4.0 * gate * (1.0 - gate);
            of_inputs[unit] = of_own * gate;
            of_gates[unit] = of_own * (inputs[unit] - before[unit]) * 0.5 * flatness * flatness.abs().sqrt();
            of_before[unit] += of_own * (1.0 - gate);
        }
    };
    pass.token_rows().rev().for_each(|row| average(row, row - 1, local));
    pass.token_rows().for_each(|row| average(row, row + 1, local + running));
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let shape = Shape { words: 6, width: 8, local: 4, running: 2, blocks: 2, labels: 5, insertions: 2 };
        let mut random = crate::train::seeded(1, 1);
        let mut values = |count: usize| (0..count).map(|_| random.random_range(-0.5..0.5)).collect::<Vec<f32>>();
        let (embeddings, weights) = (values(7 * shape.width), values(shape.weights()));
        let token = |word, labels| Target { features: [word, 6, 6, 6], labels };
        let sentences = [
            vec![token(0, [None; 2]), token(1, [Some(1), None]), token(2, [None, Some(3)]), token(3, [None; 2])],
            vec![token(4, [Some(0), Some(4)]), token(5, [None; 2])],
        ];
        let loss = |embeddings: &[f32], weights: &[f32]| -> f32 {
            Gradient::default().compute(&shape, embeddings, weights, &sentences).iter().sum()
        };
        let slope = |values: &[f32], index: usize, loss: &dyn Fn(&[f32]) -> f32| {
            let [below, above] = [-2e-3, 2e-3].map(|step| {
                let mut moved = values.to_vec();
                moved[index] += step;
                loss(&moved)
            });
            (above - below) / 4e-3
        };
        let mut gradient = Gradient::default();
        gradient.compute(&shape, &embeddings, &weights, &sentences);
        let of_weights =
            (0..weights.len()).map(|at| (gradient.weights[at], slope(&weights, at, &|moved| loss(&embeddings, moved))));
        let of_tokens = gradient.pass.token_rows().flat_map(|row| &gradient.stream[row * shape.width..][..shape.width]);
        let of_tokens =
            of_tokens.enumerate().map(|(at, &found)| (found, slope(&embeddings, at, &|moved| loss(moved, &weights))));
        for (found, expected) in of_weights.chain(of_tokens) {
            assert!((found - expected).abs() < 0.02 + 0.02 * expected.abs(), "{found} against {expected}");
        }
    }
}
