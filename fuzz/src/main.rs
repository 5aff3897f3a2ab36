//! Runs the target that `FUZZ_TARGET` names under libFuzzer, or lists the targets. `fuzz/run` sets it up.
//!
//! The seeds are written to the folder `FUZZ_CORPUS`. The first input that panics at each place goes to `FUZZ_FINDS`,
//! and the search goes on, so that one run finds many faults.

#![no_main]

use std::path::PathBuf;
use std::process::exit;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use sentval_fuzz::{Target, targets};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    targets().find(|target| target.name == name).unwrap_or_else(|| {
        targets().for_each(|target| println!("{}", target.name));
        exit(if name.is_empty() { 0 } else { 2 })
    })
});

/// The place and the message of the last panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn folder(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} names a folder")).into()
}

fn prepare() {
    // Coverage is counted on one thread.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("it is the first pool");
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(folder("FUZZ_CORPUS").join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| place.to_string().replace(['/', ':'], "-")).unwrap_or_default();
        *PANIC.lock().expect("nothing panics while it is held") = (place, panic.to_string());
    }));
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| {
    if panic::catch_unwind(|| (TARGET.run)(input)).is_err() {
        let (place, message) = &*PANIC.lock().expect("nothing panics while it is held");
        let find = folder("FUZZ_FINDS").join(format!("panic-{place}"));
        if !find.exists() {
            eprintln!("{message}");
            fs::write(find, input).expect("the find can be written");
        }
    }
});
