//! The one way to fetch a URL that somebody else chose.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{
    Client, Response, StatusCode,
    dns::{Addrs, Name, Resolve, Resolving},
    header, redirect,
};
use tidegate_engine::StepError;
use url::{Host, Url};

/// Wikimedia, among others, refuses a client that does not say what it is.
pub const USER_AGENT: &str = concat!("tidegate/", env!("CARGO_PKG_VERSION"));
const MOST_REDIRECTS: usize = 10;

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
}

impl Fault {
    fn lasting(kind: &'static str, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), is_transient: false }
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        // The guard's refusals come back wrapped in the client's errors.
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        match causes.filter_map(|cause| cause.downcast_ref::<Self>()).last() {
            Some(refusal) => refusal.clone(),
            None if error.is_timeout() => Self {
                kind: "timeout",
                cause: "it took longer than `fetch.timeout_seconds`".to_owned(),
                is_transient: true,
            },
            None => Self { kind: "connection_error", cause: root_cause(error), is_transient: true },
        }
    }
}

/// Fetches public addresses only, and no more than a limit of bytes from each.
///
/// Addresses are checked after DNS and at each redirect. It uses no proxy, since a proxy would
/// resolve names where they cannot be checked.
#[derive(Clone)]
pub struct Fetcher {
    guard: Guard,
    max_bytes: usize,
    timeout: Duration,
    user_agent: Option<String>,
    client: Arc<OnceLock<Result<Client, Fault>>>,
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
    /// In lower case; empty if the server named none.
    pub fn media_type(&self) -> &str {
        self.content_type.split(';').next().unwrap_or_default().trim()
    }

    /// The charset that the server named.
    pub fn charset(&self) -> Option<&str> {
        Some(self.content_type.split_once("charset=")?.1.split(';').next()?.trim_matches([' ', '"', '\'']))
    }
}

impl Fetcher {
    /// The default of [`with_timeout`](Self::with_timeout).
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

    /// A fetcher that may also reach `allowed_hosts`, though they are private.
    pub fn new(allowed_hosts: &[String], max_bytes: usize) -> Self {
        let guard = Guard(allowed_hosts.iter().map(|host| plain_host(host)).collect());
        Self { guard, max_bytes, timeout: Self::DEFAULT_TIMEOUT, user_agent: None, client: Arc::default() }
    }

    /// How long one fetch may take, from connecting to its last byte.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The same, and may reach the host of `url` too. For an address that the operator typed.
    pub fn trusting(&self, url: &Url) -> Self {
        self.trusting_all([url].into_iter())
    }

    /// The same, and may reach the hosts of `urls` too.
    pub fn trusting_all<'a>(&self, urls: impl Iterator<Item = &'a Url>) -> Self {
        let hosts = self.guard.0.iter().cloned().chain(urls.filter_map(Url::host_str).map(plain_host));
        Self { guard: Guard(hosts.collect()), client: Arc::default(), ..self.clone() }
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

    /// `None` if the server says that the answer which came with `known` still stands.
    pub async fn get_if_changed(&self, url: &Url, known: &Validators) -> Result<Option<Fetched>, FetchError> {
        let fetch = async {
            self.guard.check(url)?;
            let client = self.client.get_or_init(|| self.build_client()).clone()?;
            let headers = [
                (header::IF_NONE_MATCH, &known.etag),
                (header::IF_MODIFIED_SINCE, &known.last_modified),
                (header::USER_AGENT, &self.user_agent),
            ];
            let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?.parse().ok()?)));
            let response = client.get(url.clone()).headers(headers.collect()).timeout(self.timeout).send().await?;
            let status = response.status();
            if status == StatusCode::NOT_MODIFIED && *known != Validators::default() {
                return Ok(None);
            }
            if !status.is_success() {
                let is_transient = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
                return Err(Fault {
                    kind: "http_error",
                    cause: format!("the server answered {status}; check the address"),
                    is_transient,
                });
            }
            let text = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
            Ok(Some(Fetched {
                url: response.url().clone(),
                validators: Validators { etag: text(header::ETAG), last_modified: text(header::LAST_MODIFIED) },
                content_type: text(header::CONTENT_TYPE).unwrap_or_default().to_lowercase(),
                body: read_body(response, self.max_bytes).await?,
            }))
        };
        fetch.await.map_err(|fault| FetchError { url: shown(url), fault })
    }

    fn build_client(&self) -> Result<Client, Fault> {
        let guard = self.guard.clone();
        let redirects = redirect::Policy::custom(move |attempt| match guard.check(attempt.url()) {
            Ok(()) if attempt.previous().len() > MOST_REDIRECTS => {
                attempt.error(Fault::lasting("redirect_loop", "it redirects too often"))
            }
            Ok(()) => attempt.follow(),
            Err(refusal) => attempt.error(refusal),
        });
        Ok(Client::builder()
            .user_agent(USER_AGENT)
            .no_proxy()
            .dns_resolver(self.guard.clone())
            .redirect(redirects)
            .build()?)
    }
}

/// `place` as a web address, if it is one.
pub fn as_url(place: &str) -> Option<Url> {
    Url::parse(place).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// `url` without its password.
pub fn shown(url: &Url) -> String {
    let mut shown = url.clone();
    let _ = shown.set_password(None);
    shown.into()
}

fn plain_host(host: &str) -> String {
    host.trim().trim_matches(['[', ']']).to_lowercase()
}

/// Counts what comes out of decompression, and stops at the limit.
pub async fn read_body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>, Fault> {
    let mut body = Vec::new();
    while let Some(bytes) = response.chunk().await? {
        if body.len() + bytes.len() > max_bytes {
            return Err(Fault::lasting(
                "too_large",
                format!("the body is over the limit of {max_bytes} bytes; raise `limits.fetched_bytes` to read it"),
            ));
        }
        body.extend(bytes);
    }
    Ok(body)
}

/// What lies beneath `error`, without the address, which may hold a key.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// The private hosts that may be reached.
#[derive(Clone)]
struct Guard(Arc<[String]>);

impl Guard {
    /// Checks what never reaches the resolver: the scheme, and a host that is already an address.
    fn check(&self, url: &Url) -> Result<(), Fault> {
        match url.host() {
            _ if !matches!(url.scheme(), "http" | "https") => {
                Err(Fault::lasting("blocked_address", "only http and https addresses are fetched"))
            }
            Some(Host::Ipv4(address)) => self.permit(&address.to_string(), address.into()),
            Some(Host::Ipv6(address)) => self.permit(&address.to_string(), address.into()),
            _ => Ok(()),
        }
    }

    fn permit(&self, host: &str, address: IpAddr) -> Result<(), Fault> {
        if is_public(address) || self.0.iter().any(|allowed| allowed == host || *allowed == address.to_string()) {
            return Ok(());
        }
        Err(Fault::lasting(
            "blocked_address",
            format!("{host} is a private address; to allow it, add it to TIDEGATE_ALLOW_HOSTS"),
        ))
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let addresses: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            addresses.iter().try_for_each(|address| guard.permit(name.as_str(), address.ip()))?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            // "This network", carrier-grade NAT, protocol assignments, benchmarking, multicast and above.
            let is_reserved = matches!(
                v4.octets(),
                [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
            );
            !(is_reserved || v4.is_private() || v4.is_loopback() || v4.is_link_local())
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_global_addresses_are_public() {
        let private = ["127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"];
        for address in private.into_iter().chain([
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "::ffff:127.0.0.1",
            "64:ff9b::a00:1",
            "2002:7f00:1::",
        ]) {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in ["93.184.216.34", "2606:2800:220:1::1"] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }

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
