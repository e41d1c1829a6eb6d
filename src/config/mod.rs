//! Settings: defaults, then the config file, then the environment. Flags come last, in the commands.

mod environment;
mod layers;

use std::{
    collections::BTreeMap,
    num::NonZeroU8,
    path::{Path, PathBuf},
};

use secrecy::SecretString;
use serde::Deserialize;
use tidegate_delivery::{Courier, DeliverConfig, MailConfig, Mailer, NotifyConfig, Settings, TracesConfig};
use tidegate_engine::{DEFAULT_TENANT, Error, Limits, ops::DEFAULT_POOL_SIZE, outbox::Occasion, runs::ScheduleSpec};
use tidegate_models::ModelsConfig;
use tidegate_pipelines::{Failure, Fetcher};
use tidegate_worker::Worker;

pub use environment::load_dotenv;

use crate::{
    files::read_text,
    pipelines::{Pipelines, refuse_twins},
    terminal::LogFormat,
};
use layers::Layers;

pub const DEFAULT_FILE: &str = "tidegate.toml";
const EXAMPLE: &str = include_str!("../../config/tidegate.toml");

/// A file that states every setting.
pub fn example(pipelines: &Pipelines) -> String {
    let parts = pipelines.iter().map(|pipeline| pipeline.example_settings).filter(|part| !part.is_empty());
    Vec::from_iter([EXAMPLE].into_iter().chain(parts)).join("\n")
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub apps: Vec<String>,
    pub langgraph: serde_json::Map<String, serde_json::Value>,
    pub database: DatabaseConfig,
    pub server: ServerConfig,
    pub worker: WorkerConfig,
    pub models: ModelsConfig,
    pub fetch: FetchConfig,
    pub limits: Limits,
    pub log: LogConfig,
    pub mail: MailConfig,
    pub notify: BTreeMap<String, NotifyConfig>,
    pub deliver: BTreeMap<String, DeliverConfig>,
    pub traces: TracesConfig,
    pub retention: RetentionConfig,
    pub schedules: Option<BTreeMap<String, ScheduleSpec>>,
    /// The sections of the pipelines.
    #[serde(skip)]
    pub settings: tidegate_pipelines::settings::Settings,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogConfig {
    pub format: LogFormat,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RetentionConfig {
    pub days: Option<f64>,
    pub audit_days: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DatabaseConfig {
    pub url: Option<SecretString>,
    pub home: Option<PathBuf>,
    pub pool_size: u32,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    pub listen: String,
    pub public_url: Option<String>,
    pub sign_in_link: bool,
    pub budget_groups: Vec<String>,
    pub oidc: Option<tidegate_api::OidcConfig>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkerConfig {
    pub concurrency: usize,
    pub processes: NonZeroU8,
    pub lease_seconds: f64,
    pub poll_milliseconds: u64,
    pub queues: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FetchConfig {
    pub allow_hosts: Vec<String>,
    pub timeout_seconds: f64,
    pub contact: Option<String>,
    pub proxy_is_guard: bool,
}

impl Default for FetchConfig {
    fn default() -> Self {
        Self {
            allow_hosts: Vec::new(),
            timeout_seconds: Fetcher::DEFAULT_TIMEOUT.as_secs_f64(),
            contact: None,
            proxy_is_guard: false,
        }
    }
}

impl Default for DatabaseConfig {
    fn default() -> Self {
        Self { url: None, home: None, pool_size: DEFAULT_POOL_SIZE }
    }
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            listen: "127.0.0.1:8080".to_owned(),
            public_url: None,
            sign_in_link: true,
            budget_groups: Vec::new(),
            oidc: None,
        }
    }
}

impl Default for WorkerConfig {
    fn default() -> Self {
        Self {
            concurrency: Worker::DEFAULT_CONCURRENCY,
            lease_seconds: Worker::DEFAULT_LEASE.as_secs_f64(),
            poll_milliseconds: Worker::DEFAULT_POLL_INTERVAL.subsec_millis().into(),
            processes: NonZeroU8::MIN,
            queues: None,
        }
    }
}

impl Config {
    pub fn load(file: Option<&Path>, pipelines: &Pipelines) -> Result<Self, Failure> {
        let own = EXAMPLE
            .lines()
            .filter_map(|line| line.trim_start_matches("# ").strip_prefix('[')?.split(['.', ']']).next());
        let own = std::collections::BTreeSet::from_iter(own);
        refuse_twins("section of the config", own.into_iter().chain(pipelines.sections().map(|section| section.name)))?;
        let mut layers = Layers::new(pipelines);
        if let Some(file) = file.or(Some(Path::new(DEFAULT_FILE)).filter(|file| file.exists())) {
            layers.add_file(file, &read_text(file)?)?;
        }
        for (variable, key, value) in environment::settings(pipelines)? {
            layers.add_variable(&variable, &key, &value)?;
        }
        layers.finish()
    }

    /// The settings of a courier whose links lead to `server.public_url`, or else to `address`.
    pub fn delivery(&self, address: &str) -> Settings {
        let mut settings = Settings::default();
        settings.public_url = self.server.public_url.clone().unwrap_or_else(|| {
            format!("http://{}", address.replace("0.0.0.0:", "localhost:").replace("[::]:", "localhost:"))
        });
        (settings.mail, settings.notify, settings.traces) =
            (self.mail.clone(), self.notify.clone(), self.traces.clone());
        settings.deliver = self.deliver.clone();
        settings
    }

    /// Refuses what the types alone do not, and adds the receivers of the pipelines' results.
    fn complete(&mut self, pipelines: &Pipelines) -> Result<(), Error> {
        let ranges = [
            ("database.pool_size", self.database.pool_size >= 3, "must be at least 3"),
            ("worker.concurrency", self.worker.concurrency >= 1, "must be at least 1"),
            (
                "worker.lease_seconds",
                (0.5..=86_400.0).contains(&self.worker.lease_seconds),
                "must be from 0.5 to 86400",
            ),
            (
                "worker.poll_milliseconds",
                (1..=60_000).contains(&self.worker.poll_milliseconds),
                "must be from 1 to 60000",
            ),
            (
                "retention.days",
                self.retention.days.is_none_or(|days| days > 0.0 && days <= 36_500.0),
                "must be above 0 and at most 36500; leave it out to keep every run",
            ),
            (
                "retention.audit_days",
                self.retention.audit_days.is_none_or(|days| days > 0.0 && days <= 36_500.0),
                "must be above 0 and at most 36500; leave it out to keep the whole log",
            ),
            (
                "server.public_url",
                self.server
                    .public_url
                    .as_ref()
                    .is_none_or(|url| url.starts_with("http://") || url.starts_with("https://")),
                "must start with http:// or https://",
            ),
            ("fetch.timeout_seconds", (0.1..=3600.0).contains(&self.fetch.timeout_seconds), "must be from 0.1 to 3600"),
            ("models.timeout_seconds", self.models.timeout_seconds >= 1, "must be at least 1"),
        ];
        if let Some((key, _, rule)) = ranges.into_iter().find(|(_, holds, _)| !holds) {
            return Err(Error::invalid(key, rule));
        }
        self.server.oidc.iter().try_for_each(|oidc| oidc.check().map_err(|error| error.within("server.oidc")))?;
        for (name, schedule) in self.schedules.iter().flatten() {
            schedule.check_calendar().map_err(|error| error.within(&format!("schedules.{name}")))?;
        }
        pipelines.sections().try_for_each(|section| (section.check)(&self.settings))?;
        for pipeline in pipelines.iter() {
            let (key, recipients) = (format!("{}.recipients", pipeline.name), (pipeline.recipients)(&self.settings)?);
            Mailer::check_addresses(&key, &recipients)?;
            if !recipients.is_empty() {
                let mut readers = NotifyConfig::default();
                (readers.mail, readers.artifact) = (recipients, Some(pipeline.name.to_owned()));
                (readers.on, readers.workflows) = (vec![Occasion::RunSucceeded], vec![pipeline.name.to_owned()]);
                self.notify.insert(key, readers);
            }
        }
        Courier::new(&self.delivery(&self.server.listen), DEFAULT_TENANT).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use tidegate_author::{AuthorConfig, SearchConfig};
    use tidegate_pipelines::settings::Section;

    use super::*;

    fn built_in() -> Pipelines {
        Pipelines::new(crate::BUILT_IN.to_vec()).unwrap()
    }

    fn load(file: &str, variables: &[(&str, &str, &str)]) -> Result<Config, String> {
        let pipelines = built_in();
        let mut layers = Layers::new(&pipelines);
        let added = layers
            .add_file(Path::new("t.toml"), file)
            .and_then(|()| variables.iter().try_for_each(|(name, key, value)| layers.add_variable(name, key, value)));
        added.and_then(|()| layers.finish()).map_err(|failure| failure.message)
    }

    #[test]
    fn the_example_file_states_the_defaults() {
        fn is_default<S: Section + std::fmt::Debug>(config: &Config) {
            assert_eq!(format!("{:?}", config.settings.get::<S>().unwrap()), format!("{:?}", S::default()));
        }
        let example = example(&built_in());
        let config = load(&example, &[]).unwrap();
        is_default::<AuthorConfig>(&config);
        is_default::<SearchConfig>(&config);
        is_default::<tidegate_digest::DigestConfig>(&config);
        is_default::<tidegate_research::ResearchConfig>(&config);
        is_default::<tidegate_study::StudyConfig>(&config);
        is_default::<tidegate_validate::ValidateConfig>(&config);
        assert_eq!(
            format!("{:?}", Config { settings: Default::default(), ..config }),
            format!("{:?}", Config::default())
        );
        let is_setting = |line: &&str| {
            line.starts_with('[') && line.contains('.') && line.ends_with(']')
                || line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '))
        };
        let uncommented: Vec<&str> =
            example.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line)).collect();
        assert!(load(&uncommented.join("\n"), &[]).unwrap().database.url.is_some());
    }

    #[test]
    fn every_sample_config_loads() {
        let digest = load(include_str!("../../config/digest.toml"), &[]).unwrap();
        assert_eq!(digest.schedules.unwrap()["morning"].input["only_new"], true);
    }

    #[test]
    fn a_variable_wins_over_the_file_and_takes_the_type_of_its_key() {
        let variables =
            [("A", "author.min_word_count", " 50"), ("B", "fetch.allow_hosts", "a, b"), ("C", "models.default", "123")];
        let config = load("[author]\nmin_word_count = 10\nduplicate_threshold = 0.5", &variables).unwrap();
        let author: AuthorConfig = config.settings.get().unwrap();
        assert_eq!((author.min_word_count, author.duplicate_threshold), (50, 0.5));
        assert_eq!(
            (config.fetch.allow_hosts, config.models.default),
            (vec!["a".to_owned(), "b".to_owned()], Some("123".into()))
        );
    }

    #[test]
    fn a_fault_is_named_with_its_place_and_no_secret() {
        for (file, variables, expected) in [
            ("\n[author]\nmin_wordcount = 3", &[][..], &["t.toml, line 3", "did you mean `min_word_count`"][..]),
            ("[author]\n\nduplicate_threshold = 85", &[], &["t.toml, line 3", "from 0 to 1"]),
            (
                "[schedules.daily]\nworkflow = \"author\"\ncron = \"daily\"",
                &[],
                &["t.toml, line 3", "schedules.daily.cron"],
            ),
            ("[database]\nurl = \"postgres://u:hunter2@h", &[], &["t.toml, line 2"]),
            (
                "",
                &[("DUPLICATE_THRESHOLD", "author.duplicate_threshold", "abc")],
                &["DUPLICATE_THRESHOLD", "\"abc\"", "a number"],
            ),
            (
                "",
                &[("TIDEGATE__DATABSE__URL", "databse.url", "hunter2")],
                &["TIDEGATE__DATABSE__URL", "did you mean `database`"],
            ),
        ] {
            let message = load(file, variables).unwrap_err();
            assert!(expected.iter().all(|part| message.contains(part)) && !message.contains("hunter2"), "{message}");
        }
    }
}
