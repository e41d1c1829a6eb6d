//! A draft post, through Ghost's Admin API.

use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::{Days, Utc};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{Method, RequestBuilder, header::AUTHORIZATION};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use sha2::Sha256;
use tidegate_engine::Error;

use super::{
    parcel::Parcel,
    post::{Blog, Post},
};
use crate::{DeliverConfig, config::web_address};

const API: Blog = Blog { name: "Ghost", message_at: &["/errors/0/message", "/errors/0/context"], login: "`key`" };
const LONGEST_DESCRIPTION: usize = 500;
/// Ghost takes no token that lasts longer.
const TOKEN_SECONDS: i64 = 300;

pub(super) struct Ghost {
    posts: String,
    key_id: String,
    secret: Hmac<Sha256>,
}

impl Ghost {
    pub fn new(site: &SecretString, config: &DeliverConfig) -> Result<Self, Error> {
        let key = config.key.as_ref().and_then(|key| {
            let (id, secret) = key.expose_secret().trim().split_once(':')?;
            Some((id.to_owned(), Hmac::new_from_slice(&hex::decode(secret).ok()?).ok()?))
        });
        let (key_id, secret) = key.ok_or_else(|| {
            Error::invalid("key", "must be the Admin API key of a custom integration, which has the form ID:SECRET")
        })?;
        let site = web_address("ghost", site)?;
        Ok(Self { posts: format!("{}/ghost/api/admin/posts/", site.as_str().trim_end_matches('/')), key_id, secret })
    }

    /// A post that is there keeps its status and its slug.
    pub async fn put(&self, parcel: &Parcel<'_>) -> Result<String, String> {
        let post = Post::of(parcel)?;
        let description = String::from_iter(post.description.chars().take(LONGEST_DESCRIPTION));
        let mut fields = json!({ "title": parcel.title, "html": post.html, "meta_description": description });
        let request = match self.earlier(parcel, &post.mark).await? {
            Some(earlier) => {
                fields["updated_at"] = earlier["updated_at"].clone();
                self.request(Method::PUT, &format!("{}/", earlier["id"].as_str().unwrap_or_default()))?
                    .query(&[("save_revision", "true")])
            }
            None => {
                (fields["status"], fields["slug"]) = ("draft".into(), parcel.slug.as_str().into());
                // Ghost rewrites the HTML, and leaves this as it is.
                fields["codeinjection_foot"] = post.mark.into();
                self.request(Method::POST, "")?
            }
        };
        let answer = API.call(request.query(&[("source", "html")]).json(&json!({ "posts": [fields] }))).await?;
        let stored = &answer["posts"][0];
        let (id, url) = stored["id"]
            .as_str()
            .zip(stored["url"].as_str())
            .ok_or("Ghost answered with no post; check the site's address")?;
        parcel.name(id).await?;
        Ok(url.to_owned())
    }

    async fn earlier(&self, parcel: &Parcel<'_>, mark: &str) -> Result<Option<Value>, String> {
        if let Some(id) = &parcel.place.name
            && let Some(known) = API.find(self.request(Method::GET, &format!("{id}/"))?).await?
        {
            return Ok(Some(known["posts"][0].clone()));
        }
        // A day's margin, for its clock and its time zone.
        let filter = format!("updated_at:>'{}'", parcel.place.taken_at.date_naive() - Days::new(1));
        let mut next = Some(1);
        while let Some(page) = next {
            let request = self.request(Method::GET, "")?.query(&[("filter", filter.as_str()), ("limit", "50")]);
            let found = API.call(request.query(&[("page", page)])).await?;
            let posts =
                found["posts"].as_array().ok_or("Ghost answered with no list of posts; check the site's address")?;
            if let Some(post) =
                posts.iter().find(|post| post["codeinjection_foot"].as_str().is_some_and(|foot| foot.contains(mark)))
            {
                return Ok(Some(post.clone()));
            }
            next = found["meta"]["pagination"]["next"].as_u64().filter(|next| *next > page);
        }
        Ok(None)
    }

    fn request(&self, method: Method, route: &str) -> Result<RequestBuilder, String> {
        let now = Utc::now().timestamp();
        let parts = [
            json!({ "alg": "HS256", "typ": "JWT", "kid": self.key_id }),
            json!({ "iat": now, "exp": now + TOKEN_SECONDS, "aud": "/admin/" }),
        ];
        let claims = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = URL_SAFE_NO_PAD.encode(self.secret.clone().chain_update(&claims).finalize().into_bytes());
        let request =
            crate::client()?.request(method, format!("{}{route}", self.posts)).header("accept-version", "v5.0");
        Ok(request.header(AUTHORIZATION, format!("Ghost {claims}.{signature}")))
    }
}
