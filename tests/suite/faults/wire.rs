//! The network between the processes and Postgres.

use std::path::PathBuf;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy},
    net::{TcpListener, TcpStream, UnixStream},
    sync::watch,
};

#[derive(Clone, Copy, Default)]
struct State {
    cuts: usize,
    /// How many more answers to commits are to be lost, each with its connection.
    answers_to_lose: usize,
    timeouts: usize,
}

pub struct Wire {
    pub url: String,
    state: watch::Sender<State>,
}

impl Wire {
    pub async fn to(socket: PathBuf) -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), watch::Sender::<State>::default());
        let (url, shared) =
            (format!("postgres://postgres@{}/tidegate?sslmode=disable", listener.local_addr().unwrap()), state.clone());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, socket.clone(), shared.clone()));
            }
        });
        Self { url, state }
    }

    pub fn cut(&self) {
        self.state.send_modify(|state| state.cuts += 1);
    }

    /// Returns once `count` statements have been committed and their answers lost.
    pub async fn lose_answers(&self, count: usize) {
        self.state.send_modify(|state| state.answers_to_lose = count);
        self.state.subscribe().wait_for(|state| state.answers_to_lose == 0).await.unwrap();
    }

    /// Returns once Postgres has given up on `count` more statements.
    pub async fn timeouts(&self, count: usize) {
        let enough = self.state.borrow().timeouts + count;
        self.state.subscribe().wait_for(|state| state.timeouts >= enough).await.unwrap();
    }
}

async fn carry(mut client: TcpStream, socket: PathBuf, state: watch::Sender<State>) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    let (mut server, mut changes, cuts) = (UnixStream::connect(socket).await?, state.subscribe(), state.borrow().cuts);
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) = (client.split(), server.split());
    let answers = async {
        let mut buffer = vec![0; 65_536];
        while let length @ 1.. = from_server.read(&mut buffer).await? {
            if buffer[..length].windows(7).any(|code| matches!(code, b"C55P03\0" | b"C57014\0")) {
                state.send_modify(|state| state.timeouts += 1);
            }
            // The end of a statement, followed by "ready, and in no transaction".
            let is_committed = buffer[..length].ends_with(b"\0Z\0\0\0\x05I");
            let lose = |state: &mut State| {
                state.answers_to_lose.checked_sub(1).map(|left| state.answers_to_lose = left).is_some()
            };
            if is_committed && state.send_if_modified(lose) {
                break;
            }
            to_client.write_all(&buffer[..length]).await?;
        }
        Ok(())
    };
    tokio::select! {
        ended = answers => ended,
        ended = copy(&mut from_client, &mut to_server) => ended.map(drop),
        _ = async { changes.wait_for(|state| state.cuts > cuts).await.map(drop) } => Ok(()),
    }
}
