//! Prompts as templates.

use minijinja::{AutoEscape, Environment, UndefinedBehavior, syntax::SyntaxConfig, value::Serde};
use serde::Serialize;
use tidegate_engine::{StepError, StepResult};

/// A Jinja template. Values are inserted as text, and are never read as a template themselves.
#[derive(Debug, Clone, Copy)]
pub struct Prompt {
    name: &'static str,
    source: &'static str,
}

impl Prompt {
    /// The template `source`, which errors call `name`.
    pub const fn new(name: &'static str, source: &'static str) -> Self {
        Self { name, source }
    }

    /// The prompt for `values`. A value that the template needs and does not get is a fatal error.
    pub fn render(&self, values: impl Serialize) -> StepResult<String> {
        let text = render(self.source, values, UndefinedBehavior::Strict);
        Ok(text
            .map_err(|error| StepError::fatal(format!("the prompt `{}` cannot be rendered: {error}", self.name)))?
            .trim()
            .to_owned())
    }
}

pub(crate) fn render(
    source: &str,
    values: impl Serialize,
    undefined: UndefinedBehavior,
) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(undefined);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.render_str(source, Serde(values))
}
