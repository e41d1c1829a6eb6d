//! One address for one page.

use url::Url;

const TRACKING_PREFIXES: [&str; 6] = ["utm_", "mc_", "pk_", "mtm_", "_hs", "at_"];
const TRACKING: [&str; 20] = [
    "fbclid",
    "gclid",
    "gbraid",
    "wbraid",
    "dclid",
    "msclkid",
    "yclid",
    "twclid",
    "igshid",
    "mkt_tok",
    "ref_src",
    "cmpid",
    "ncid",
    "ocid",
    "smid",
    "_ga",
    "_gl",
    "vero_id",
    "oly_enc_id",
    "oly_anon_id",
];

/// `url` with no fragment, login or tracking parameter. The other parameters keep their order and spelling.
pub(crate) fn canonical(url: &Url) -> Url {
    let is_tracking = |pair: &&str| {
        let name = pair.split('=').next().unwrap_or_default().to_lowercase();
        name.is_empty()
            || TRACKING.contains(&name.as_str())
            || TRACKING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    let query =
        url.query().unwrap_or_default().split('&').filter(|pair| !is_tracking(pair)).collect::<Vec<_>>().join("&");
    let mut url = url.clone();
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url.set_fragment(None);
    let _ = (url.set_username(""), url.set_password(None));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tracking_and_fragments_go_and_the_rest_stays_as_written() {
        for (given, expected) in [
            ("HTTPS://Example.com:443/a?utm_source=x&id=a%20b&fbclid=1#top", "https://example.com/a?id=a%20b"),
            ("https://u:p@example.com/a/?UTM_Medium=rss", "https://example.com/a/"),
            ("https://example.com/?p=2&ref=main", "https://example.com/?p=2&ref=main"),
        ] {
            assert_eq!(canonical(&given.parse().unwrap()).as_str(), expected);
        }
    }
}
