//! Talking to an IMAP server.

use std::{collections::HashMap, fmt::Debug, net::IpAddr, sync::Arc, time::Duration};

use async_imap::{
    Authenticator, Client,
    error::Error,
    imap_proto::{AttributeValue, MailboxDatum, Response, Status},
};
use base64::{Engine as _, engine::general_purpose::STANDARD_NO_PAD};
use rustls_platform_verifier::BuilderVerifierExt;
use secrecy::{ExposeSecret, SecretString};
use tidegate_engine::StepResult;
use tidegate_sources::fetch::{Grant, NoToken, failure};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
};
use tokio_rustls::{TlsConnector, rustls};

use crate::config::MailboxConfig;

const TLS_PORT: u16 = 993;
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin + Send + Debug {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send + Debug> Stream for T {}

pub(super) type Session = async_imap::Session<Box<dyn Stream>>;

/// Bounds one exchange with the server. `remedy` is for the case that the server says no.
pub(super) async fn talk<T>(
    config: &MailboxConfig,
    (kind, remedy): (&str, &str),
    exchange: impl Future<Output = Result<T, Error>>,
) -> StepResult<T> {
    let server = format!("{}:{}", config.host, config.port);
    match tokio::time::timeout(TIMEOUT, exchange).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(refusal @ (Error::No(_) | Error::Bad(_) | Error::Validate(_)))) => {
            let secrets =
                [&config.password, &config.access_token].into_iter().flatten().map(ExposeSecret::expose_secret);
            let said = secrets
                .filter(|secret| secret.len() > 3)
                .fold(refusal.to_string(), |said, secret| said.replace(secret, "[secret]"));
            Err(failure(kind, format!("{server} refused ({said}); {remedy}"), said.contains("UNAVAILABLE")))
        }
        // Its text is the server's whole answer, which can be a mail.
        Ok(Err(Error::Parse(_))) => {
            Err(failure("connection_error", format!("{server} does not speak IMAP; check `port` and `tls`"), true))
        }
        Ok(Err(error)) => Err(failure(
            "connection_error",
            format!("{server} cannot be read: {:.200}; check `host` and `port`", error.to_string()),
            true,
        )),
        Err(_) => Err(failure("timeout", format!("{server} gave no answer in {} s", TIMEOUT.as_secs()), true)),
    }
}

pub(super) async fn log_in(config: &MailboxConfig) -> StepResult<Session> {
    let token = match &config.refresh_token {
        Some(refresh_token) => Some(refresh(config, refresh_token).await?),
        None => config.access_token.clone(),
    };
    let client =
        talk(config, ("connection_error", "it must offer STARTTLS on a port other than 993"), connect(config)).await?;
    let login = async {
        match (&token, &config.password) {
            (Some(token), _) => {
                let first = format!("user={}\x01auth=Bearer {}\x01\x01", config.user, token.expose_secret());
                client.authenticate("XOAUTH2", Xoauth2(first)).await.map_err(|(error, _)| error)
            }
            (None, Some(password)) => {
                client.login(&config.user, password.expose_secret()).await.map_err(|(error, _)| error)
            }
            (None, None) => {
                Err(Error::No("there is no `password`, `access_token` or `refresh_token` to give it".to_owned()))
            }
        }
    };
    talk(
        config,
        ("authentication_error", "check the mailbox's `user` and its password or token; Gmail needs an app password"),
        login,
    )
    .await
}

/// Runs `command`, and shows `take` each answer. The library's own search and fetch take a refusal for an empty result.
async fn run(session: &mut Session, command: String, mut take: impl FnMut(&Response)) -> Result<(), Error> {
    let id = session.run_command(command).await?;
    loop {
        match session.read_response().await?.ok_or(Error::ConnectionLost)?.parsed() {
            Response::Done { tag, status: Status::Ok, .. } if *tag == id => return Ok(()),
            Response::Done { outcome, .. } => {
                return Err(Error::No(outcome.information.as_deref().unwrap_or("no reason given").to_owned()));
            }
            other => take(other),
        }
    }
}

/// The UIDs of the messages that meet `criteria`.
pub(super) async fn search(session: &mut Session, criteria: &str) -> Result<Vec<u32>, Error> {
    let mut uids = Vec::new();
    let take = |answer: &Response| {
        if let Response::MailboxData(MailboxDatum::Search(found)) = answer {
            uids.extend(found);
        }
    };
    run(session, format!("UID SEARCH {criteria}"), take).await?;
    Ok(uids)
}

/// The first `bytes` of each of the messages `uids`, which stay unread.
pub(super) async fn fetch(session: &mut Session, uids: &[u32], bytes: usize) -> Result<HashMap<u32, Vec<u8>>, Error> {
    let (set, mut messages) = (Vec::from_iter(uids.iter().map(u32::to_string)).join(","), HashMap::new());
    let take = |answer: &Response| {
        let Response::Fetch(_, attributes) = answer else { return };
        let (mut uid, mut body) = (None, None);
        for attribute in attributes {
            match attribute {
                AttributeValue::Uid(number) => uid = Some(*number),
                AttributeValue::BodySection { data, .. } => body = data.as_deref().map(<[u8]>::to_vec),
                _ => {}
            }
        }
        messages.extend(uid.zip(body));
    };
    run(session, format!("UID FETCH {set} (UID BODY.PEEK[]<0.{bytes}>)"), take).await?;
    Ok(messages)
}

async fn connect(config: &MailboxConfig) -> Result<Client<Box<dyn Stream>>, Error> {
    let is_local = config.host == "localhost" || config.host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    let stream: Box<dyn Stream> = Box::new(TcpStream::connect((config.host.as_str(), config.port)).await?);
    let greeted = async |stream| {
        let mut client = Client::new(stream);
        client.read_response().await?.map(|_| client).ok_or(Error::ConnectionLost)
    };
    match (config.tls.unwrap_or(config.port == TLS_PORT || !is_local), config.port) {
        (false, _) => greeted(stream).await,
        (true, TLS_PORT) => greeted(secure(&config.host, stream).await?).await,
        (true, _) => {
            let mut plain = greeted(stream).await?;
            plain.run_command_and_check_ok("STARTTLS", None).await?;
            Ok(Client::new(secure(&config.host, plain.into_inner()).await?))
        }
    }
}

async fn secure(host: &str, stream: Box<dyn Stream>) -> std::io::Result<Box<dyn Stream>> {
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().and_then(BuilderVerifierExt::with_platform_verifier);
    let connector = TlsConnector::from(Arc::new(builder.map_err(std::io::Error::other)?.with_no_client_auth()));
    Ok(Box::new(connector.connect(host.to_owned().try_into().map_err(std::io::Error::other)?, stream).await?))
}

/// A server that refuses the token sends a second challenge, and waits for an empty answer to it.
struct Xoauth2(String);

impl Authenticator for Xoauth2 {
    type Response = String;

    fn process(&mut self, _: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

async fn refresh(config: &MailboxConfig, refresh_token: &SecretString) -> StepResult<SecretString> {
    let grant = Grant {
        token_url: &config.token_url,
        client_id: &config.client_id,
        client_secret: config.client_secret.as_ref().map(ExposeSecret::expose_secret),
        refresh_token: Some(refresh_token.expose_secret()),
        scope: None,
    };
    grant.access_token().await.map(SecretString::from).map_err(|error| match &error {
        NoToken::Unreachable(_) => failure("connection_error", error, true),
        NoToken::Refused(status, _) => failure("authentication_error", &error, status.is_server_error()),
    })
}

/// A folder's name in the UTF-7 of RFC 3501.
pub(super) fn folder_name(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let encode = |run: &[char]| match String::from_iter(run) {
        plain if plain.is_ascii() => plain.replace('&', "&-"),
        other => format!(
            "&{}-",
            STANDARD_NO_PAD.encode(Vec::from_iter(other.encode_utf16().flat_map(u16::to_be_bytes))).replace('/', ",")
        ),
    };
    letters.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).map(encode).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_folders_name_is_encoded_as_imap_wants_it() {
        assert_eq!(super::folder_name("R&D/Wiadomości/台北"), "R&-D/Wiadomo&AVs-ci/&U,BTFw-");
    }
}
