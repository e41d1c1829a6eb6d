//! How things are printed. Results go to standard output; progress, questions and logs to standard error.

mod logging;
pub mod table;
pub mod value;

use std::io::{self, IsTerminal, Write};

use console::style;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

pub use logging::{LogFormat, start_logging};

/// Prints a command's result, as JSON or in words.
pub fn result<T: Serialize>(as_json: bool, value: &T, in_words: impl FnOnce(&T) -> String) {
    let text =
        if as_json { serde_json::to_string_pretty(value).unwrap_or_default() } else { harmless(&in_words(value)) };
    // A reader that has gone, as `head` does, is no error.
    let _ = writeln!(io::stdout(), "{}", text.trim_end());
}

pub fn note(text: &str) {
    if !text.is_empty() {
        let _ = writeln!(io::stderr(), "{}", harmless(text));
    }
}

pub fn error(message: &str) {
    let _ = writeln!(io::stderr(), "{} {}", style("error:").red().bold().for_stderr(), harmless(message));
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// A bar on a terminal, and one line elsewhere.
pub fn progress(message: String, length: usize) -> ProgressBar {
    if !io::stderr().is_terminal() {
        note(&message);
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").unwrap_or(ProgressStyle::default_bar());
    let bar = ProgressBar::new(length as u64).with_style(style).with_message(message);
    bar.tick();
    bar
}

/// A model's or a page's text cannot move the cursor or retitle the window.
pub fn harmless(text: &str) -> String {
    text.chars().filter(|letter| !letter.is_control() || matches!(letter, '\n' | '\t')).collect()
}
