//! Takes connections, and drops one whose client has stopped reading or sending.
//!
//! `axum::serve` has no timer for the head of a request, so a silent client would keep its connection for ever.

use std::{pin::pin, time::Duration};

use axum::{Router, serve::Listener};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_io_timeout::TimeoutStream;
use tokio_util::sync::CancellationToken;

/// Returns once `stopping` is cancelled and the requests in progress are answered.
pub(crate) async fn serve(mut listener: TcpListener, router: Router, patience: Duration, stopping: CancellationToken) {
    let mut connections = JoinSet::new();
    while let Some((stream, _)) = stopping.run_until_cancelled(Listener::accept(&mut listener)).await {
        while connections.try_join_next().is_some() {}
        connections.spawn(converse(stream, router.clone(), patience, stopping.clone()));
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn converse(stream: TcpStream, router: Router, patience: Duration, stopping: CancellationToken) {
    // An event is a small write, and must not wait for the next.
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(patience));
    let mut http = http1::Builder::new();
    // This also ends an idle connection. A proxy keeps those for about a minute, and should be the one to close them.
    http.timer(TokioTimer::new()).header_read_timeout(patience.saturating_mul(2));
    let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(router)));
    if stopping.run_until_cancelled(&mut connection).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
