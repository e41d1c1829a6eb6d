//! What a site lets a crawler fetch.

use texting_robots::Robot;
use url::Url;

use super::{FetchError, Fetched};

/// The name that a `robots.txt` knows this program by.
const AGENT: &str = "tidegate";

/// The rules of one site.
pub struct Robots(Option<Robot>);

impl Robots {
    /// Where the rules for `page` are.
    pub fn address_for(page: &Url) -> Url {
        page.join("/robots.txt").unwrap_or_else(|_| page.clone())
    }

    /// From the answer at that address. As RFC 9309 has it, a site without the file allows all, and one whose server
    /// fails allows nothing until it answers.
    pub fn of(answer: Result<Fetched, FetchError>) -> Result<Self, FetchError> {
        match answer {
            Ok(file) => Ok(Self(Robot::new(AGENT, &file.body).ok())),
            Err(error) if error.is_transient() => Err(error),
            Err(_) => Ok(Self(None)),
        }
    }

    /// Whether `page` may be crawled.
    pub fn allow(&self, page: &Url) -> bool {
        self.0.as_ref().is_none_or(|rules| rules.allowed(page.as_str()))
    }
}
