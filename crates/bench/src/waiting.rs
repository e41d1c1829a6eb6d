//! What it costs to wait: thousands of steps in flight, and thousands of open event streams.

use std::{net::SocketAddr, time::Instant};

use futures::future::try_join_all;
use tidegate_engine::{Role, RunId};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    net::{TcpListener, TcpStream},
    time::timeout,
};

use crate::{
    Fault, meter,
    rig::{PATIENCE, Rig},
};

pub(crate) async fn in_flight(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let (worker, start) = (rig.warm_worker().await?, rig.start().await?);
    let (before, in_flight) = (*rig.probe.last_steps.borrow(), rig.count.min(rig.concurrency));
    let runs = rig.submit_all("hold", 0, rig.count).await?;
    rig.until_last_steps(before + in_flight).await?;
    report_load(rig).await?;
    rig.report_whole("in_flight", in_flight);
    rig.probe.is_released.send_replace(true);
    rig.until_ended(&runs).await?;
    rig.stop(start).await?;
    worker.stop().await;
    rig.check(&runs, 1, 1).await.map(drop)
}

/// Every stream is open before any worker is, so the connections that are counted are the API's.
pub(crate) async fn streams(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let (listener, key) =
        (TcpListener::bind("127.0.0.1:0").await?, rig.client.create_key("bench", Role::Viewer, &[]).await?.key);
    let address = listener.local_addr()?;
    let server = tokio::spawn(tidegate_api::serve(rig.engine.clone(), listener, std::future::pending()));
    let (runs, mut streams) = (rig.submit_all("wait", 0, rig.count).await?, Vec::new());
    for run in &runs {
        let mut stream = open(address, *run, &key).await?;
        read_until(&mut stream, "200 OK").await?;
        streams.push(stream);
    }
    report_load(rig).await?;
    let (start, began) = (rig.start().await?, Instant::now());
    let worker = tidegate_worker::Worker::new(rig.engine.clone()).concurrency(rig.concurrency).start().await?;
    try_join_all(streams.iter_mut().map(|stream| read_until(stream, "run_finished"))).await?;
    rig.report("all_ends_seen_s", began.elapsed().as_secs_f64());
    rig.stop(start).await?;
    worker.stop().await;
    server.abort();
    rig.check(&runs, 1, 1).await.map(drop)
}

async fn report_load(rig: &mut Rig<'_>) -> Result<(), Fault> {
    let connections = rig.scratch.backends().await?.len();
    rig.report_whole("connections", connections);
    rig.report("loaded_rss_mb", meter::resident_mb(std::process::id()));
    Ok(())
}

async fn open(address: SocketAddr, run: RunId, key: &str) -> Result<Lines<BufReader<TcpStream>>, Fault> {
    let refused = |error| format!("cannot open another stream ({error}); raise `ulimit -n` or lower --count");
    let mut stream = TcpStream::connect(address).await.map_err(refused)?;
    let headers = format!("Host: {address}\r\nAuthorization: Bearer {key}\r\nAccept: text/event-stream");
    stream.write_all(format!("GET /v1/runs/{run}/events HTTP/1.1\r\n{headers}\r\n\r\n").as_bytes()).await?;
    Ok(BufReader::with_capacity(1024, stream).lines())
}

async fn read_until(stream: &mut Lines<BufReader<TcpStream>>, text: &str) -> Result<(), Fault> {
    while let Some(line) = timeout(PATIENCE, stream.next_line()).await?? {
        if line.contains(text) {
            return Ok(());
        }
    }
    Err(format!("an event stream ended without `{text}`").into())
}
