//! A cloud's short-lived token, from the program that its users sign in with.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use tokio::{process::Command, sync::Mutex};

use crate::{error::Error, exchange::secret::Secret};

/// Such programs keep a token until it has only minutes left.
const KEPT_FOR: Duration = Duration::from_secs(60);
const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct TokenCommand {
    program: String,
    arguments: Vec<String>,
    last: Mutex<Option<(Instant, Secret)>>,
}

impl TokenCommand {
    pub fn new(provider: &str, command: &[String]) -> Result<Self, Error> {
        let (program, arguments) = command.split_first().ok_or_else(|| {
            Error::Config(format!("the `token_command` of {provider} is empty; list a program and its arguments"))
        })?;
        Ok(Self { program: program.clone(), arguments: arguments.to_vec(), last: Mutex::default() })
    }

    pub async fn token(&self) -> Result<Secret, String> {
        let mut last = self.last.lock().await;
        if let Some((_, token)) = last.as_ref().filter(|(at, _)| at.elapsed() < KEPT_FOR) {
            return Ok(token.clone());
        }
        let refuse =
            |cause: &str| format!("`{}` gave no token ({cause}); check `token_command`, and sign in", self.program);
        let run = Command::new(&self.program).args(&self.arguments).stdin(Stdio::null()).kill_on_drop(true).output();
        let output = tokio::time::timeout(TIMEOUT, run).await.map_err(|_| refuse("it did not end"))?;
        let output = output.map_err(|error| refuse(&error.to_string()))?;
        match String::from_utf8_lossy(&output.stdout).trim() {
            token if output.status.success() && !token.is_empty() => {
                Ok(last.insert((Instant::now(), Secret(token.into()))).1.clone())
            }
            _ => Err(refuse(
                String::from_utf8_lossy(&output.stderr).trim().lines().next().unwrap_or("it printed nothing"),
            )),
        }
    }
}
