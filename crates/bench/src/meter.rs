//! Processor time and memory, as Linux reports them. Elsewhere each figure is absent.

use std::fs::read_to_string;

/// Linux counts processor time in hundredths of a second, whatever its own tick.
const TICKS_PER_SECOND: f64 = 100.0;

fn sum_of_ticks<'a>(fields: impl Iterator<Item = &'a str>) -> Option<f64> {
    fields.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_PER_SECOND)).sum()
}

pub(crate) fn process_seconds(pid: u32) -> Option<f64> {
    let stat = read_to_string(format!("/proc/{pid}/stat")).ok()?;
    sum_of_ticks(stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2))
}

pub(crate) fn machine_seconds() -> Option<f64> {
    sum_of_ticks(read_to_string("/proc/stat").ok()?.split_whitespace().skip(1).take(3))
}

pub(crate) fn resident_mb(pid: u32) -> Option<f64> {
    let status = read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

pub(crate) fn load() -> Option<f64> {
    read_to_string("/proc/loadavg").ok()?.split(' ').next()?.parse().ok()
}
