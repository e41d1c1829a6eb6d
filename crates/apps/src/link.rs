//! One socket, shared by many jobs.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use serde::Serialize;
use tokio::{
    io::{AsyncWriteExt, BufReader},
    net::{
        UnixStream,
        unix::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
};
use tokio_util::sync::CancellationToken;

use crate::{
    calls::{self, Call},
    lock,
    wire::{self, Frame},
};

/// The most frames that share a system call.
const BATCH: usize = 256;

pub struct Link {
    outbox: UnboundedSender<Vec<u8>>,
    /// None once the socket has closed.
    inboxes: Mutex<Option<HashMap<u64, UnboundedSender<Frame>>>>,
    last_job: AtomicU64,
    /// Fires when the socket has closed, and closes it.
    pub closed: CancellationToken,
}

/// A step, a check or a ping that the app has not ended yet.
pub struct Job {
    link: Arc<Link>,
    id: u64,
    inbox: UnboundedReceiver<Frame>,
}

impl Link {
    /// Also returns job 0, in which the app says hello.
    pub fn new(socket: UnixStream) -> (Arc<Self>, Job) {
        let ((reader, writer), (outbox, unsent)) = (socket.into_split(), unbounded_channel());
        let inboxes = Mutex::new(Some(HashMap::new()));
        let link = Arc::new(Self { outbox, inboxes, last_job: AtomicU64::new(0), closed: CancellationToken::new() });
        let greeting = link.job();
        tokio::spawn(link.closed.clone().run_until_cancelled_owned(write(writer, unsent)));
        tokio::spawn(link.clone().read(reader));
        (link, greeting)
    }

    pub fn job(self: &Arc<Self>) -> Job {
        let (id, (sender, inbox)) = (self.last_job.fetch_add(1, Ordering::Relaxed), unbounded_channel());
        if let Some(inboxes) = &mut *lock(&self.inboxes) {
            inboxes.insert(id, sender);
        }
        Job { link: self.clone(), id, inbox }
    }

    async fn read(self: Arc<Self>, reader: OwnedReadHalf) {
        let mut reader = BufReader::with_capacity(1 << 16, reader);
        while let Some(Ok(frame)) = self.closed.run_until_cancelled(Frame::read(&mut reader)).await {
            match lock(&self.inboxes).as_ref().and_then(|inboxes| inboxes.get(&frame.job)) {
                Some(inbox) => drop(inbox.send(frame)),
                None => frame.message::<Call>().into_iter().for_each(calls::log_only),
            }
        }
        self.closed.cancel();
        *lock(&self.inboxes) = None;
    }
}

/// A write that fails is not acted on: the reader then meets the end, after all that the app had still sent.
async fn write(mut writer: OwnedWriteHalf, mut unsent: UnboundedReceiver<Vec<u8>>) -> io::Result<()> {
    let mut frames = Vec::new();
    while unsent.recv_many(&mut frames, BATCH).await > 0 {
        writer.write_all(&frames.concat()).await?;
        frames.clear();
    }
    Ok(())
}

impl Job {
    pub fn send(&self, kind: u8, message: &impl Serialize, blobs: &[Vec<u8>]) -> io::Result<()> {
        let _ = self.link.outbox.send(wire::encode(kind, self.id, message, blobs)?);
        Ok(())
    }

    /// None once the socket has closed.
    pub async fn next(&mut self) -> Option<Frame> {
        self.inbox.recv().await
    }

    /// The frame that ends it. Of calls on the way, only logs are heeded.
    pub async fn ending(&mut self) -> Option<Frame> {
        loop {
            match self.next().await? {
                frame if frame.kind == wire::CALL => frame.message::<Call>().into_iter().for_each(calls::log_only),
                frame => return Some(frame),
            }
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(inboxes) = &mut *lock(&self.link.inboxes) {
            inboxes.remove(&self.id);
        }
    }
}
