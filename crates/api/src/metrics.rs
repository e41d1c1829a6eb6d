//! `/metrics`: the engine's gauges for the caller's tenant, and this process's requests.

use std::{collections::BTreeMap, sync::atomic::AtomicU64, time::Instant};

use axum::{
    extract::{MatchedPath, Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::{Api, auth::Caller, problem::Problem};

type Labels = Vec<(&'static str, String)>;

#[derive(Clone)]
pub(crate) struct Requests(Family<Labels, Histogram>);

impl Default for Requests {
    fn default() -> Self {
        Self(Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.002, 4.0, 8))))
    }
}

/// Only requests that matched a route get here, so no caller can make up a label.
pub(crate) async fn observe(
    State(requests): State<Requests>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let (method, began) = (request.method().to_string(), Instant::now());
    let response = next.run(request).await;
    let labels = vec![
        ("method", method),
        ("route", route.as_str().to_owned()),
        ("status", response.status().as_str().to_owned()),
    ];
    requests.0.get_or_create(&labels).observe(began.elapsed().as_secs_f64());
    response
}

pub(crate) async fn serve(State(api): State<Api>, caller: Caller) -> Result<impl IntoResponse, Problem> {
    let mut registry = Registry::with_prefix("tidegate");
    registry.register(
        "http_request_seconds",
        "How long this process took to begin its answers",
        api.requests.0.clone(),
    );
    let mut gauges: BTreeMap<&str, Family<Labels, Gauge<f64, AtomicU64>>> = BTreeMap::new();
    for reading in caller.client.readings().await? {
        let gauge = gauges.entry(reading.name).or_insert_with(|| {
            let gauge = Family::default();
            registry.register(reading.name, reading.help, gauge.clone());
            gauge
        });
        // The encoder writes a label's value as it is.
        let plain = |(name, value): (&'static str, String)| (name, value.replace(['"', '\\', '\n'], "_"));
        gauge.get_or_create(&reading.labels.into_iter().map(plain).collect()).set(reading.value);
    }
    let mut text = String::new();
    encode(&mut text, &registry)
        .map_err(|_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the metrics cannot be written"))?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
}
