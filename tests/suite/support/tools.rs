//! Real servers and checkers from PyPI, which `.ci/run` installs.

use std::path::PathBuf;

use tokio::net::{TcpSocket, TcpStream};

use super::{
    process::{Process, Shell},
    until,
};

pub fn tool(name: &str) -> PathBuf {
    let folder =
        std::env::var_os("TIDEGATE_TEST_TOOLS").expect("NO TEST TOOLS: set TIDEGATE_TEST_TOOLS; see CONTRIBUTING.md");
    PathBuf::from(folder).join(name)
}

/// Writes `NAME.pem` and `NAME.key`: a certificate for 127.0.0.1 that signs itself.
pub async fn certificate(shell: &Shell, name: &str) {
    let command = format!(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    );
    shell.spawn_program("/usr/bin/env".as_ref(), &Vec::from_iter(command.split(' '))).finish().await.expect(0);
}

/// A port that refuses connections, and that no other test gets, until a server listens on it.
pub struct Port {
    pub number: u16,
    _held: TcpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        Self { number: socket.local_addr().unwrap().port(), _held: socket }
    }

    pub async fn until_open(&self) {
        until("the server listens", async || TcpStream::connect(("127.0.0.1", self.number)).await.is_ok()).await;
    }
}

#[derive(Debug)]
pub struct Mail {
    pub to: String,
    pub subject: String,
    pub text: String,
    pub html: Option<String>,
}

/// aiosmtpd, which puts each mail in a folder.
pub struct Smtp {
    pub port: Port,
    shell: Shell,
    _process: Process,
}

impl Smtp {
    pub async fn start(port: Port) -> Self {
        let (shell, address) = (Shell::new(), format!("127.0.0.1:{}", port.number));
        let process =
            shell.spawn_program(&tool("aiosmtpd"), &["-n", "-l", &address, "-c", "aiosmtpd.handlers.Mailbox", "mail"]);
        port.until_open().await;
        Self { port, shell, _process: process }
    }

    pub fn mails(&self) -> Vec<Mail> {
        let read = |file: std::io::Result<std::fs::DirEntry>| {
            let bytes = std::fs::read(file.unwrap().path()).unwrap();
            let message = mail_parser::MessageParser::new().parse(&bytes).unwrap();
            Mail {
                to: message.header_raw("X-RcptTo").unwrap().trim().to_owned(),
                subject: message.subject().unwrap().to_owned(),
                text: message.body_text(0).unwrap().into_owned(),
                html: message.html_part(0).filter(|part| part.is_text_html()).map(ToString::to_string),
            }
        };
        std::fs::read_dir(self.shell.path("mail/new")).unwrap().map(read).collect()
    }

    pub async fn at_least(&self, count: usize) -> Vec<Mail> {
        until("the mails have come", async || self.mails().len() >= count).await;
        self.mails()
    }
}
