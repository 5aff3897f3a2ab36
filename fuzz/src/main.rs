//! Runs the target that `FUZZ_TARGET` names under libFuzzer. Its seeds are first written to the folder `FUZZ_CORPUS`.

#![no_main]

use std::path::PathBuf;
use std::process::exit;
use std::sync::LazyLock;
use std::{env, fs};

use sentval_fuzz::{Target, targets};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    targets().find(|target| target.name == name).unwrap_or_else(|| {
        targets().for_each(|target| println!("{}", target.name));
        exit(if name.is_empty() { 0 } else { 2 })
    })
});

fn prepare() {
    // Coverage is counted on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("it is the first pool");
    let seeds = (TARGET.seeds)();
    let Some(corpus) = env::var_os("FUZZ_CORPUS").map(PathBuf::from) else { return };
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| {
    (TARGET.run)(input);
});
