//! The one way to fetch a URL that somebody else chose.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{
    Client, Response,
    dns::{Addrs, Name, Resolve, Resolving},
    header, redirect,
};
use url::{Host, Url};

/// Wikimedia, among others, refuses a client that does not say what it is.
pub(crate) const USER_AGENT: &str = concat!("tidegate/", env!("CARGO_PKG_VERSION"));
const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;

/// Why a URL was not fetched.
#[derive(Debug, thiserror::Error)]
#[error("cannot fetch {url}: {cause}")]
pub struct FetchError {
    url: String,
    cause: String,
}

/// Fetches public addresses only, and no more than a limit of bytes from each.
///
/// Addresses are checked after DNS and at each redirect. It uses no proxy, since a proxy would
/// resolve names where they cannot be checked.
#[derive(Clone)]
pub struct Fetcher {
    guard: Guard,
    max_bytes: usize,
    client: Arc<OnceLock<Result<Client, String>>>,
}

pub(crate) struct Fetched {
    pub body: Vec<u8>,
    pub content_type: String,
}

impl Fetcher {
    /// A fetcher that may also reach `allowed_hosts`, though they are private.
    pub fn new(allowed_hosts: &[String], max_bytes: usize) -> Self {
        let hosts = allowed_hosts.iter().map(|host| host.trim().trim_matches(['[', ']']).to_lowercase());
        Self { guard: Guard(hosts.collect()), max_bytes, client: Arc::default() }
    }

    /// The same, and may reach the host of `url` too. For an address that the operator typed.
    pub(crate) fn trusting(&self, url: &Url) -> Self {
        let hosts: Vec<String> = self.guard.0.iter().cloned().chain(url.host_str().map(str::to_owned)).collect();
        Self::new(&hosts, self.max_bytes)
    }

    pub(crate) fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub(crate) async fn get(&self, url: &Url) -> Result<Fetched, FetchError> {
        let fetch = async {
            self.guard.check(url)?;
            let client = self.client.get_or_init(|| self.build_client()).as_ref()?;
            let response = client.get(url.clone()).send().await.map_err(root_cause)?;
            if !response.status().is_success() {
                return Err(format!("the server answered {}; check the address", response.status()));
            }
            let content_type = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
            let content_type = content_type.unwrap_or_default().to_lowercase();
            Ok(Fetched { body: read_body(response, self.max_bytes).await?, content_type })
        };
        let mut shown = url.clone();
        let _ = shown.set_password(None);
        fetch.await.map_err(|cause| FetchError { url: shown.into(), cause })
    }

    fn build_client(&self) -> Result<Client, String> {
        let guard = self.guard.clone();
        let redirects = redirect::Policy::custom(move |attempt| match guard.check(attempt.url()) {
            Ok(()) if attempt.previous().len() > MOST_REDIRECTS => attempt.error("it redirects too often"),
            Ok(()) => attempt.follow(),
            Err(refusal) => attempt.error(refusal),
        });
        let builder = Client::builder().user_agent(USER_AGENT).timeout(TIMEOUT).no_proxy();
        builder.dns_resolver(self.guard.clone()).redirect(redirects).build().map_err(root_cause)
    }
}

/// Counts what comes out of decompression, and stops at the limit.
pub(crate) async fn read_body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(bytes) = response.chunk().await.map_err(root_cause)? {
        if body.len() + bytes.len() > max_bytes {
            return Err(format!(
                "the body is over the limit of {max_bytes} bytes; raise `limits.fetched_bytes` to read it"
            ));
        }
        body.extend(bytes);
    }
    Ok(body)
}

pub(crate) fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// The private hosts that may be reached.
#[derive(Clone)]
struct Guard(Arc<[String]>);

impl Guard {
    /// Checks what never reaches the resolver: the scheme, and a host that is already an address.
    fn check(&self, url: &Url) -> Result<(), String> {
        match url.host() {
            _ if !matches!(url.scheme(), "http" | "https") => {
                Err("only http and https addresses are fetched".to_owned())
            }
            Some(Host::Ipv4(address)) => self.permit(&address.to_string(), address.into()),
            Some(Host::Ipv6(address)) => self.permit(&address.to_string(), address.into()),
            _ => Ok(()),
        }
    }

    fn permit(&self, host: &str, address: IpAddr) -> Result<(), String> {
        if is_public(address) || self.0.iter().any(|allowed| allowed == host || *allowed == address.to_string()) {
            return Ok(());
        }
        Err(format!("{host} is a private address; to allow it, add it to TIDEGATE_ALLOW_HOSTS"))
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
