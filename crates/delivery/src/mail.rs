//! Mail over SMTP.

use std::net::IpAddr;

use lettre::{
    AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{
        Mailbox, MultiPart,
        header::{ContentType, HeaderName, HeaderValue},
    },
    transport::smtp::authentication::Credentials,
};
use secrecy::ExposeSecret;
use tidegate_engine::{Error, error_chain};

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
}

/// Why mail was not sent.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct MailError(String);

impl Mailer {
    /// Checks `config`, and connects to nothing.
    pub fn new(config: &MailConfig) -> Result<Self, Error> {
        let host = config.host.as_deref().map(str::trim).filter(|host| !host.is_empty());
        let host = host.ok_or_else(|| Error::invalid("mail.host", "is needed to send mail; set SMTP_HOST"))?;
        if config.user.is_some() != config.password.is_some() {
            return Err(Error::invalid(
                "mail.password",
                "goes with `mail.user`; set both SMTP_USER and SMTP_PASSWORD, or neither",
            ));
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
        Ok(Self { config: config.clone(), host: host.to_owned(), port, security, from })
    }

    /// Refuses a list that holds something other than addresses. `field` names it in the refusal.
    pub fn check_addresses(field: &str, to: &[String]) -> Result<(), Error> {
        addresses(field, to).map(drop)
    }

    /// Sends `letter` to all of `to`. An error names the cause, and no password.
    pub async fn send(&self, to: &[String], letter: Letter) -> Result<(), MailError> {
        let to = addresses("to", to).map_err(|error| MailError(error.to_string()))?;
        let builder = to.into_iter().fold(Message::builder().from(self.from.clone()), |builder, to| builder.to(to));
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
        let message = message.map_err(|error| MailError(error.to_string()))?;
        self.within_time(async { self.transport()?.send(message).await.map(drop) }).await
    }

    /// Connects and logs in, and sends nothing.
    pub async fn probe(&self) -> Result<(), MailError> {
        self.within_time(async { self.transport()?.test_connection().await.map(drop) }).await
    }

    /// lettre's own timeout covers only connecting.
    async fn within_time(
        &self,
        talk: impl Future<Output = Result<(), lettre::transport::smtp::Error>>,
    ) -> Result<(), MailError> {
        let mut cause = match tokio::time::timeout(TIMEOUT, talk).await {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(error)) => error_chain(&error),
            Err(_) => format!("no answer in {} s", TIMEOUT.as_secs()),
        };
        if let Some(password) =
            self.config.password.as_ref().map(ExposeSecret::expose_secret).filter(|password| password.len() > 3)
        {
            cause = cause.replace(password, "[password]");
        }
        Err(MailError(format!(
            "the mail server {}:{} failed: {cause}; check the settings under `[mail]`",
            self.host, self.port
        )))
    }

    fn transport(&self) -> Result<AsyncSmtpTransport<Tokio1Executor>, lettre::transport::smtp::Error> {
        type Transport = AsyncSmtpTransport<Tokio1Executor>;
        let builder = match self.security {
            Security::Tls => Transport::relay(&self.host)?,
            Security::Starttls => Transport::starttls_relay(&self.host)?,
            Security::None => Transport::builder_dangerous(&self.host),
        };
        let login = self.config.user.clone().zip(self.config.password.as_ref());
        let login = login.map(|(user, password)| Credentials::new(user, password.expose_secret().to_owned()));
        Ok(login.into_iter().fold(builder.port(self.port), |builder, login| builder.credentials(login)).build())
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
