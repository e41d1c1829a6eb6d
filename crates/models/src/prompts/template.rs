//! Jinja, set up so that a value is only ever text.

use minijinja::{AutoEscape, Environment, UndefinedBehavior, syntax::SyntaxConfig, value::Serde};
use serde::Serialize;

pub(super) fn environment<'a>(undefined: UndefinedBehavior) -> Result<Environment<'a>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(undefined);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    Ok(environment)
}

pub(crate) fn render(
    source: &str,
    values: impl Serialize,
    undefined: UndefinedBehavior,
) -> Result<String, minijinja::Error> {
    environment(undefined)?.render_str(source, Serde(values))
}
