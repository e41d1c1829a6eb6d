//! A pipeline's own commands, and what the program lends them.

use std::path::Path;

use clap::{ArgMatches, Parser};
use futures::future::LocalBoxFuture;
use serde_json::Value;
use tidegate_engine::Client;

use crate::{failure::Failure, resources::Resources};

/// The arguments of a command that is short for `run`. It also gets the options of `run`, such as `--yes` and `--out`.
pub trait Shorthand: Parser {
    /// The workflow to run, and its input. A field that is null or an empty list is left to its default.
    fn input(self, host: &dyn Host) -> Result<(&'static str, Value), Failure>;
}

/// The arguments of a command that does work of its own.
pub trait Task: Parser + 'static {
    /// Does the work, and prints its result with [`Host::result`].
    fn run(self, host: &dyn Host) -> impl Future<Output = Result<(), Failure>>;
}

/// A command, as a [`Pipeline`](crate::Pipeline) lists it. Its name and help are those of its `#[command(name = …)]`.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Command {
    /// Its name, help and arguments.
    pub arguments: fn() -> clap::Command,
    /// What it does.
    pub action: Action,
}

/// Work that a command has yet to do.
pub type Work<'a, T = ()> = LocalBoxFuture<'a, Result<T, Failure>>;

type ToInput = fn(&ArgMatches, &dyn Host) -> Result<(&'static str, Value), Failure>;

/// What a [`Command`] does with its arguments.
#[derive(Clone, Copy)]
pub enum Action {
    /// [`Shorthand::input`].
    Shorthand(ToInput),
    /// [`Task::run`].
    Task(for<'a> fn(&'a ArgMatches, &'a dyn Host) -> Work<'a>),
}

impl Command {
    /// The command whose arguments are `A`.
    pub const fn shorthand<A: Shorthand>() -> Self {
        Self { arguments: A::command, action: Action::Shorthand(|given, host| parsed::<A>(given)?.input(host)) }
    }

    /// The command whose arguments are `A`.
    pub const fn task<A: Task>() -> Self {
        let action = Action::Task(|given, host| Box::pin(async move { parsed::<A>(given)?.run(host).await }));
        Self { arguments: A::command, action }
    }
}

fn parsed<A: Parser>(given: &ArgMatches) -> Result<A, Failure> {
    A::from_arg_matches(given).map_err(Failure::bad_input)
}

/// What the program lends a pipeline's commands and importers.
pub trait Host {
    /// The models, the fetcher and the settings.
    fn resources(&self) -> &Resources;

    /// A text file in any common encoding, with `\n` line ends.
    fn read_text(&self, path: &Path) -> Result<String, Failure>;

    /// A file as it is.
    fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, Failure>;

    /// Prints a remark on standard error, unless it is empty.
    fn note(&self, text: &str);

    /// Shows the progress of `length` pieces of work until the result is dropped. Call that with how many more are done.
    fn progress(&self, message: &str, length: usize) -> Box<dyn Fn(usize)>;

    /// Prints the command's result: `document` with `--json`, and else `in_words`.
    fn result(&self, document: Value, in_words: String);

    /// The tenant's client, on a database that is up to date. Nothing connects before this is called.
    fn client(&self) -> Work<'_, Client>;

    /// Downloads the models that `workflow` needs, and checks their keys.
    fn prepare<'a>(&'a self, workflow: &'a str) -> Work<'a>;

    /// Works a new run of `workflow` in this process, and returns its output. It must have no gate.
    fn run<'a>(&'a self, workflow: &'a str, input: Value) -> Work<'a, Value>;
}
