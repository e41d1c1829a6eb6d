//! The one way to fetch a URL that somebody else chose.

mod guard;
mod oauth;
mod robots;

use std::{
    sync::{Arc, LazyLock, OnceLock},
    time::Duration,
};

use chrono::Utc;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Client, Response, StatusCode, header, redirect};
use tidegate_engine::StepError;
use url::{Position, Url};

pub use oauth::{Grant, NoToken};
pub use robots::Robots;

pub use crate::address::{shown, without_password};
use crate::{Label, Text, dates};
use guard::{Guard, Route};

/// Wikimedia, among others, refuses a client that does not say what it is.
pub const USER_AGENT: &str = concat!("tidegate/", env!("CARGO_PKG_VERSION"));
const MOST_REDIRECTS: usize = 10;

static PROXIES: LazyLock<Matcher> = LazyLock::new(Matcher::from_env);

/// Why a URL was not fetched.
#[derive(Debug, thiserror::Error)]
#[error("cannot fetch {url}: {}", fault.cause)]
pub struct FetchError {
    url: String,
    fault: Fault,
}

impl FetchError {
    /// The failure of a step that met it: retryable only if another try may succeed. Its text begins with its kind.
    pub fn in_step(self) -> StepError {
        failure(self.fault.kind, &self, self.fault.is_transient)
    }

    /// How long the server asked to be left alone, by `Retry-After`.
    pub fn pause(&self) -> Option<Duration> {
        self.fault.pause
    }

    /// Whether another try may succeed.
    pub fn is_transient(&self) -> bool {
        self.fault.is_transient
    }
}

/// A join gets only the text of a branch's error, so its `kind` goes first.
pub fn failure(kind: &str, message: impl std::fmt::Display, is_transient: bool) -> StepError {
    let text = format!("{kind}: {message}");
    if is_transient { StepError::retryable(text) } else { StepError::fatal(text) }
}

/// Why a request failed, without its address.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{cause}")]
pub struct Fault {
    kind: &'static str,
    cause: String,
    is_transient: bool,
    pause: Option<Duration>,
}

impl Fault {
    fn lasting(kind: &'static str, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), is_transient: false, pause: None }
    }

    fn passing(kind: &'static str, cause: impl Into<String>) -> Self {
        Self { is_transient: true, ..Self::lasting(kind, cause) }
    }

    fn of_status(response: &Response) -> Self {
        let status = response.status();
        let is_transient = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
        let asked = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok());
        let pause = asked.filter(|_| is_transient).and_then(|asked| match asked.trim().parse() {
            Ok(seconds) => Some(Duration::from_secs(seconds)),
            Err(_) => (dates::moment(asked, None).ok()?.to_utc() - Utc::now()).to_std().ok(),
        });
        let remedy =
            pause.map_or("check the address".to_owned(), |pause| format!("it asks to wait {} s", pause.as_secs()));
        Self { kind: "http_error", cause: format!("the server answered {status}; {remedy}"), is_transient, pause }
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        // The guard's refusals come back wrapped in the client's errors.
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        match causes.filter_map(|cause| cause.downcast_ref::<Self>()).last() {
            Some(refusal) => refusal.clone(),
            None if error.is_timeout() => Self::passing("timeout", "it took too long to answer"),
            None => Self::passing("connection_error", root_cause(error)),
        }
    }
}

/// Fetches public addresses only, and no more than a limit of bytes from each.
///
/// Addresses are checked after DNS and at each redirect, also where `HTTPS_PROXY` or `HTTP_PROXY` names a proxy.
#[derive(Clone)]
pub struct Fetcher {
    guard: Guard,
    max_bytes: usize,
    timeout: Duration,
    contact: Option<String>,
    user_agent: Option<String>,
    proxy_is_guard: bool,
    /// The direct one, and the one that uses the proxy.
    clients: Arc<[OnceLock<Result<Client, Fault>>; 2]>,
}

/// A server's answer.
pub struct Fetched {
    /// Where the redirects led.
    pub url: Url,
    /// Its bytes, unpacked if they were packed for the way.
    pub body: Vec<u8>,
    /// To ask with next time.
    pub validators: Validators,
    content_type: String,
}

/// What a server can tell by whether its answer has changed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Validators {
    /// The `ETag` header.
    pub etag: Option<String>,
    /// The `Last-Modified` header.
    pub last_modified: Option<String>,
}

impl Fetched {
    /// What the server said of the body.
    pub fn label(&self) -> Label<'_> {
        let charset = self.content_type.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
        Label {
            name: self.url.path(),
            media_type: self.content_type.split(';').next().unwrap_or_default().trim(),
            charset: charset.map(|charset| charset.trim_matches([' ', '"', '\''])),
        }
    }
}

impl Fetcher {
    /// The default of [`with_timeout`](Self::with_timeout).
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

    /// A fetcher that may also reach `allowed_hosts`, though they are private.
    pub fn new(allowed_hosts: &[String], max_bytes: usize) -> Self {
        Self {
            guard: Guard::default().allowing(allowed_hosts.iter().map(String::as_str)),
            max_bytes,
            timeout: Self::DEFAULT_TIMEOUT,
            contact: None,
            user_agent: None,
            proxy_is_guard: false,
            clients: Arc::default(),
        }
    }

    /// How long one fetch may take, from connecting to its last byte.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// A mail address or a URL at which a site can reach the operator. It goes into the `User-Agent`.
    #[must_use]
    pub fn with_contact(self, contact: Option<&str>) -> Self {
        let contact = contact.map(|contact| contact.replace(|letter: char| !letter.is_ascii_graphic(), ""));
        Self { contact: contact.filter(|contact| !contact.is_empty()), ..self }
    }

    /// Whether the proxy refuses private addresses itself, and so may be given names that were not checked.
    #[must_use]
    pub fn with_proxy_as_guard(self, proxy_is_guard: bool) -> Self {
        Self { proxy_is_guard, ..self }
    }

    /// The same, with another limit on one body.
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Whether its `User-Agent` says how to reach the operator.
    pub fn has_contact(&self) -> bool {
        self.contact.is_some()
    }

    /// What it calls itself.
    pub fn user_agent(&self) -> String {
        let own = || self.contact.as_ref().map_or(USER_AGENT.to_owned(), |contact| format!("{USER_AGENT} ({contact})"));
        self.user_agent.clone().unwrap_or_else(own)
    }

    /// The same, and may reach the host of `url` too. For an address that the operator typed.
    pub fn trusting(&self, url: &Url) -> Self {
        self.trusting_all([url].into_iter())
    }

    /// The same, and may reach the hosts of `urls` too.
    pub fn trusting_all<'a>(&self, urls: impl Iterator<Item = &'a Url>) -> Self {
        Self { guard: self.guard.allowing(urls.filter_map(Url::host_str)), clients: Arc::default(), ..self.clone() }
    }

    /// The same, with another `User-Agent` if one is given.
    pub fn calling_itself(&self, user_agent: Option<&str>) -> Self {
        Self { user_agent: user_agent.map(str::to_owned), ..self.clone() }
    }

    /// The limit on one body.
    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// Fetches `url`. Any status but success is an error.
    pub async fn get(&self, url: &Url) -> Result<Fetched, FetchError> {
        let unasked = || FetchError {
            url: shown(url),
            fault: Fault::lasting("http_error", "the server answered 304 Not Modified, unasked"),
        };
        self.get_if_changed(url, &Validators::default()).await?.ok_or_else(unasked)
    }

    /// Fetches `url` and reads its one document, whatever the format; of a page, the article.
    #[tidegate_engine::compiled_once]
    pub async fn article(&self, url: &Url) -> Result<Text, FetchError> {
        let (page, max_bytes) = (self.get(url).await?, self.max_bytes);
        let read =
            tokio::task::spawn_blocking(move || crate::read(&page.body, page.label(), Some(&page.url), max_bytes));
        let text = read.await.unwrap_or_else(|stop| Err(stop.to_string())).and_then(|contents| {
            contents.texts.into_iter().find(|text| text.post.is_none()).ok_or_else(|| "it is a whole blog".to_owned())
        });
        text.map_err(|fault| FetchError { url: shown(url), fault: Fault::lasting("unreadable", fault) })
    }

    /// `None` if the server says that the answer which came with `known` still stands.
    #[tidegate_engine::compiled_once]
    pub async fn get_if_changed(&self, url: &Url, known: &Validators) -> Result<Option<Fetched>, FetchError> {
        let fetch = async {
            let (response, url) = self.follow(url.clone(), known).await?;
            if response.status() == StatusCode::NOT_MODIFIED && *known != Validators::default() {
                return Ok(None);
            }
            if !response.status().is_success() {
                return Err(Fault::of_status(&response));
            }
            let text = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
            Ok(Some(Fetched {
                url,
                validators: Validators { etag: text(header::ETAG), last_modified: text(header::LAST_MODIFIED) },
                content_type: text(header::CONTENT_TYPE).unwrap_or_default().to_lowercase(),
                body: read_body(response, self.max_bytes).await?,
            }))
        };
        let late = |_| Err(Fault::passing("timeout", "it took longer than `fetch.timeout_seconds`"));
        let fetched = tokio::time::timeout(self.timeout, fetch).await.unwrap_or_else(late);
        fetched.map_err(|fault| FetchError { url: shown(url), fault })
    }

    /// The last answer, and its address without a login. Redirects are followed here, since checking one may take DNS.
    async fn follow(&self, mut url: Url, known: &Validators) -> Result<(Response, Url), Fault> {
        for _ in 0..=MOST_REDIRECTS {
            let response = self.send(&url, known).await?;
            let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
            let location = response.headers().get(header::LOCATION).filter(|_| is_redirect);
            let Some(mut next) = location.and_then(|to| url.join(&String::from_utf8_lossy(to.as_bytes())).ok()) else {
                let _ = (url.set_username(""), url.set_password(None));
                return Ok((response, url));
            };
            if next.origin() == url.origin() && next.username().is_empty() {
                let _ = (next.set_username(url.username()), next.set_password(url.password()));
            }
            url = next;
        }
        Err(Fault::lasting("redirect_loop", "it redirects too often"))
    }

    async fn send(&self, url: &Url, known: &Validators) -> Result<Response, Fault> {
        self.guard.check(url)?;
        let host = &url[Position::BeforeHost..Position::AfterPort];
        let route = match format!("{}://{host}", url.scheme()).parse().ok().and_then(|to| PROXIES.intercept(&to)) {
            Some(_) => self.guard.route_past_proxy(url, self.proxy_is_guard).await?,
            None => Route::Direct,
        };
        let mut target = url.clone();
        let is_pinned = matches!(route, Route::ProxiedTo(address) if target.set_ip_host(address).is_ok());
        let headers = [
            (header::IF_NONE_MATCH, known.etag.clone()),
            (header::IF_MODIFIED_SINCE, known.last_modified.clone()),
            (header::USER_AGENT, Some(self.user_agent())),
            (header::HOST, is_pinned.then(|| host.to_owned())),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value?.parse().ok()?)));
        Ok(self.client(&route)?.get(target).headers(headers.collect()).send().await?)
    }

    fn client(&self, route: &Route) -> Result<Client, Fault> {
        let build = || {
            let builder = Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none());
            Ok(if *route == Route::Direct { builder.no_proxy().dns_resolver(self.guard.clone()) } else { builder }
                .build()?)
        };
        self.clients[usize::from(*route != Route::Direct)].get_or_init(build).clone()
    }
}

/// Counts what comes out of decompression, and stops at the limit.
pub async fn read_body(response: Response, max_bytes: usize) -> Result<Vec<u8>, Fault> {
    let body = read_up_to(response, max_bytes.saturating_add(1)).await?;
    if body.len() > max_bytes {
        let fault = format!("the body is over the limit of {max_bytes} bytes; raise `limits.fetched_bytes` to read it");
        return Err(Fault::lasting("too_large", fault));
    }
    Ok(body)
}

/// The first `limit` bytes of the body. The rest is never read.
#[tidegate_engine::compiled_once]
pub async fn read_up_to(mut response: Response, limit: usize) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk[..chunk.len().min(limit - body.len())]);
    }
    Ok(body)
}

/// What lies beneath `error`, without the address, which may hold a key.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn loopback_is_refused_by_address_by_name_and_after_a_redirect_unless_allowed() {
        let mut server = mockito::Server::new_async().await;
        let port = server.socket_address().port();
        let page = server.mock("GET", "/page").with_body("hello").expect(1).create_async().await;
        let by_address: Url = format!("http://127.0.0.1:{port}/page").parse().unwrap();
        server.mock("GET", "/moved").with_status(302).with_header("location", by_address.as_str()).create_async().await;
        let by_name = |path| format!("http://localhost:{port}{path}").parse::<Url>().unwrap();

        let (strict, named) = (Fetcher::new(&[], 100), Fetcher::new(&["localhost".to_owned()], 100));
        for (fetcher, url) in [(&strict, by_address.clone()), (&strict, by_name("/page")), (&named, by_name("/moved"))]
        {
            let refusal = fetcher.get(&url).await.err().unwrap().to_string();
            assert!(refusal.contains("TIDEGATE_ALLOW_HOSTS"), "{refusal}");
        }
        assert_eq!(named.get(&by_name("/page")).await.unwrap().body, b"hello");
        page.assert_async().await;
    }

    #[tokio::test]
    async fn a_body_over_the_limit_is_refused() {
        let mut server = mockito::Server::new_async().await;
        server.mock("GET", "/").with_body("x".repeat(101)).create_async().await;
        let url = server.url().parse().unwrap();
        let refusal = Fetcher::new(&[], 100).trusting(&url).get(&url).await.err().unwrap().to_string();
        assert!(refusal.contains("limits.fetched_bytes"), "{refusal}");
    }
}
