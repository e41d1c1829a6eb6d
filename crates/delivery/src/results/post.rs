//! What the blogs share: a post made of an HTML artifact, and a call to a JSON API.

use dom_query::Document;
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;

use super::parcel::Parcel;

pub(super) struct Post {
    /// The article, without the heading that the blog makes of the title.
    pub html: String,
    pub description: String,
    /// An HTML comment. No blog takes an idempotency key, so by this an attempt knows the post that a lost one has made.
    pub mark: String,
}

impl Post {
    pub fn of(parcel: &Parcel) -> Result<Self, String> {
        let page = parcel.artifacts.iter().find(|artifact| artifact.media_type.starts_with("text/html"));
        let page =
            page.ok_or("a post is made of an artifact of the type text/html, and the run has none; check `artifacts`")?;
        let page = Document::from(String::from_utf8_lossy(&page.content).as_ref());
        let article =
            Some(page.select("article")).filter(|only| only.length() == 1).unwrap_or_else(|| page.select("body"));
        let heading = article.select("h1").first();
        // A title that is too long has been cut.
        if Vec::from_iter(heading.text().split_whitespace()).join(" ").starts_with(parcel.title.trim_end_matches('…'))
        {
            heading.remove();
        }
        Ok(Self {
            html: article.inner_html().trim().to_owned(),
            description: page.select("meta[name=description]").attr("content").unwrap_or_default().to_string(),
            mark: format!("<!-- tidegate:{} -->", parcel.place.origin),
        })
    }
}

pub(super) struct Blog {
    pub name: &'static str,
    /// Where a refusal has its words.
    pub message_at: &'static [&'static str],
    /// The settings that hold the login.
    pub login: &'static str,
}

impl Blog {
    pub async fn call(&self, request: RequestBuilder) -> Result<Value, String> {
        self.find(request)
            .await?
            .ok_or_else(|| format!("{} answered 404 Not Found; check the site's address", self.name))
    }

    /// `None` if there is no such thing.
    pub async fn find(&self, request: RequestBuilder) -> Result<Option<Value>, String> {
        let name = self.name;
        let unreachable = |error| format!("cannot reach {name}: {}", crate::unreachable(error));
        let response = request.send().await.map_err(unreachable)?;
        let (status, body) = (response.status(), response.text().await.map_err(unreachable)?);
        let remedy = match (serde_json::from_str::<Value>(body.trim_start_matches('\u{feff}')), status) {
            (Ok(answer), _) if status.is_success() => return Ok(Some(answer)),
            (Ok(_), StatusCode::NOT_FOUND) => return Ok(None),
            (Ok(answer), _) => {
                let said = Vec::from_iter(self.message_at.iter().filter_map(|place| answer.pointer(place)?.as_str()));
                let is_login = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
                format!(
                    " ({}){}",
                    said.join(" "),
                    if is_login { format!("; check {}", self.login) } else { String::new() }
                )
            }
            (Err(_), _) if status.is_redirection() => "; give the address that it leads to".to_owned(),
            (Err(_), _) => ", and not as its API does; check the site and its address".to_owned(),
        };
        Err(format!("{name} answered {status}{remedy}"))
    }
}
