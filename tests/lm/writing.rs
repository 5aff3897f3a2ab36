//! Whatever stops a command, the old file is whole and nothing else is left.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use rand::{Rng, SeedableRng};

use crate::training::long_text;
use crate::{Scratch, command, fixture, text};

/// Each way to write the file `m`, given `text` and `model`.
const WRITERS: [&str; 5] = [
    "train text --output m",
    "train text --output m --layout arpa",
    "train text --output m --layout compact -S 1K -T .",
    "cluster text -k 2 --output m",
    "export model --sqlite m",
];

fn prepared() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("text", long_text(1000)).run("train text --output model", "");
    scratch
}

fn under(limits: &str, scratch: &Scratch, arguments: &str) -> Output {
    let script = format!("{limits}; exec \"$0\" lm {arguments}");
    Command::new("bash")
        .current_dir(scratch.path())
        .args(["-c", &script, env!("CARGO_BIN_EXE_sentval")])
        .output()
        .unwrap()
}

/// A limit on the size of files stands in for a full disk.
#[test]
fn a_disk_that_fills_at_any_point_leaves_the_old_file() {
    let scratch = prepared();
    for arguments in WRITERS {
        scratch.run(arguments, "");
        let kilobytes = (scratch.read("m").len() - 1) / 1024;
        for room in [0, kilobytes / 2, kilobytes] {
            let output = under(&format!("trap '' XFSZ; ulimit -f {room}"), scratch.write("m", "old"), arguments);
            let (message, is_spilling) = (text(&output.stderr), arguments.contains("-S"));
            assert!(message.contains(if is_spilling { "temporary space in ." } else { "cannot write m" }), "{message}");
            assert_eq!((output.status.code(), scratch.files(), scratch.read("m")), (Some(2), 3, b"old".into()));
        }
    }
    scratch.fail("train text --output /dev/full --layout arpa", "", "cannot write /dev/full: No space left");
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_file_or_the_new() {
    let (scratch, mut random) = (prepared(), rand_pcg::Pcg64::seed_from_u64(1));
    for arguments in WRITERS {
        let began = Instant::now();
        scratch.run(arguments, "");
        let (whole_run, new) = (began.elapsed(), scratch.read("m"));
        for _ in 0..12 {
            scratch.write("m", "old");
            let mut child =
                command(scratch.path(), arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole_run.mul_f64(random.random_range(0.0..1.1)));
            child.kill().and_then(|()| child.wait()).unwrap();
            assert!([&b"old"[..], &new].contains(&&*scratch.read("m")), "{arguments}");
            // A file has a temporary name for an instant: before it is written to, or once it is whole.
            for entry in std::fs::read_dir(scratch.path()).unwrap().map(Result::unwrap) {
                let name = entry.file_name().into_string().unwrap();
                if !["m", "model", "text"].contains(&&*name) {
                    assert!([&b""[..], &new].contains(&&*scratch.read(&name)), "{arguments} leaves {name}");
                    std::fs::remove_file(entry.path()).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_killed_training_leaves_no_file() {
    let scratch = Scratch::new();
    let mut train = command(scratch.path(), "train -S 1K -T . --output m");
    let mut child = train.stdin(Stdio::piped()).spawn().unwrap();
    // Once a pipe has taken this much, the model's draft is open and the text has begun to spill.
    child.stdin.as_mut().unwrap().write_all(long_text(30_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.files(), 0);
}

#[test]
fn a_budget_beyond_the_process_limit_is_lowered() {
    let scratch = Scratch::new();
    scratch.write("text", long_text(60_000)).run("train text -o 8 --output free", "");
    for budget in ["", "-S 10G"] {
        let output =
            under("ulimit -d 70000", &scratch, &format!("train text -o 8 --threads 2 -T . --output m {budget}"));
        assert!(output.status.success() && scratch.read("m") == scratch.read("free"), "{}", text(&output.stderr));
    }
}

#[test]
fn nothing_that_is_read_is_written_over() {
    let (scratch, model) = (Scratch::new(), fixture("tiny/toy.o3.arpa"));
    scratch.write("text", "a b").write("model", &model);
    std::os::unix::fs::symlink("text", scratch.path().join("link")).unwrap();
    for arguments in [
        "train text --output link",
        "train --prune 0 text --arpa ./text",
        "train --limit-vocab-file text --output text",
        "cluster text --output text",
        "convert model model",
        "mix model model --fit text --output text",
        "prune model --vocabulary text --output text",
        "export model --sqlite model",
    ] {
        scratch.fail(arguments, "a", "it is an input");
    }
    assert!(text(&under(":", &scratch, "train --output text < text").stderr).contains("it is an input"));
    scratch.fail("train . --output new", "", "it is in a folder of inputs");
    assert_eq!([scratch.read("text"), scratch.read("model")], [b"a b".into(), model]);
}

#[test]
fn a_link_or_a_pipe_is_written_through_and_not_replaced() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink("real.db", scratch.path().join("link.db")).unwrap();
    scratch.run("export @reader/base.arpa --sqlite link.db", "");
    assert!(scratch.read("real.db").starts_with(b"SQLite format 3"));
    std::os::unix::fs::symlink("/dev/stdout", scratch.path().join("pipe")).unwrap();
    assert!(scratch.run("export @reader/base.arpa --sqlite pipe", "") == scratch.read("real.db"));
    scratch.fail("convert @reader/base.arpa pipe", "", "a model file cannot go to a pipe");
}
