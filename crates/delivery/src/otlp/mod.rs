//! OpenTelemetry traces over OTLP/HTTP.
//!
//! Spans are made from what the database holds when a run parks or ends. So a run is one trace
//! however many processes worked on it, an attempt whose worker was killed has its span, and a step
//! pays nothing for any of it.

mod spans;

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest,
    common::v1::InstrumentationScope,
    resource::v1::Resource,
    trace::v1::{ResourceSpans, ScopeSpans, Span},
};
use percent_encoding::percent_decode_str;
use prost::Message;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use secrecy::ExposeSecret;
use serde_json::json;
use tidegate_engine::{
    Client, Error,
    outbox::{Delivery, Undelivered},
};
use url::Url;

use crate::{TracesConfig, config::web_address};

const PATH: &str = "/v1/traces";
/// Collectors commonly refuse 4 MiB.
const BYTES_PER_REQUEST: usize = 2 * 1024 * 1024;

pub(crate) struct Collector {
    url: Url,
    headers: HeaderMap,
    service: String,
}

impl Collector {
    pub fn new(config: &TracesConfig) -> Result<Option<Self>, Error> {
        let Some(endpoint) = &config.otlp_endpoint else { return Ok(None) };
        let mut url = web_address("traces.otlp_endpoint", endpoint)?;
        url.set_path(&format!("{}{PATH}", url.path().trim_end_matches('/').trim_end_matches(PATH)));
        let pairs = config.otlp_headers.iter().flat_map(|headers| headers.expose_secret().split(','));
        let header = |pair: &str| {
            let (name, value) = pair.split_once('=')?;
            let value = HeaderValue::from_bytes(&Vec::from_iter(percent_decode_str(value.trim()))).ok()?;
            Some((name.trim().parse::<HeaderName>().ok()?, value))
        };
        let headers: Option<HeaderMap> = pairs.filter(|pair| !pair.trim().is_empty()).map(header).collect();
        let mut headers =
            headers.ok_or_else(|| Error::invalid("traces.otlp_headers", "must be like name=value,name=value"))?;
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"));
        Ok(Some(Self { url, headers, service: config.service_name.clone().unwrap_or_else(|| "tidegate".to_owned()) }))
    }

    pub async fn send(&self, client: &Client, delivery: &Delivery) -> Result<(), Undelivered> {
        let (trace, root) = (client.trace(delivery.run_id).await?, client.root_of(delivery.run_id).await?);
        let mut spans = spans::since_last_rest(&trace, root, delivery).into_iter().peekable();
        while spans.peek().is_some() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while let Some(span) = spans.next_if(|_| bytes < BYTES_PER_REQUEST) {
                bytes += span.encoded_len();
                batch.push(span);
            }
            let sent = crate::post(&self.url, self.headers.clone(), self.request(batch).encode_to_vec()).await;
            sent.and_then(|sent| sent.map_err(|status| format!("the collector answered {status}")))
                .map_err(Undelivered::Failed)?;
        }
        Ok(())
    }

    fn request(&self, spans: Vec<Span>) -> ExportTraceServiceRequest {
        let resource =
            Resource { attributes: spans::attributes(json!({ "service.name": self.service })), ..Resource::default() };
        let scope = InstrumentationScope {
            name: "tidegate".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            ..Default::default()
        };
        let scope_spans = vec![ScopeSpans { scope: Some(scope), spans, ..ScopeSpans::default() }];
        ExportTraceServiceRequest {
            resource_spans: vec![ResourceSpans { resource: Some(resource), scope_spans, ..Default::default() }],
        }
    }
}
