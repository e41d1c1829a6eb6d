//! The variables that set config keys.

use std::{env, path::Path};

use crate::{commands::read_text, failure::Failure};

const PREFIX: &str = "TIDEGATE__";

const NAMED: [(&str, &str); 17] = [
    ("DATABASE_URL", "database.url"),
    ("TIDEGATE_HOME", "database.home"),
    ("TIDEGATE_MODEL", "models.default"),
    ("RESEARCH_MODEL", "models.roles.research"),
    ("DRAFT_MODEL", "models.roles.draft"),
    ("OPENAI_API_KEY", "models.providers.openai.api_key"),
    ("OPENAI_BASE_URL", "models.providers.openai.base_url"),
    ("ANTHROPIC_API_KEY", "models.providers.anthropic.api_key"),
    ("GOOGLE_API_KEY", "models.providers.gemini.api_key"),
    ("OPENROUTER_API_KEY", "models.providers.openrouter.api_key"),
    ("OLLAMA_BASE_URL", "models.providers.ollama.base_url"),
    ("EXA_API_KEY", "search.exa_api_key"),
    ("EXA_BASE_URL", "search.exa_base_url"),
    ("SEARXNG_BASE_URL", "search.searxng_base_url"),
    ("TIDEGATE_ALLOW_HOSTS", "fetch.allow_hosts"),
    ("DUPLICATE_THRESHOLD", "author.duplicate_threshold"),
    ("MIN_WORD_COUNT", "author.min_word_count"),
];

/// Each variable that is set and not empty, with its key and its value. Later ones win.
pub fn settings() -> Result<Vec<(String, String, String)>, Failure> {
    let general = env::vars_os().filter_map(|(name, _)| {
        let name = name.into_string().ok()?;
        let key = name.strip_prefix(PREFIX)?.to_lowercase().replace("__", ".");
        Some((name, key))
    });
    let mut settings = Vec::new();
    for (name, key) in NAMED.into_iter().map(|(name, key)| (name.to_owned(), key.to_owned())).chain(general) {
        match env::var(&name) {
            Ok(value) if !value.trim().is_empty() => settings.push((name, key, value)),
            Err(env::VarError::NotUnicode(_)) => {
                return Err(Failure::bad_input(format!("{name} is not valid UTF-8; set it again")));
            }
            _ => {}
        }
    }
    Ok(settings)
}

/// Adds the variables in `.env`, if there is such a file, to those that are not already set.
pub fn load_dotenv() -> Result<(), Failure> {
    let path = Path::new(".env");
    if !path.is_file() {
        return Ok(());
    }
    let text = read_text(path)?;
    dotenvy::from_read(text.as_bytes()).map_err(|error| {
        // The error quotes the line, which may hold a secret.
        let line = match &error {
            dotenvy::Error::LineParse(bad, _) => {
                text.find(bad.trim_end()).map(|at| text[..at].matches('\n').count() + 1)
            }
            _ => None,
        };
        let place = line.map_or(".env".to_owned(), |line| format!(".env, line {line}"));
        Failure::bad_input(format!(
            "{place}: cannot be read; write NAME=value, with quotation marks around a value that has spaces"
        ))
    })
}
