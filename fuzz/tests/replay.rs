//! Keeps the targets working, and what they found mended.

use sentval_fuzz::{files, targets};

#[test]
fn every_seed_is_accepted() {
    for target in targets() {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seed", target.name);
        for (number, seed) in seeds.iter().enumerate() {
            assert!((target.run)(seed), "{} refuses its seed {number}", target.name);
        }
    }
}

#[test]
fn every_find_is_accepted_or_refused_as_its_name_says() {
    for folder in files("fuzz/finds", &[""]) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let target = targets().find(|target| target.name == name).unwrap_or_else(|| panic!("no target is {name}"));
        for find in files(&format!("fuzz/finds/{name}"), &[""]) {
            println!("{}", find.display());
            let outcome = if (target.run)(&std::fs::read(&find).unwrap()) { "accepted" } else { "refused" };
            assert_eq!(find.extension().unwrap(), outcome);
        }
    }
}
