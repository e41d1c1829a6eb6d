//! Keeping a URL that somebody else chose away from private addresses.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::Fault;

/// The private hosts that may be reached.
#[derive(Clone, Default)]
pub(super) struct Guard(Arc<[String]>);

/// How a request leaves this machine.
#[derive(Debug, PartialEq)]
pub(super) enum Route {
    Direct,
    Proxied,
    /// The proxy is given the address that was checked, and not a name that it might resolve otherwise.
    ProxiedTo(IpAddr),
}

impl Guard {
    pub fn allowing<'a>(&self, hosts: impl Iterator<Item = &'a str>) -> Self {
        let hosts = hosts.map(|host| host.trim().trim_matches(['[', ']']).to_lowercase());
        Self(self.0.iter().cloned().chain(hosts).collect())
    }

    /// The route to `url` where a proxy is set for it. The proxy resolves names itself, so they are checked here first.
    pub async fn route_past_proxy(&self, url: &Url, proxy_is_guard: bool) -> Result<Route, Fault> {
        let addresses = match url.host() {
            Some(Host::Ipv4(address)) => vec![address.into()],
            Some(Host::Ipv6(address)) => vec![address.into()],
            Some(Host::Domain(name)) if proxy_is_guard && name != "localhost" && !self.allows(name) => {
                return Ok(Route::Proxied);
            }
            _ => {
                let found = tokio::net::lookup_host((url.host_str().unwrap_or_default(), 0)).await;
                found.into_iter().flatten().map(|found| found.ip()).collect()
            }
        };
        self.route(url, &addresses)
    }

    fn route(&self, url: &Url, addresses: &[IpAddr]) -> Result<Route, Fault> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        addresses.iter().try_for_each(|address| self.permit(host, *address))?;
        match addresses.iter().min_by_key(|address| address.is_ipv6()) {
            _ if !addresses.iter().all(|address| is_public(*address)) => Ok(Route::Direct),
            _ if self.allows(host) => Ok(Route::Proxied),
            // A private server that the name led to instead would have no certificate for it.
            Some(_) if url.scheme() == "https" => Ok(Route::Proxied),
            Some(address) => Ok(Route::ProxiedTo(*address)),
            None => Err(Fault::lasting(
                "blocked_address",
                format!(
                    "{host} cannot be resolved here, so it may be a private address behind the proxy; add it to \
                     TIDEGATE_ALLOW_HOSTS, or set `fetch.proxy_is_guard` if the proxy refuses private addresses"
                ),
            )),
        }
    }

    fn allows(&self, host: &str) -> bool {
        self.0.iter().any(|allowed| allowed == host)
    }

    /// Checks what never reaches the resolver: the scheme, and a host that is already an address.
    pub fn check(&self, url: &Url) -> Result<(), Fault> {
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
        if is_public(address) || self.allows(host) || self.allows(&address.to_string()) {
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

    #[test]
    fn a_proxy_gets_no_name_that_could_lead_it_to_a_private_address() {
        let guard = Guard::default().allowing(["Own.example"].into_iter());
        let (public, private): (IpAddr, IpAddr) = ([203, 0, 113, 7].into(), [10, 0, 0, 1].into());
        let route = |url: &str, addresses: &[IpAddr]| guard.route(&url.parse().unwrap(), addresses).ok();
        assert_eq!(route("https://a.example", &[public]), Some(Route::Proxied));
        assert_eq!(route("http://a.example", &[public]), Some(Route::ProxiedTo(public)));
        assert_eq!(route("https://a.example", &[public, private]), None);
        assert_eq!(route("https://a.example", &[]), None);
        assert_eq!(route("http://own.example", &[]), Some(Route::Proxied));
        assert_eq!(route("http://own.example", &[private]), Some(Route::Direct));
    }
}
