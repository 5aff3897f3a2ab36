//! Sizes on the command line, and how much memory there is.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory of a system that does not say.
const ASSUMED: u64 = 2 << 30;

/// A number with `b`, `K`, `M`, `G` or `T`, in powers of 1024; `M` may be written `MB` or `MiB`.
fn parse(text: &str, bare_unit: f64) -> Result<u64, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match text[number.len()..].to_lowercase().as_str() {
        "" => Some(bare_unit),
        "b" => Some(1.0),
        unit => (1..).zip(["k", "m", "g", "t", "p"]).find_map(|(power, letter)| {
            matches!(unit.strip_prefix(letter), Some("" | "b" | "ib")).then(|| 1024f64.powi(power))
        }),
    };
    let bytes = unit.zip(number.trim().parse::<f64>().ok()).map(|(unit, number)| unit * number);
    bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as u64).ok_or_else(|| "give a size such as 500M or 2G".into())
}

pub fn parse_file_size(text: &str) -> Result<u64, String> {
    parse(text, 1.0)
}

/// As `lmplz` reads it: a bare number is in kilobytes, and `%` is of all the memory.
pub fn parse_memory(text: &str) -> Result<usize, String> {
    let bytes = match text.strip_suffix('%') {
        Some(percent) => parse(percent, memory().total as f64 / 100.0),
        None => parse(text, 1024.0),
    };
    bytes.map(|bytes| bytes.try_into().unwrap_or(usize::MAX))
}

/// The budget that was asked for, or else half of what is free, which leaves room for the page cache and for other
/// programs. A budget changes no result, so one beyond the limits is lowered rather than left to fail.
pub fn budget(asked: Option<usize>) -> usize {
    let Memory { total, available } = memory();
    let [most, usual] = [total / 5 * 4, available / 2].map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
    asked.map_or(usual, |asked| asked.min(most))
}

struct Memory {
    total: u64,
    available: u64,
}

/// The machine's memory, within the limits of this process and its container.
fn memory() -> Memory {
    measured().filter(|memory| memory.available > 0).unwrap_or(Memory { total: ASSUMED, available: ASSUMED })
}

fn measured() -> Option<Memory> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let own_memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, own_memory);
    let containers = [system.process(pid).and_then(Process::cgroup_limits), system.cgroup_limits()];
    let limits = containers.into_iter().flatten().map(|limits| limits.total_memory);
    #[cfg(target_os = "linux")]
    let limits = {
        use rustix::process::{Resource, getrlimit};
        // The program, its built-in model and its threads take their share of the address space first.
        let mapped = system.process(pid).map_or(0, Process::virtual_memory);
        let room = getrlimit(Resource::As).current.map(|limit| limit.saturating_sub(mapped).max(1));
        limits.chain(room).chain(getrlimit(Resource::Data).current)
    };
    let total = limits.fold(system.total_memory(), u64::min);
    Some(Memory { total, available: system.available_memory().min(total) })
}
