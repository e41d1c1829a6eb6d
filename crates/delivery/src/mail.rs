//! Mail over SMTP.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{Arc, Mutex, PoisonError},
};

use lettre::{
    Address, Message,
    message::{
        Mailbox, MultiPart,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::{
        self,
        authentication::{Credentials, DEFAULT_MECHANISMS, Mechanism},
        client::{AsyncSmtpConnection, TlsParameters},
        commands::{Data, Mail, Rcpt},
        extension::{ClientId, MailBodyParameter, MailParameter},
    },
};
use secrecy::{ExposeSecret, SecretString};
use tidegate_engine::{Error, error_chain};
use tidegate_sources::fetch::Grant;

use crate::{MailConfig, Security, TIMEOUT};

/// One mail.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Letter {
    /// Becomes its `Message-ID`, so that a mail which is sent twice is shown once.
    pub id: String,
    /// Its subject.
    pub subject: String,
    /// Its text.
    pub text: String,
    /// The same as HTML.
    pub html: Option<String>,
}

impl Letter {
    /// A mail in plain text.
    pub fn new(id: String, subject: String, text: String) -> Self {
        Self { id, subject, text, html: None }
    }
}

/// Sends through one SMTP server.
#[derive(Clone)]
pub struct Mailer {
    config: MailConfig,
    host: String,
    port: u16,
    security: Security,
    from: Mailbox,
    /// Who already has each letter that others must wait for, so that trying again does not send it to them twice.
    reached: Arc<Mutex<HashMap<String, Vec<Address>>>>,
}

/// Why mail was not sent.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct MailError {
    message: String,
    /// All have it but some whom the server refuses for good, so another try is of no use.
    pub reached_the_rest: bool,
}

impl MailError {
    fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), reached_the_rest: false }
    }
}

impl Mailer {
    /// Checks `config`, and connects to nothing.
    pub fn new(config: &MailConfig) -> Result<Self, Error> {
        let host = config.host.as_deref().map(str::trim).filter(|host| !host.is_empty());
        let host = host.ok_or_else(|| Error::invalid("mail.host", "is needed to send mail; set SMTP_HOST"))?;
        let has_secret = config.password.is_some() || config.access_token.is_some() || config.token_url.is_some();
        if config.user.is_some() != has_secret {
            return Err(Error::invalid(
                "mail.password",
                "goes with `mail.user`; set both SMTP_USER and SMTP_PASSWORD, or neither. For OAuth, set `mail.token_url` in its place",
            ));
        }
        if config.token_url.is_some() != config.client_id.is_some() {
            return Err(Error::invalid("mail.client_id", "goes with `mail.token_url`; set both, or neither"));
        }
        let is_local = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let security = config.security.unwrap_or(match config.port {
            Some(465) => Security::Tls,
            _ if is_local => Security::None,
            _ => Security::Starttls,
        });
        let from = match (&config.from, config.user.as_ref().and_then(|user| user.parse().ok())) {
            (None, Some(login)) => Mailbox::new(Some("Tidegate".to_owned()), login),
            (from, _) => address("mail.from", from.as_deref().unwrap_or("Tidegate <tidegate@localhost>"))?,
        };
        let port = config.port.unwrap_or(if security == Security::Tls { 465 } else { 587 });
        Ok(Self { config: config.clone(), host: host.to_owned(), port, security, from, reached: Arc::default() })
    }

    /// Refuses a list that holds something other than addresses. `field` names it in the refusal.
    pub fn check_addresses(field: &str, to: &[String]) -> Result<(), Error> {
        addresses(field, to).map(drop)
    }

    /// Sends `letter` to all of `to` that the server takes. An error names the cause, and no password.
    pub async fn send(&self, to: &[String], letter: Letter) -> Result<(), MailError> {
        let to = addresses("to", to).map_err(MailError::new)?;
        let builder = to.iter().cloned().fold(Message::builder().from(self.from.clone()), |builder, to| builder.to(to));
        // It keeps out-of-office replies away.
        let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".to_owned());
        let id = format!(
            "<{}@{}>",
            letter.id.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"),
            self.from.email.domain()
        );
        let builder =
            builder.message_id(Some(id)).raw_header(automatic).subject(letter.subject.replace(char::is_control, " "));
        let message = match letter.html {
            Some(html) => builder.multipart(MultiPart::alternative_plain_html(letter.text, html)),
            None => builder.header(ContentType::TEXT_PLAIN).body(letter.text),
        };
        let message = message.map_err(MailError::new)?;
        let reached = || self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let mut have_it = reached().get(&letter.id).cloned().unwrap_or_default();
        let waiting = Vec::from_iter(to.into_iter().map(|to| to.email).filter(|to| !have_it.contains(to)));
        let refused = self.talk(async |server| self.hand_over(server, &waiting, &message.formatted()).await).await?;
        have_it.extend(waiting.into_iter().filter(|to| refused.iter().all(|(address, _)| address != to)));

        let is_done = !have_it.is_empty() && refused.iter().all(|(_, cause)| cause.is_permanent());
        let others = if have_it.is_empty() { "" } else { "; the others have it" };
        if is_done {
            reached().remove(&letter.id)
        } else {
            reached().insert(letter.id, have_it)
        };
        let causes = Vec::from_iter(refused.iter().map(|(address, cause)| format!("{address} ({cause})")));
        let message = format!("the mail server refused {}{others}; check the address", causes.join(", "));
        if causes.is_empty() { Ok(()) } else { Err(MailError { message, reached_the_rest: is_done }) }
    }

    /// Connects and logs in, and sends nothing.
    pub async fn probe(&self) -> Result<(), MailError> {
        self.talk(async |_| Ok(())).await
    }

    /// Returns whom the server refused. The library's own way to send gives up on all at the first of those.
    async fn hand_over(
        &self,
        server: &mut AsyncSmtpConnection,
        to: &[Address],
        message: &[u8],
    ) -> Result<Vec<(Address, smtp::Error)>, smtp::Error> {
        let is_ascii = to.iter().chain([&self.from.email]).all(|address| address.to_string().is_ascii());
        let wide = [
            (!is_ascii).then_some(MailParameter::SmtpUtfEight),
            (!message.is_ascii()).then_some(MailParameter::Body(MailBodyParameter::EightBitMime)),
        ];
        server.command(Mail::new(Some(self.from.email.clone()), wide.into_iter().flatten().collect())).await?;
        let mut refused = Vec::new();
        for address in to {
            match server.command(Rcpt::new(address.clone(), Vec::new())).await {
                Err(refusal) if refusal.status().is_some() => refused.push((address.clone(), refusal)),
                other => drop(other?),
            }
        }
        if refused.len() < to.len() {
            server.command(Data).await?;
            server.message(message).await?;
        }
        Ok(refused)
    }

    /// Connects, logs in and does `business`, all within the time limit.
    async fn talk<T>(
        &self,
        business: impl AsyncFnOnce(&mut AsyncSmtpConnection) -> Result<T, smtp::Error>,
    ) -> Result<T, MailError> {
        let token = self.access_token().await?;
        let secret = token.as_deref().or(self.config.password.as_ref().map(ExposeSecret::expose_secret));
        let talk = async {
            let (name, tls) = (ClientId::default(), || TlsParameters::new(self.host.clone()));
            let from_the_start = (self.security == Security::Tls).then(tls).transpose()?;
            let mut server =
                AsyncSmtpConnection::connect_tokio1((&*self.host, self.port), None, &name, from_the_start, None)
                    .await?;
            if self.security == Security::Starttls {
                server.starttls(tls()?, &name).await?;
            }
            if let Some((user, secret)) = self.config.user.clone().zip(secret) {
                let mechanisms = if token.is_some() { &[Mechanism::Xoauth2] } else { DEFAULT_MECHANISMS };
                server.auth(mechanisms, &Credentials::new(user, secret.to_owned())).await?;
            }
            Ok((business(&mut server).await?, server))
        };
        let mut cause = match tokio::time::timeout(TIMEOUT, talk).await {
            Ok(Ok((outcome, mut server))) => {
                let _ = tokio::time::timeout(TIMEOUT / 10, server.quit()).await;
                return Ok(outcome);
            }
            Ok(Err::<_, smtp::Error>(error)) => error_chain(&error),
            Err(_) => format!("no answer in {} s", TIMEOUT.as_secs()),
        };
        if let Some(secret) = secret.filter(|secret| secret.len() > 3) {
            cause = cause.replace(secret, "[password]");
        }
        Err(MailError::new(format!(
            "the mail server {}:{} failed: {cause}; check the settings under `[mail]`",
            self.host, self.port
        )))
    }

    async fn access_token(&self) -> Result<Option<String>, MailError> {
        let MailConfig { access_token, token_url, client_id, client_secret, refresh_token, scope, .. } = &self.config;
        let Some((token_url, client_id)) = token_url.as_deref().zip(client_id.as_deref()) else {
            return Ok(access_token.as_ref().map(|token| token.expose_secret().to_owned()));
        };
        let [client_secret, refresh_token] =
            [client_secret, refresh_token].map(|secret| secret.as_ref().map(SecretString::expose_secret));
        let grant = Grant { token_url, client_id, client_secret, refresh_token, scope: scope.as_deref() };
        grant.access_token().await.map(Some).map_err(MailError::new)
    }
}

pub(crate) fn addresses(field: &str, texts: &[String]) -> Result<Vec<Mailbox>, Error> {
    texts.iter().map(|text| address(field, text)).collect()
}

fn address(field: &str, text: &str) -> Result<Mailbox, Error> {
    text.trim()
        .parse()
        .map_err(|_| Error::invalid(field, format!("{text:?} is no mail address; give one like editor@example.com")))
}
