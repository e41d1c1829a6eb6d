//! The time and memory of `digest` and `research`, as the real program, with services that answer at once.
//!
//! `research` reads real abstracts from the folder that TIDEGATE_TEST_DATA names.

use std::{
    collections::HashSet,
    process::Stdio,
    sync::Mutex,
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::Path,
    routing::{get, post},
};
use serde_json::{Value, json};

type Fault = Box<dyn std::error::Error>;

const ITEMS_PER_FEED: usize = 25;
const CLAIMS_PER_SECTION: usize = 7;

fn feed(number: usize) -> String {
    let item = |item: usize| {
        let text = format!("Story {item} of feed {number} goes on for a while, as stories do. ").repeat(20);
        let date = chrono::Utc::now().to_rfc2822();
        format!(
            "<item><title>Story {number}/{item}</title><link>https://a.example/{number}/{item}</link><pubDate>{date}</pubDate><description>{text}</description></item>"
        )
    };
    format!(
        "<rss version='2.0'><channel><title>Feed {number}</title>{}</channel></rss>",
        String::from_iter((0..ITEMS_PER_FEED).map(item))
    )
}

/// The smallest value that fits `schema`.
fn instance(schema: &Value) -> Value {
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("object") => Value::from_iter(
            schema["properties"].as_object().into_iter().flatten().map(|(name, field)| (name.clone(), instance(field))),
        ),
        Some("array") => {
            json!(vec![instance(&schema["items"]); schema["minItems"].as_u64().unwrap_or(1).max(1) as usize])
        }
        Some("number" | "integer") => json!(1),
        _ => json!("Plain words."),
    }
}

/// Sentences of the snippets, each worded so that no earlier claim is the same.
fn section(data: &Value) -> String {
    static WRITTEN: Mutex<Option<HashSet<String>>> = Mutex::new(None);
    let mut written = WRITTEN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let openings = [
        "",
        "Notably, ",
        "Also, ",
        "In short, ",
        "Moreover, ",
        "Indeed, ",
        "Further, ",
        "Overall, ",
        "Besides, ",
        "Thus, ",
        "Here, ",
        "Again, ",
    ];
    let sentences = data["snippets"].as_array().into_iter().flatten().flat_map(|snippet| {
        let whole = snippet["text"]
            .as_str()
            .unwrap_or_default()
            .split(". ")
            .filter(|sentence| (60..300).contains(&sentence.len()) && !sentence.contains(['?', '!']));
        whole.map(|sentence| {
            format!("{} [CITE:{}].", sentence.trim_end_matches('.'), snippet["id"].as_str().unwrap_or_default())
        })
    });
    let claims =
        openings.iter().flat_map(|opening| sentences.clone().map(move |sentence| format!("{opening}{sentence}")));
    Vec::from_iter(
        claims.filter(|claim| written.get_or_insert_default().insert(claim.clone())).take(CLAIMS_PER_SECTION),
    )
    .join(" ")
}

async fn complete(Json(request): Json<Value>) -> ([(&'static str, &'static str); 1], String) {
    let text = match &request["response_format"]["json_schema"]["schema"] {
        Value::Null => section(
            &serde_json::from_str(request["messages"][1]["content"].as_str().unwrap_or_default()).unwrap_or_default(),
        ),
        schema => instance(schema).to_string(),
    };
    let chunk = json!({ "choices": [{ "index": 0, "delta": { "content": text }, "finish_reason": "stop" }] });
    ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}

/// Runs `tidegate` on a fresh database. Returns the run's output, the seconds, and the peak megabytes where Linux tells them.
async fn measure(site: &str, arguments: Vec<String>) -> Result<(Value, f64, u64), Fault> {
    let (folder, database) = (tempfile::tempdir()?, tidegate_embedded::testing::fresh_database().await?);
    let config = format!(
        "database.url = {database:?}\nfetch.allow_hosts = ['127.0.0.1']\ndigest.embeddings = false\ndigest.follow_links = false\n\
         models = {{ default = 'openai/mock', providers.openai.base_url = {site:?} }}\n\
         research = {{ judge = 'inference', openalex_base_url = {site:?}, arxiv_base_url = {site:?}, arxiv_seconds = 0, full_text = false, relevance_floor = 0 }}"
    );
    std::fs::write(folder.path().join("tidegate.toml"), config)?;
    let (began, result, mut peak) = (Instant::now(), folder.path().join("run.json"), 0);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tidegate"));
    command.current_dir(&folder).env_remove("DATABASE_URL").arg("--json").args(arguments);
    let mut child = command.stdout(std::fs::File::create(&result)?).stderr(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
        peak = peak.max(kilobytes.unwrap_or(0) / 1024);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let mut run: Value = serde_json::from_slice(&std::fs::read(result)?)?;
    if run["output"].is_null() {
        return Err(format!("the run failed: {}", run["error"]).into());
    }
    Ok((run["output"].take(), began.elapsed().as_secs_f64(), peak))
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let wanted = |name: &str| std::env::args().skip(1).all(|argument| argument == name || argument.starts_with('-'));
    let recorded = std::env::var("TIDEGATE_TEST_DATA")
        .map(|folder| format!("{folder}/scholarly/openalex_search_biodiversity_finance_1-25.json"));
    let works = recorded.ok().map(std::fs::read_to_string).transpose()?;
    let listed = works.clone().unwrap_or_default();
    let routes = Router::new()
        .route("/feeds/{number}", get(async |Path(number)| feed(number)))
        .route("/chat/completions", post(complete))
        .route("/works", get(async move || listed))
        .route("/api/query", get(async || "<feed xmlns='http://www.w3.org/2005/Atom'></feed>"));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let site = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, routes).into_future());

    let mut times = Vec::new();
    for feeds in [20, 200].into_iter().filter(|_| wanted("digest")) {
        let arguments = (0..feeds).map(|number| format!("--feed={site}/feeds/{number}"));
        let (output, seconds, peak) =
            measure(&site, ["digest".to_owned()].into_iter().chain(arguments).collect()).await?;
        if output["stats"]["total_items"] != feeds * ITEMS_PER_FEED || output["errors"] != json!([]) {
            return Err(format!("items are missing: {} {}", output["stats"], output["errors"][0]).into());
        }
        println!("digest of {feeds} feeds and {} items: {seconds:.1} s, {peak} MB", feeds * ITEMS_PER_FEED);
        times.push(seconds);
    }
    if let [tenth, whole] = times[..] {
        println!("a tenth of the work takes {:.2} of the time", tenth / whole);
    }
    if wanted("research") {
        works.ok_or("set TIDEGATE_TEST_DATA to measure `research`")?;
        let (output, seconds, peak) =
            measure(&site, vec!["research".to_owned(), "How is biodiversity conservation financed?".to_owned()])
                .await?;
        println!(
            "research with {} sources, {} and {} iterations: {seconds:.1} s, {peak} MB",
            output["sources"], output["claims"], output["iterations"]
        );
    }
    Ok(())
}
