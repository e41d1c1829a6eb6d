//! A draft post, through WordPress's REST API.

use reqwest::{Method, RequestBuilder};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tidegate_engine::Error;
use url::Url;

use super::{
    parcel::Parcel,
    post::{Blog, Post},
};
use crate::{DeliverConfig, config::web_address, escape};

const API: Blog = Blog { name: "WordPress", message_at: &["/message"], login: "`user` and its application `password`" };

pub(super) struct WordPress {
    site: Url,
    user: String,
    password: SecretString,
}

impl WordPress {
    pub fn new(site: &SecretString, config: &DeliverConfig) -> Result<Self, Error> {
        let missing = |key| {
            Error::invalid(key, "is missing; give a `user` and an application `password` from that user's profile")
        };
        let mut site = web_address("wordpress", site)?;
        site.set_path(&format!("{}/", site.path().trim_end_matches('/')));
        let user = config.user.clone().ok_or_else(|| missing("user"))?;
        Ok(Self { site, user, password: config.password.clone().ok_or_else(|| missing("password"))? })
    }

    /// A post that is there keeps its status and its slug.
    pub async fn put(&self, parcel: &Parcel<'_>) -> Result<String, String> {
        let post = Post::of(parcel)?;
        // WordPress takes each of these for HTML.
        let mut fields = json!({
            "title": escape(&parcel.title), "excerpt": escape(&post.description), "content": format!("{}\n{}", post.html, post.mark),
        });
        let route = match self.earlier(parcel, &post.mark).await? {
            Some(earlier) => format!("/{}", earlier["id"]),
            None => {
                (fields["status"], fields["slug"]) = ("draft".into(), parcel.slug.as_str().into());
                String::new()
            }
        };
        let stored = API.call(self.request(Method::POST, &route)?.json(&fields)).await?;
        let (id, link) = stored["id"]
            .as_u64()
            .zip(stored["link"].as_str())
            .ok_or("WordPress answered with no post; check the site's address")?;
        parcel.name(&id.to_string()).await?;
        Ok(link.to_owned())
    }

    async fn earlier(&self, parcel: &Parcel<'_>, mark: &str) -> Result<Option<Value>, String> {
        if let Some(id) = &parcel.place.name {
            let known = API.find(self.request(Method::GET, &format!("/{id}"))?).await?;
            if let Some(known) = known.filter(|known| known["status"] != "trash") {
                return Ok(Some(known));
            }
        }
        // The search would answer a wrong password with a complaint about its parameters.
        API.call(self.request(Method::GET, "")?.query(&[("per_page", "1"), ("_fields", "id")])).await?;
        let (origin, statuses) = (parcel.place.origin.to_string(), "draft,pending,future,private,publish");
        let found = API
            .call(self.request(Method::GET, "")?.query(&[("search", origin.as_str()), ("status", statuses)]))
            .await?;
        let found = found.as_array().ok_or("WordPress answered with no list of posts; check the site's address")?;
        Ok(found.iter().find(|post| post["content"]["raw"].as_str().is_some_and(|raw| raw.contains(mark))).cloned())
    }

    /// `rest_route` works whatever the site's permalinks are.
    fn request(&self, method: Method, route: &str) -> Result<RequestBuilder, String> {
        let request = crate::client()?.request(method, self.site.clone());
        let request = request.query(&[("rest_route", format!("/wp/v2/posts{route}").as_str()), ("context", "edit")]);
        Ok(request.basic_auth(&self.user, Some(self.password.expose_secret().trim())))
    }
}
