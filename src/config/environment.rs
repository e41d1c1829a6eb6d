//! The variables that set config keys.

use std::{collections::BTreeMap, env, path::Path};

use tidegate_pipelines::Failure;

use crate::{files::read_text, pipelines::Pipelines};

const PREFIX: &str = "TIDEGATE__";

const NAMED: &[(&str, &str)] = &[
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
    ("AZURE_OPENAI_API_KEY", "models.providers.azure.api_key"),
    ("AZURE_OPENAI_ENDPOINT", "models.providers.azure.base_url"),
    ("AWS_BEARER_TOKEN_BEDROCK", "models.providers.bedrock.api_key"),
    ("VERTEX_API_KEY", "models.providers.vertex.api_key"),
    ("MISTRAL_API_KEY", "models.providers.mistral.api_key"),
    ("DEEPSEEK_API_KEY", "models.providers.deepseek.api_key"),
    ("GROQ_API_KEY", "models.providers.groq.api_key"),
    ("OLLAMA_BASE_URL", "models.providers.ollama.base_url"),
    ("LANGSMITH_API_KEY", "models.prompts.langsmith.api_key"),
    ("LANGSMITH_ENDPOINT", "models.prompts.langsmith.base_url"),
    ("TIDEGATE_PROMPTS", "models.prompts.folder"),
    ("TIDEGATE_ALLOW_HOSTS", "fetch.allow_hosts"),
    ("TIDEGATE_PUBLIC_URL", "server.public_url"),
    ("TIDEGATE_LOG_FORMAT", "log.format"),
    ("SMTP_HOST", "mail.host"),
    ("SMTP_PORT", "mail.port"),
    ("SMTP_USER", "mail.user"),
    ("SMTP_PASSWORD", "mail.password"),
    ("SMTP_FROM", "mail.from"),
    ("HITL_REVIEWER_EMAIL", "mail.reviewers"),
    ("OTEL_EXPORTER_OTLP_ENDPOINT", "traces.otlp_endpoint"),
    ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "traces.otlp_endpoint"),
    ("OTEL_EXPORTER_OTLP_HEADERS", "traces.otlp_headers"),
    ("OTEL_SERVICE_NAME", "traces.service_name"),
];

/// Each variable that is set and not empty, with its key and its value. Later ones win.
pub fn settings(pipelines: &Pipelines) -> Result<Vec<(String, String, String)>, Failure> {
    let general = env::vars_os().filter_map(|(name, _)| {
        let name = name.into_string().ok()?;
        let key = name.strip_prefix(PREFIX)?.to_lowercase().replace("__", ".");
        Some((name, key))
    });
    let mut settings = Vec::new();
    // A host that sets PORT routes to it from outside the container. Other programs use the name too, so junk is no error.
    if let Some(port) = env::var("PORT").ok().and_then(|port| port.trim().parse::<u16>().ok()) {
        settings.push(("PORT".to_owned(), "server.listen".to_owned(), format!("0.0.0.0:{port}")));
    }
    let of_pipelines = pipelines.sections().flat_map(|section| {
        section.variables.iter().map(|(name, key)| ((*name).to_owned(), format!("{}.{key}", section.name)))
    });
    for (name, key) in
        NAMED.iter().map(|&(name, key)| (name.to_owned(), key.to_owned())).chain(of_pipelines).chain(general)
    {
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
#[allow(unsafe_code)]
pub fn load_dotenv() -> Result<(), Failure> {
    let path = Path::new(".env");
    if path.is_file() {
        for (name, value) in
            parse_dotenv(&read_text(path)?)?.into_iter().filter(|(name, _)| env::var_os(name).is_none())
        {
            // SAFETY: `main_with` calls this before any thread has started.
            unsafe { env::set_var(name, value) };
        }
    }
    Ok(())
}

/// As in a shell, the last line for a name wins. No error quotes a line, which may hold a secret.
fn parse_dotenv(text: &str) -> Result<BTreeMap<String, String>, Failure> {
    let refuse = |line: Option<usize>, fault: &str| {
        Failure::bad_input(format!(".env{}: {fault}", line.map(|line| format!(", line {line}")).unwrap_or_default()))
    };
    let variables: BTreeMap<String, String> =
        dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>().map_err(|error| {
            let at = if let dotenvy::Error::LineParse(bad, _) = &error { text.find(bad.trim_end()) } else { None };
            let fault =
                "cannot be read; write NAME=value, with 'single quotes' around a value that has spaces or a `$`";
            refuse(at.map(|at| text[..at].matches('\n').count() + 1), fault)
        })?;
    // `$word` stands for a variable, so one that is not set would cut a password short in silence.
    let names_nothing = |line: &&str| {
        let value = line.split_once('=').map_or("", |(_, value)| value.split(" #").next().unwrap_or_default().trim());
        let mut references = value.match_indices('$').filter(|(at, _)| !value[..*at].ends_with('\\')).map(|(at, _)| {
            value[at + 1..]
                .trim_start_matches('{')
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .next()
                .unwrap_or_default()
        });
        !line.trim_start().starts_with('#')
            && !value.starts_with('\'')
            && references.any(|name| !variables.contains_key(name) && (name.is_empty() || env::var_os(name).is_none()))
    };
    match text.lines().position(|line| names_nothing(&line)) {
        Some(place) => Err(refuse(
            Some(place + 1),
            "a `$` names a variable that is not set; put the value in 'single quotes' to keep it",
        )),
        None => Ok(variables),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_wins_and_a_dollar_is_never_dropped_in_silence() {
        let read = parse_dotenv("A=1\nA=2 # $note\nB='pa$word'\nC=${A}x\n# D=$unset\n").unwrap();
        assert_eq!(Vec::from_iter(read.values()), ["2", "pa$word", "2x"]);
        for line in ["KEY=pa$word", "KEY=\"pa$word\"", "KEY=${word}s"] {
            let message = parse_dotenv(&format!("A=1\n{line}\n")).unwrap_err().message;
            assert!(
                message.contains("line 2") && message.contains("single quotes") && !message.contains("word"),
                "{message}"
            );
        }
    }
}
