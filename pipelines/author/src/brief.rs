//! What the article is to be about.

use serde::{Deserialize, Serialize};
use tidegate_engine::Error;
use tidegate_pipelines::{language, text::one_line};
use tidegate_sources::as_url;

pub(crate) const LONGEST_TOPIC: usize = 500;
const LONGEST_KEYWORD: usize = 100;
pub(crate) const MOST_KEYWORDS: usize = 50;
/// Each costs a call.
pub(crate) const MOST_SOURCES: usize = 30;
const WORDS: std::ops::RangeInclusive<usize> = 100..=20_000;

/// [`Input`](crate::input::Input) describes the fields.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Brief {
    pub topic: String,
    pub keywords: Vec<String>,
    pub language: Option<String>,
    pub audience: Option<String>,
    pub angle: Option<String>,
    pub words: Option<usize>,
    pub links: Vec<String>,
    pub sources: Vec<String>,
    pub avoid: Vec<String>,
    pub revises: Option<String>,
}

impl Brief {
    /// `at` is where it stands: in an input, or in a patched state.
    pub fn check(&self, at: &str) -> Result<(), Error> {
        let refuse = |field: &str, fault: &str| Err(Error::invalid(format!("{at}.{field}"), fault));
        let check_text = |field: &str, text: &str, longest: usize, remedy: &str| match one_line(text) {
            text if !text.contains(char::is_alphanumeric) => refuse(field, &format!("is blank; {remedy}")),
            text if text.chars().count() > longest => {
                refuse(field, &format!("is longer than {longest} characters; shorten it"))
            }
            _ => Ok(()),
        };
        let is_new = self.revises.is_none();
        if is_new || !self.topic.is_empty() {
            check_text("topic", &self.topic, LONGEST_TOPIC, "say what the article is about")?;
        }
        if !(usize::from(is_new)..=MOST_KEYWORDS).contains(&self.keywords.len()) {
            return refuse(
                "keywords",
                &format!("give at least one keyword, and at most {MOST_KEYWORDS}; the first is the primary one"),
            );
        }
        for (index, keyword) in self.keywords.iter().enumerate() {
            check_text(&format!("keywords[{index}]"), keyword, LONGEST_KEYWORD, "give a keyword, or leave it out")?;
        }
        if self.language.as_ref().is_some_and(|tag| language::name_of(tag).is_none()) {
            return refuse("language", "is no language tag; give one like `pl`, `en` or `pt-BR`");
        }
        if self.words.is_some_and(|words| !WORDS.contains(&words)) {
            return refuse("words", &format!("must be from {} to {}", WORDS.start(), WORDS.end()));
        }
        if let Some(index) = self.avoid.iter().position(|domain| domain_of(domain).is_none()) {
            return refuse(&format!("avoid[{index}]"), "is no domain; give one like `example.com`");
        }
        for (field, addresses) in [("links", &self.links), ("sources", &self.sources)] {
            if addresses.len() > MOST_SOURCES {
                return refuse(field, &format!("has too many; give at most {MOST_SOURCES}"));
            }
            for (index, address) in addresses.iter().enumerate() {
                let fault = match as_url(address) {
                    None => "is no web address; give one that starts with https://",
                    Some(url) if url.password().is_some() => {
                        "holds a password, which would be published; leave that out"
                    }
                    Some(_) if self.avoids(address) => "is on a domain in `avoid`; leave out one of the two",
                    Some(_) => continue,
                };
                return refuse(&format!("{field}[{index}]"), fault);
            }
        }
        Ok(())
    }

    /// The brief of a revision: this one, and `earlier` for what it leaves out.
    pub fn over(self, mut earlier: Self) -> Self {
        earlier.links.retain(|link| !self.avoids(link));
        Self {
            topic: if self.topic.is_empty() { earlier.topic } else { self.topic },
            keywords: if self.keywords.is_empty() { earlier.keywords } else { self.keywords },
            language: self.language.or(earlier.language),
            audience: self.audience.or(earlier.audience),
            angle: self.angle.or(earlier.angle),
            words: self.words.or(earlier.words),
            links: [earlier.links, self.links].concat(),
            avoid: [earlier.avoid, self.avoid].concat(),
            ..self
        }
    }

    pub fn avoided_domains(&self) -> Vec<String> {
        self.avoid.iter().filter_map(|domain| domain_of(domain)).collect()
    }

    /// Whether `address` is on a domain to avoid, or under one.
    pub fn avoids(&self, address: &str) -> bool {
        let host = as_url(address).and_then(|url| Some(format!(".{}", url.host_str()?.trim_end_matches('.'))));
        host.is_some_and(|host| self.avoided_domains().iter().any(|domain| host.ends_with(&format!(".{domain}"))))
    }

    /// The fewest words that pass. The writer is asked for a fifth more, which is about `words`.
    pub fn min_words(&self, by_default: usize) -> usize {
        self.words.map_or(by_default, |words| words * 85 / 100)
    }

    pub fn primary_keyword(&self) -> &str {
        self.keywords.first().map_or("", String::as_str)
    }

    pub fn language_code(&self) -> Option<String> {
        self.language.as_deref().map(language::code_of)
    }

    pub fn language_name(&self) -> String {
        self.language.as_deref().and_then(language::name_of).unwrap_or_else(|| "the language of the topic".to_owned())
    }

    /// The topic, with the keywords that it does not hold already.
    pub fn query(&self) -> String {
        let missing = self.keywords.iter().filter(|keyword| !tidegate_pipelines::text::mentions(&self.topic, keyword));
        std::iter::once(&self.topic).chain(missing).map(String::as_str).collect::<Vec<_>>().join(" ")
    }
}

/// People type a domain bare, with a star before it, or as a whole address.
fn domain_of(typed: &str) -> Option<String> {
    let bare = typed.trim_start_matches(['*', '.']);
    let url = as_url(bare).or_else(|| as_url(&format!("https://{bare}")))?;
    Some(url.host_str()?.trim_start_matches("www.").trim_end_matches('.').to_owned()).filter(|host| host.contains('.'))
}
