//! Delivering results to a folder and to a real git repository, and what the notices say of them.

use std::{path::Path, time::Duration};

use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, Engine, RunId,
    ops::{StuckFilter, StuckReason},
    outbox::DeliveryStatus,
    testing::advance_clock,
};

use super::notifications::{courier, parked};
use crate::support::{
    process::Shell,
    receiver::Receiver,
    tools::{Port, Smtp},
    *,
};

pub const ODD_TITLE: &str = "../../It's \"$(odd)\"\r\nBcc: <b>ż</b> & more";
pub const ODD_LINE: &str = "../../It's \"$(odd)\" Bcc: <b>ż</b> & more";
pub const ODD_SLUG: &str = "its-odd-bcc-b-z-b-more";

/// A desk whose runs end with their input, and have its `text` as `article.md` and `article.html`.
pub struct Desk {
    pub engine: Engine,
    pub url: String,
    settings: Value,
}

impl Desk {
    pub async fn open(mut destination: Value, notify: Value) -> Self {
        let write = async |ctx: Ctx, state: Doc| {
            let (title, text) = (state["title"].as_str().unwrap(), state["text"].as_str().unwrap());
            let title = title.replace('&', "&amp;").replace('<', "&lt;");
            let page =
                format!("<meta name=description content='A &lt; B'><article><h1>{title}</h1><p>{text}</p></article>");
            ctx.artifact("article.md", "text/markdown", text)?;
            ctx.artifact("article.html", "text/html; charset=utf-8", page)?;
            Ok(state.into())
        };
        let url = database().await;
        let engine = engine_at(&url, one_step(write).title("{title}").outcome("{outcome}").build().unwrap()).await;
        destination["workflows"] = json!(["flow"]);
        let settings =
            json!({ "public_url": "https://tide.example", "deliver": { "it": destination }, "notify": notify });
        let desk = Self { engine, url, settings };
        desk.deliver().await;
        desk
    }

    pub async fn deliver(&self) {
        courier(&self.engine, self.settings.clone()).await.finish().await;
    }

    pub async fn write(&self, text: &str, revises: Option<RunId>) -> RunId {
        parked(&self.engine, json!({ "title": ODD_TITLE, "text": text, "revises": revises, "outcome": "published" }))
            .await
    }

    pub async fn publish(&self, text: &str, revises: Option<RunId>) -> (RunId, String) {
        let run = self.write(text, revises).await;
        self.deliver().await;
        (run, self.address(run).await)
    }

    pub async fn address(&self, run: RunId) -> String {
        let deliveries = self.engine.client().run(run).await.unwrap().deliveries;
        deliveries[0].address.clone().unwrap_or_else(|| panic!("{deliveries:?}"))
    }

    pub async fn why_undelivered(&self, run: RunId) -> String {
        let stuck = self.engine.client().stuck(&StuckFilter::default()).await.unwrap().items;
        let [stuck] = &stuck[..] else { panic!("{stuck:?}") };
        assert_eq!((stuck.run_id, stuck.reason), (run, StuckReason::Undelivered));
        assert_eq!((stuck.title.as_deref(), &*stuck.remedy), (Some(ODD_LINE), &*format!("tidegate retry {run}")));
        stuck.detail.clone()
    }

    /// As if each attempt had died after it reached the destination, and before it told the database.
    pub async fn deliver_again(&self, run: RunId) {
        let forget = format!(
            "UPDATE tidegate.deliveries SET status = 'pending', due_at = tidegate.now(), address = NULL WHERE run_id = '{run}'"
        );
        execute(&self.engine, &forget).await;
        self.deliver().await;
    }
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[tokio::test]
async fn a_folder_gives_each_result_one_place_which_its_revisions_take_in_order() {
    let (shell, receiver) = (Shell::new(), Receiver::start().await);
    let hook = |format| json!({ "webhook": receiver.url, "secret": format!("whsec_{}", "A".repeat(32)), "format": format, "on": ["run_succeeded"] });
    let desk =
        Desk::open(json!({ "folder": shell.path("site") }), json!({ "a": hook("standard"), "b": hook("slack") })).await;
    let (first, address) = desk.publish("One.", None).await;
    assert_eq!(Path::new(&address), shell.path(&format!("site/{ODD_SLUG}/article.html")));
    let mut notices = Vec::from_iter(receiver.all().iter().map(|request| request.json()));
    notices.sort_by_key(|notice| notice["text"].is_string());
    let data = &notices[0]["data"];
    assert_eq!(
        json!([data["title"], data["outcome"], data["artifacts"][1]["url"]]),
        json!([ODD_LINE, "published", format!("https://tide.example/v1/runs/{first}/artifacts/article.md")])
    );
    assert_mentions(
        notices[1]["text"].as_str().unwrap(),
        &["*flow has finished (published): ../../It's \"$(odd)\" Bcc: &lt;b&gt;"],
    );

    let (namesake, elsewhere) = desk.publish("Two.", None).await;
    assert!(elsewhere.contains(&format!("{ODD_SLUG}-{}/", &namesake.to_string()[28..])), "{elsewhere}");
    assert_eq!(desk.publish("One, mended.", Some(first)).await.1, address);
    desk.deliver_again(first).await;
    assert_eq!(read(shell.path(&format!("site/{ODD_SLUG}/article.md"))), "One, mended.");
    assert_mentions(
        &json!(desk.engine.client().run(first).await.unwrap().deliveries).to_string(),
        &["has taken its place"],
    );

    shell.write("site/mine/article.md", "By hand.");
    let own = parked(&desk.engine, json!({ "title": "Mine", "text": "Not mine." })).await;
    let rejected = parked(&desk.engine, json!({ "title": "No", "text": "No.", "outcome": "rejected" })).await;
    desk.deliver().await;
    assert!(desk.address(own).await.contains("/mine-") && read(shell.path("site/mine/article.md")) == "By hand.");
    assert!(desk.engine.client().run(rejected).await.unwrap().deliveries.is_empty() && !shell.path("site/no").exists());

    let show = Shell::on(&desk.url);
    for (run, remarks) in [(first, 0), (first, 0), (namesake, 2)] {
        let shown = show.run(&["show", &run.to_string(), "--out", "out"]).await;
        assert_mentions(shown.expect(0), &["outcome: published", "elivered to deliver.it"]);
        assert_eq!(shown.stderr.matches("The file that was there is now out/article.").count(), remarks);
    }
    assert_eq!([read(show.path("out/article.md")), read(show.path("out/article.md.~1~"))], ["Two.", "One."]);
    assert_mentions(show.run(&["runs", "mine"]).await.expect(0), &[&own.to_string(), "Mine"]);
}

#[tokio::test]
#[ignore = "needs git"]
async fn a_repository_gets_one_commit_for_each_result_and_one_that_refuses_leaves_the_run_stuck() {
    let shell = Shell::new();
    let git = async |command: &str| {
        let line = format!("export GIT_AUTHOR_NAME=A GIT_COMMITTER_NAME=A EMAIL=a@example.com; {command}");
        shell.spawn_program("/bin/sh".as_ref(), &["-ec", &line]).finish().await.expect(0).to_owned()
    };
    git("git init -qb main work; cd work; mkdir posts; echo Hello > posts/old.md; git add .; git commit -qm First
         git clone -q --bare . ../blog.git; git -C ../blog.git config uploadpack.allowFilter true")
    .await;
    let url = format!("file://{}", shell.path("blog.git").display());
    let destination = json!({ "git": url, "branch": "drafts", "artifacts": ["article.md"], "path": "posts/{slug}.md" });
    let desk = Desk::open(destination, json!({})).await;
    let (first, address) = desk.publish("One.", None).await;
    desk.deliver_again(first).await;
    let commit = git("git -C blog.git rev-parse drafts").await;
    assert_eq!([&address, &desk.address(first).await], [&format!("{url}#{commit}:posts/{ODD_SLUG}.md"); 2]);

    git("printf '#!/bin/sh\necho closed for the day >&2; exit 1' > blog.git/hooks/pre-receive; chmod +x blog.git/hooks/pre-receive").await;
    let revision = desk.write("One, mended.", Some(first)).await;
    execute(&desk.engine, "UPDATE tidegate.deliveries SET attempts = 14 WHERE status = 'pending'").await;
    desk.deliver().await;
    advance_clock(&desk.engine, DAY).await.unwrap();
    assert_mentions(&desk.why_undelivered(revision).await, &["`deliver.it`", "closed for the day"]);
    assert_eq!(desk.engine.client().prune(Duration::ZERO).await.unwrap(), 1);
    assert_eq!(desk.engine.client().run(revision).await.unwrap().deliveries[0].status, DeliveryStatus::Failed);

    let operator = Shell::on(&desk.url);
    operator.write(
        "tidegate.toml",
        format!("[deliver.it]\nworkflows = ['flow']\ngit = '{url}'\nbranch = 'drafts'\nartifacts = ['article.md']"),
    );
    assert_mentions(&operator.run(&["retry", &revision.to_string()]).await.stderr, &["was not delivered"]);
    git("rm blog.git/hooks/pre-receive").await;
    assert_mentions(
        operator.run(&["retry", &revision.to_string()]).await.expect(0),
        &["Delivered to deliver.it: file://"],
    );
    assert!(desk.engine.client().why_stuck(revision).await.unwrap().is_none());
    assert_eq!(
        git(&format!("cd blog.git; git fsck --strict 2>/dev/null; git log --format=%s drafts; git ls-tree -r --name-only drafts; git show drafts:posts/{ODD_SLUG}.md")).await,
        format!("Revise: {ODD_LINE}\nAdd: {ODD_LINE}\nFirst\nposts/{ODD_SLUG}.md\nposts/old.md\nOne, mended.")
    );

    git("git init -q --bare empty.git").await;
    let desk = Desk::open(json!({ "git": shell.path("empty.git"), "branch": "main" }), json!({})).await;
    desk.publish("One.", None).await;
    assert_eq!(git(&format!("git -C empty.git show main:{ODD_SLUG}/article.md")).await, "One.");
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn an_odd_title_stays_text_in_the_subject_of_a_mail() {
    let (site, port) = (tempfile::tempdir().unwrap(), Port::reserve());
    let mut desk = Desk::open(json!({ "folder": site.path() }), json!({})).await;
    desk.settings["mail"] = json!({ "host": "127.0.0.1", "port": port.number, "from": "tide@example.com" });
    desk.settings["notify"] = json!({ "desk": { "mail": ["desk@example.com"], "on": ["run_succeeded"] } });
    let smtp = Smtp::start(port).await;
    desk.deliver().await;
    desk.publish("One.", None).await;
    let mail = &smtp.at_least(1).await[0];
    let subject = format!("[Tidegate] flow has finished (published): {ODD_LINE}");
    assert_eq!((&*mail.to, &mail.subject), ("desk@example.com", &subject));
}

#[test]
fn a_bad_destination_is_refused_by_its_key() {
    for (mut destination, expected) in [
        (json!({ "folder": "a", "git": "b" }), "exactly one of"),
        (json!({ "folder": "a", "path": "../{slug}/{artifact}" }), "deliver.it.path: must stay within"),
        (json!({ "folder": "a", "path": "{slug}.md" }), "put {artifact} in it"),
        (json!({ "folder": "a", "path": "{title}/{artifact}" }), "may name only"),
        (json!({ "folder": "a", "branch": "main" }), "deliver.it.branch: is for another kind"),
        (json!({ "git": "a" }), "deliver.it.branch"),
        (json!({ "wordpress": "https://a.example", "user": "me" }), "deliver.it.password"),
        (json!({ "ghost": "https://a.example", "key": "hunter2" }), "ID:SECRET"),
    ] {
        destination["workflows"] = json!(["flow"]);
        let settings = serde_json::from_value(json!({ "deliver": { "it": destination } })).unwrap();
        let refusal = tidegate_delivery::Courier::new(&settings, "default").err().unwrap().to_string();
        assert!(refusal.contains(expected) && !refusal.contains("hunter2"), "{refusal}");
    }
}
