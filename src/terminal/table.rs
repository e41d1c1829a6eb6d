//! Lists, times and short texts in words.

use chrono::{DateTime, Local, Utc};
use console::{Alignment, measure_text_width, pad_str, truncate_str};
use tidegate_engine::runs::Page;
pub use tidegate_pipelines::text::counted;

use super::harmless;

pub fn listing<T>(page: &Page<T>, when_empty: &str, header: &[&str], row: impl Fn(&T) -> Vec<String>) -> String {
    if page.items.is_empty() {
        return when_empty.to_owned();
    }
    table(header, page.items.iter().map(row).collect()) + &more(page)
}

pub fn more<T>(page: &Page<T>) -> String {
    page.next.as_ref().map(|cursor| format!("There are more: add --cursor {cursor}")).unwrap_or_default()
}

pub fn table(header: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, header.iter().map(|name| (*name).to_owned()).collect());
    let widths: Vec<usize> = (0..header.len())
        .map(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, width)| pad_str(cell, width + 2, Alignment::Left, None).into_owned())
            .collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

pub fn brief(text: &str, width: usize) -> String {
    truncate_str(&harmless(text).split_whitespace().collect::<Vec<_>>().join(" "), width, "…").into_owned()
}

pub fn time(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%F %T").to_string()
}

pub fn span(seconds: f64) -> String {
    match seconds.max(0.0) as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}
