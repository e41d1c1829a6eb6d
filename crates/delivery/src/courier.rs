//! A task for each destination, so that one which is down holds up no other.

use std::{pin::pin, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use tidegate_engine::{
    Engine, Error,
    outbox::{Delivery, Destination, Occasion, Outbox, RESULTS, Undelivered},
};
use tokio::{sync::watch, task::JoinSet, time::timeout};

use crate::{
    Mailer, NotifyConfig, Settings,
    export::Export,
    mail::addresses,
    notice::{self, Notice},
    otlp::Collector,
    results::{Results, is_held_back},
    webhook::Webhook,
};

const POLL: Duration = Duration::from_millis(500);
const AT_ONCE: usize = 4;
/// How long a process that stops goes on with what is due.
const STOP_GRACE: Duration = Duration::from_secs(10);
const REVIEWERS: &str = "reviewers";
const WHEN_IT_RESTS: [Occasion; 4] =
    [Occasion::RunParked, Occasion::RunSucceeded, Occasion::RunFailed, Occasion::RunCancelled];

enum Channel {
    Mail { mailer: Box<Mailer>, to: Vec<String>, artifact: Option<String> },
    Webhook(Webhook),
    Otlp(Collector),
    Export(Export),
    Results(Box<Results>),
}

/// The destinations of one config.
pub struct Courier {
    public_url: String,
    routes: Vec<(Destination, Channel)>,
}

impl Courier {
    /// Checks `settings`, and reaches nothing yet. A notification that names no tenant is for `tenant`.
    pub fn new(settings: &Settings, tenant: &str) -> Result<Self, Error> {
        let reviewers = NotifyConfig {
            mail: settings.mail.reviewers.clone(),
            on: vec![Occasion::GateOpened, Occasion::GateOverdue],
            ..NotifyConfig::default()
        };
        addresses("mail.reviewers", &reviewers.mail)?;
        let mut routes = Vec::new();
        if !reviewers.mail.is_empty() {
            routes.push(notification(settings, tenant, &format!("mail.{REVIEWERS}"), &reviewers)?);
        }
        for (name, config) in &settings.notify {
            routes.push(notification(settings, tenant, &format!("notify.{name}"), config)?);
        }
        for (name, config) in &settings.deliver {
            let name = format!("{RESULTS}{name}");
            let results = Results::new(config).map_err(|error| error.within(&name))?;
            let mut destination = Destination::new(name, [Occasion::RunSucceeded]);
            (destination.tenant, destination.workflows) = (whose(&config.tenant, tenant), config.workflows.clone());
            routes.push((destination, Channel::Results(results.into())));
        }
        let of_traces = |name: &str, channel| {
            let mut destination = Destination::new(name, WHEN_IT_RESTS);
            destination.children = true;
            (destination, channel)
        };
        routes.extend(
            Collector::new(&settings.traces)?.map(|collector| of_traces("traces.otlp", Channel::Otlp(collector))),
        );
        let export = settings.traces.export.as_deref().map(Export::new).transpose()?;
        routes.extend(export.map(|export| of_traces("traces.export", Channel::Export(export))));
        Ok(Self { public_url: settings.public_url.trim_end_matches('/').to_owned(), routes })
    }

    /// Its destinations.
    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        self.routes.iter().map(|(destination, _)| destination)
    }

    /// Stores the destinations, and delivers to them in the background. Start it before any worker.
    pub async fn start(self, engine: &Engine) -> Result<CourierHandle, Error> {
        let (stop, stopping) = watch::channel(());
        let (mut notices, mut results) = (JoinSet::new(), JoinSet::new());
        for (destination, channel) in self.routes {
            let outbox = Outbox::open(engine, &destination).await?;
            let rounds = if matches!(channel, Channel::Results(_)) { &mut results } else { &mut notices };
            let round = Round { engine: engine.clone(), outbox, channel, public_url: self.public_url.clone() };
            rounds.spawn(round.run(stopping.clone()));
        }
        Ok(CourierHandle { stop, notices, results })
    }
}

fn notification(
    settings: &Settings,
    tenant: &str,
    name: &str,
    config: &NotifyConfig,
) -> Result<(Destination, Channel), Error> {
    let channel = match (&config.mail[..], &config.webhook) {
        ([_, ..], None) => {
            addresses(&format!("{name}.mail"), &config.mail)?;
            Channel::Mail {
                mailer: Mailer::new(&settings.mail)?.into(),
                to: config.mail.clone(),
                artifact: config.artifact.clone(),
            }
        }
        ([], Some(url)) => Channel::Webhook(Webhook::new(url, config).map_err(|error| error.within(name))?),
        _ => return Err(Error::invalid(name, "give it either `mail` or `webhook`")),
    };
    let overdue_after =
        Duration::try_from_secs_f64(config.overdue_hours * 3600.0).ok().filter(|after| !after.is_zero());
    if overdue_after.is_none() {
        return Err(Error::invalid(format!("{name}.overdue_hours"), "must be above 0"));
    }
    let mut destination = Destination::new(name, config.on.clone());
    destination.tenant = whose(&config.tenant, tenant);
    (destination.workflows, destination.groups) = (config.workflows.clone(), config.groups.clone());
    destination.overdue_after = overdue_after;
    Ok((destination, channel))
}

fn whose(named: &Option<String>, own: &str) -> Option<String> {
    Some(named.as_deref().unwrap_or(own)).filter(|tenant| *tenant != "*").map(str::to_owned)
}

/// A running courier. Dropping this stops it at once; what it was sending is sent again later.
#[must_use = "the courier stops when its handle is dropped"]
pub struct CourierHandle {
    stop: watch::Sender<()>,
    notices: JoinSet<()>,
    results: JoinSet<()>,
}

impl CourierHandle {
    /// Sends what is due, for a few seconds at most, and stops. The rest stays in the database.
    pub async fn stop(self) {
        self.stop_within(STOP_GRACE).await;
    }

    /// Like [`stop`](Self::stop), for a command whose user waits for a result's delivery, which may take longer.
    pub async fn finish(self) {
        self.stop_within(Outbox::LEASE).await;
    }

    async fn stop_within(self, for_results: Duration) {
        drop(self.stop);
        let _ =
            tokio::join!(timeout(STOP_GRACE, self.notices.join_all()), timeout(for_results, self.results.join_all()));
    }
}

enum Sent {
    Notice,
    /// With its address.
    Result(String),
    /// The run has nothing for this destination.
    Nothing,
}

struct Round {
    engine: Engine,
    outbox: Outbox,
    channel: Channel,
    public_url: String,
}

impl Round {
    async fn run(self, mut stopping: watch::Receiver<()>) {
        let mut sending = FuturesUnordered::new();
        // Pushes to one branch would only undo each other.
        let at_once = if matches!(self.channel, Channel::Results(_)) { 1 } else { AT_ONCE };
        loop {
            // Read before the claim, so that the last claim sees all that was written before the stop.
            let is_stopping = stopping.has_changed().is_err();
            let mut claim = pin!(self.outbox.claim(at_once - sending.len()));
            let had_room = sending.len() < at_once;
            let claimed = loop {
                tokio::select! {
                    claimed = &mut claim => break claimed,
                    Some(()) = sending.next() => {}
                }
            };
            match claimed {
                Ok(claimed) => sending.extend(claimed.into_iter().map(|delivery| self.attempt(delivery))),
                Err(error) => tracing::warn!(%error, "cannot look for notices to send"),
            }
            match sending.is_empty() {
                true if !had_room => continue,
                true if is_stopping => return,
                _ => {}
            }
            tokio::select! {
                Some(()) = sending.next() => {}
                () = tokio::time::sleep(POLL) => {}
                _ = stopping.changed(), if !is_stopping => {}
            }
        }
    }

    async fn attempt(&self, delivery: Delivery) {
        let too_slow = |_| Err(Undelivered::Failed("the receiver did not answer in time".to_owned()));
        let outcome = timeout(Outbox::LEASE - STOP_GRACE, self.send(&delivery)).await.unwrap_or_else(too_slow);
        let (destination, run) = (&delivery.destination, delivery.run_id);
        if let Err(Undelivered::Failed(error) | Undelivered::Gone(error) | Undelivered::Partly(error)) = &outcome {
            tracing::warn!(destination, %run, error, "a delivery has failed; see `tidegate deliveries`");
        }
        let recorded = match outcome {
            Ok(Sent::Nothing) => self.outbox.discard(&delivery).await,
            Ok(Sent::Notice) => self.outbox.settle(&delivery, &Ok(None)).await,
            Ok(Sent::Result(address)) => self.outbox.settle(&delivery, &Ok(Some(address))).await,
            Err(failure) => self.outbox.settle(&delivery, &Err(failure)).await,
        };
        if let Err(error) = recorded {
            tracing::warn!(destination, %run, %error, "cannot record a delivery");
        }
    }

    async fn send(&self, delivery: &Delivery) -> Result<Sent, Undelivered> {
        let client = self.engine.tenant(&delivery.tenant);
        let notice = || Notice::read(&client, delivery, &self.public_url);
        let sent = match &self.channel {
            Channel::Results(results) => {
                return Ok(results.deliver(&client, &self.outbox, delivery).await?.map_or(Sent::Nothing, Sent::Result));
            }
            Channel::Mail { mailer, to, artifact } => {
                let letter = match artifact.as_ref().filter(|_| delivery.occasion == Occasion::RunSucceeded) {
                    Some(_) if is_held_back(&client.run(delivery.run_id).await?) => return Ok(Sent::Nothing),
                    Some(name) => notice::artifact_as_letter(&client, delivery, name).await?,
                    None => notice().await?.letter(),
                };
                mailer.send(to, letter).await.map_err(|error| match error.reached_the_rest {
                    true => Undelivered::Partly(error.to_string()),
                    false => Undelivered::Failed(error.to_string()),
                })
            }
            Channel::Webhook(webhook) => webhook.send(&notice().await?).await,
            Channel::Otlp(collector) => collector.send(&client, delivery).await,
            Channel::Export(export) => export.write(&client, delivery.run_id).await,
        };
        sent.map(|()| Sent::Notice)
    }
}
