//! Wake-ups between tasks and processes. They only shorten waits: every reader also polls.
//!
//! A transaction that notifies takes a server-wide lock at commit, so hints are sent after the
//! commit, merged, from a task of their own.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{
        Arc, Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use sqlx::{PgPool, postgres::PgListener};
use tokio::sync::{Notify, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{machine::hint::Hint, model::ids::RunId};

const CHANNEL: &str = "tidegate";
const WORDS: [(Hint, &str); 3] = [(Hint::Jobs, "jobs"), (Hint::Revoked, "revoked"), (Hint::Chores, "chores")];
const MERGE_WINDOW: Duration = Duration::from_millis(10);
/// Keeps a payload under Postgres's 8,000 bytes.
const HINTS_PER_NOTIFICATION: usize = 200;

impl Hint {
    fn word(self) -> String {
        match self {
            Self::Run(run) => run.to_string(),
            Self::AtRest(run) => format!("{run}."),
            other => WORDS.iter().filter(|(hint, _)| *hint == other).map(|(_, word)| *word).collect(),
        }
    }

    fn parse(word: &str) -> Option<Self> {
        let named = WORDS.iter().find(|(_, known)| *known == word).map(|(hint, _)| *hint);
        named
            .or_else(|| word.parse().ok().map(Self::Run))
            .or_else(|| word.strip_suffix('.')?.parse().ok().map(Self::AtRest))
    }
}

pub(crate) struct Hints {
    hub: Arc<Hub>,
    listening: Once,
    stop: CancellationToken,
    _stop_on_drop: DropGuard,
}

struct Hub {
    pool: PgPool,
    /// Begins each notification, so that a process can skip its own.
    signature: String,
    job_hints: AtomicU64,
    subscribers: Mutex<HashMap<Hint, watch::Sender<()>>>,
    unsent: Mutex<BTreeSet<Hint>>,
    has_unsent: Notify,
    sending: tokio::sync::Mutex<()>,
}

/// Receives one kind of hint.
pub(crate) struct Subscription {
    hub: Arc<Hub>,
    hint: Hint,
    receiver: watch::Receiver<()>,
}

impl Hints {
    pub fn new(pool: PgPool) -> Self {
        let hub = Arc::new(Hub {
            pool,
            signature: format!("from:{}", RunId::generate()),
            job_hints: AtomicU64::default(),
            subscribers: Mutex::default(),
            unsent: Mutex::default(),
            has_unsent: Notify::new(),
            sending: tokio::sync::Mutex::default(),
        });
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(hub.clone().send_forever()));
        Self { hub, listening: Once::new(), _stop_on_drop: stop.clone().drop_guard(), stop }
    }

    pub fn announce(&self, hints: impl IntoIterator<Item = Hint>) {
        for hint in hints {
            self.hub.wake(hint);
            lock(&self.hub.unsent).insert(hint);
        }
        self.hub.has_unsent.notify_one();
    }

    /// Subscribe first and read afterwards, or a hint can fall between the two.
    pub fn subscribe(&self, hint: Hint) -> Subscription {
        self.listening.call_once(|| {
            tokio::spawn(self.stop.clone().run_until_cancelled_owned(self.hub.clone().listen_forever()));
        });
        let receiver = lock(&self.hub.subscribers).entry(hint).or_default().subscribe();
        Subscription { hub: self.hub.clone(), hint, receiver }
    }

    /// How many hints of jobs there have been.
    pub fn job_hints(&self) -> u64 {
        self.hub.job_hints.load(Ordering::SeqCst)
    }

    pub async fn flush(&self) {
        self.hub.send().await;
    }
}

impl Hub {
    fn wake(&self, hint: Hint) {
        if hint == Hint::Jobs {
            self.job_hints.fetch_add(1, Ordering::SeqCst);
        }
        if let Some(subscribers) = lock(&self.subscribers).get(&hint) {
            subscribers.send_replace(());
        }
    }

    async fn send_forever(self: Arc<Self>) {
        loop {
            self.has_unsent.notified().await;
            self.send().await;
            tokio::time::sleep(MERGE_WINDOW).await;
        }
    }

    async fn send(&self) {
        let _turn = self.sending.lock().await;
        let unsent = std::mem::take(&mut *lock(&self.unsent));
        let words: Vec<String> = unsent.into_iter().map(Hint::word).collect();
        for words in words.chunks(HINTS_PER_NOTIFICATION) {
            let notify = sqlx::query("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(format!(
                "{} {}",
                self.signature,
                words.join(" ")
            ));
            if let Err(error) = notify.execute(&self.pool).await {
                tracing::debug!(%error, "a wake-up was dropped");
            }
        }
    }

    async fn listen_forever(self: Arc<Self>) {
        while !self.pool.is_closed() {
            if let Err(error) = self.listen().await {
                tracing::debug!(%error, "not listening for wake-ups");
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn listen(&self) -> sqlx::Result<()> {
        let mut listener = PgListener::connect_with(&self.pool).await?;
        listener.listen(CHANNEL).await?;
        // Whatever was sent while nobody listened is lost, so everyone looks again.
        lock(&self.subscribers).values().for_each(|subscribers| subscribers.send_replace(()));
        while let Some(notification) = listener.try_recv().await? {
            if !notification.payload().starts_with(&self.signature) {
                notification.payload().split(' ').filter_map(Hint::parse).for_each(|hint| self.wake(hint));
            }
        }
        Ok(())
    }
}

impl Subscription {
    /// Returns at the next hint, or after `poll` without one.
    pub async fn wait(&mut self, poll: Duration) {
        let _ = tokio::time::timeout(poll, self.next()).await;
    }

    pub async fn next(&mut self) {
        // The sender stays in the hub for as long as this lives.
        let _ = self.receiver.changed().await;
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut subscribers = lock(&self.hub.subscribers);
        // Unsubscribed under the lock, so that of two subscriptions dropped at once, one is the last.
        self.receiver = watch::channel(()).1;
        if subscribers.get(&self.hint).is_some_and(watch::Sender::is_closed) {
            subscribers.remove(&self.hint);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
