//! The commands that pipelines bring.

use clap::{ArgMatches, Args};
use serde_json::{Value, json};
use tidegate_pipelines::{
    Exit, Failure,
    command::{Action, Command},
};

use super::{
    follow::FollowOptions,
    parsed,
    start::{self, SubmitOptions},
};
use crate::app::App;

pub fn arguments(command: &Command) -> clap::Command {
    match command.action {
        Action::Shorthand(_) => FollowOptions::augment_args(SubmitOptions::augment_args((command.arguments)())),
        Action::Task(_) => (command.arguments)(),
    }
}

pub async fn execute(app: &App, action: Action, given: &ArgMatches) -> Result<Exit, Failure> {
    let (workflow, mut input) = match action {
        Action::Shorthand(input) => input(given, app)?,
        Action::Task(task) => return task(given, app).await.map(|()| Exit::Done),
    };
    // What was not given is left to its default.
    if let Value::Object(fields) = &mut input {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    start::run(app, workflow, input, parsed(given)?, parsed(given)?).await
}
