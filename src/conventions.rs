//! What the options of every command have in common.

use clap::{Arg, Command};

/// Gives a command and all below it `-m` for `--model` and `-o` for `--output`, and choices that ignore letter case.
pub fn apply(command: Command) -> Command {
    // Where n-grams are counted, `-o` is the order, as in KenLM.
    let is_o_free = command.get_arguments().all(|option| option.get_short() != Some('o'));
    let conform = |option: Arg| match option.get_long() {
        Some("model") => option.short('m').value_name("MODEL"),
        Some("output") if is_o_free => option.short('o'),
        _ if option.get_action().takes_values() && !option.get_possible_values().is_empty() => option.ignore_case(true),
        _ => option,
    };
    command.mut_args(conform).mut_subcommands(apply)
}
