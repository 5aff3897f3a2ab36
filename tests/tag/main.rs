//! `sentval tag` and `sentval corpus`, run as a user runs them.

mod bad_input;
mod corpus;
#[cfg(feature = "english")]
mod english;
mod folder;
mod hindi;
mod own_models;
mod scoring;

use folder::Folder;

const TREEBANK: &str = "# text = Dogs don't bark.
1\tDogs\tdog\tNOUN\tNNS\t_\t4\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\tVBP\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
4\tbark\tbark\tVERB\tVB\t_\t0\troot\t_\tSpaceAfter=No
5\t.\t.\tPUNCT\t.\t_\t4\tpunct\t_\t_

";
const CHUNKS: &str = "the DT B-NP\ndog NN I-NP\nruns VBZ B-VP\n\nit PRP B-NP\nbites VBZ B-VP\nmen NNS B-NP\n. . O\n\n";

#[test]
fn every_help_has_an_example() {
    let commands = ["tag", "tag train", "tag run", "tag eval", "tag extract", "tag classes"];
    for command in commands.into_iter().chain([
        "corpus",
        "corpus convert",
        "corpus lint",
        "parse eval",
        "corpus split",
        "corpus stats",
    ]) {
        assert!(Folder::with(&[]).run(&format!("{command} --help"), "").contains("Example"), "{command}");
    }
}
