mod checking;
mod judge;
mod prose;
mod retrieval;
mod vetting;
#[path = "../../../crates/sources/tests/files/writing.rs"]
mod writing;

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use axum::{
    Router,
    extract::Query,
    http::{StatusCode, Uri},
    response::IntoResponse,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tidegate_engine::{
    Engine,
    runs::{EventKind, Run},
    testing::TestKit,
};
use tidegate_models::Models;
use tidegate_pipelines::Fetcher;
use tidegate_research as research;

use crate::support::{
    provider::{Call, KEY, Provider},
    receiver::serve,
    *,
};

pub const QUESTION: &str = "Does sleep improve memory?";
/// Made up for these tests. Each is one snippet.
const PAPERS: [(&str, &str); 6] = [
    ("Naps and the recall of word pairs", "A short nap improved the recall of word pairs by 24% in healthy adults."),
    (
        "Sleep deprivation and the hippocampus",
        "Sleep deprivation reduced activity in the hippocampus during memory encoding.",
    ),
    ("Slow waves consolidate memory", "Slow-wave sleep strengthens memory for facts in young adults."),
    ("Spindles and motor memory in children", "Sleep spindles predict overnight gains in motor memory in children."),
    ("Odour cues during sleep", "Odour cues presented during sleep enhance spatial memory."),
    ("Ageing, sleep and forgetting", "Older adults with fragmented sleep have worse memory than those who sleep well."),
];

/// Keeps the two cross-encoders loaded from one test to the next.
static LOADED: LazyLock<Models> = LazyLock::new(|| Models::new(&Default::default()).unwrap());

fn work(number: usize, title: &str, summary: &str) -> Value {
    let mut index: HashMap<&str, Vec<usize>> = HashMap::new();
    summary.split_whitespace().enumerate().for_each(|(place, word)| index.entry(word).or_default().push(place));
    json!({
        "id": format!("https://openalex.org/W{number}"), "doi": format!("https://doi.org/10.1/{number}"), "title": title,
        "publication_year": 2024, "abstract_inverted_index": index, "authorships": [{ "author": { "display_name": "Test Group" } }],
    })
}

pub fn works(count: usize) -> Vec<Value> {
    PAPERS.iter().take(count).enumerate().map(|(number, (title, summary))| work(number, title, summary)).collect()
}

pub fn atom(entries: &str) -> String {
    format!("<feed xmlns='http://www.w3.org/2005/Atom'><id>f</id><title>t</title>{entries}</feed>")
}

fn entry(id: &str, title: &str, summary: &str) -> String {
    format!(
        "<entry><id>http://arxiv.org/abs/{id}</id><title>{title}</title><summary>{summary}</summary><published>2025-01-01T00:00:00Z</published><link href='p' title='pdf'/></entry>"
    )
}

/// A page for each list of lines.
fn pdf(pages: &[&[&str]]) -> Vec<u8> {
    let content = |lines: &&[&str]| {
        format!(
            "BT /F1 11 Tf 50 700 Td {} ET",
            String::from_iter(lines.iter().map(|line| format!("({line}) Tj 0 -40 Td ")))
        )
    };
    let contents = Vec::from_iter(pages.iter().map(content));
    writing::pdf(&Vec::from_iter(contents.iter().map(|content| ("", content.as_bytes()))))
}

/// The marker of a paper's snippet, which must be the same in any run.
fn cite(paper: usize) -> String {
    let hash = Sha256::digest(format!("doi:10.1/{paper}\n{}", PAPERS[paper].1));
    format!("[CITE:{}]", String::from_iter(hash[..5].iter().map(|byte| format!("{byte:02x}"))))
}

fn sound(paper: usize) -> String {
    format!("{} {}.", PAPERS[paper].1.trim_end_matches('.'), cite(paper))
}

/// OpenAlex and arXiv, each with one answer for every query.
#[derive(Clone, Default)]
struct Scholarly {
    url: String,
    answers: Arc<Mutex<HashMap<&'static str, (u16, String)>>>,
    queries: Arc<Mutex<Vec<(&'static str, String)>>>,
    /// Papers, by their paths.
    files: Arc<Mutex<HashMap<&'static str, Vec<u8>>>>,
}

impl Scholarly {
    async fn start() -> Self {
        let services = Self::default();
        let Self { answers, queries, files, .. } = services.clone();
        let answer = async move |uri: Uri, Query(asked): Query<HashMap<String, String>>| {
            if asked.is_empty() {
                queries.lock().unwrap().push(("file", uri.path().to_owned()));
                return files.lock().unwrap().get(uri.path()).cloned().ok_or(StatusCode::NOT_FOUND).into_response();
            }
            queries.lock().unwrap().extend(asked.get("filter").map(|filter| ("filter", filter.clone())));
            let (service, query) =
                if uri.path() == "/works" { ("openalex", &asked["search"]) } else { ("arxiv", &asked["search_query"]) };
            queries.lock().unwrap().push((service, query.clone()));
            let (status, body) = answers.lock().unwrap()[service].clone();
            let status = if query.contains(['?', '*', '|']) { 400 } else { status };
            let pause = if body.contains("Insufficient budget") { "7200" } else { "0" };
            (StatusCode::from_u16(status).unwrap(), [("retry-after", pause)], body).into_response()
        };
        services.list(works(6));
        services.answer("arxiv", 200, atom(""));
        Self { url: serve(Router::new().fallback(answer)).await, ..services }
    }

    fn answer(&self, service: &'static str, status: u16, body: String) {
        self.answers.lock().unwrap().insert(service, (status, body));
    }

    fn list(&self, works: Vec<Value>) {
        self.answer("openalex", 200, json!({ "results": works }).to_string());
    }

    fn asked(&self, service: &str) -> Vec<String> {
        self.queries
            .lock()
            .unwrap()
            .iter()
            .filter(|(asked, _)| *asked == service)
            .map(|(_, query)| query.clone())
            .collect()
    }
}

fn data(call: &Call) -> Value {
    serde_json::from_str(call.0["messages"][1]["content"].as_str().unwrap()).unwrap()
}

fn first_snippet(data: &Value) -> String {
    format!("{} [CITE:{}]", data["snippets"][0]["text"].as_str().unwrap(), data["snippets"][0]["id"].as_str().unwrap())
}

/// `write` gets what a section's writer is given. Where it has no text, the section is its best snippet, cited.
pub fn answer(call: &Call, write: impl Fn(&Value) -> Option<String>) -> String {
    let (data, system) = (data(call), call.system());
    let experiment = json!({ "description": "Compare <b>naps</b>.", "metrics": ["Recall"], "resources": ["A sleep lab"], "success_criteria": ["p < 0.05"] });
    let answer = match () {
        () if system.starts_with("You write") => return write(&data).unwrap_or_else(|| first_snippet(&data)),
        () if system.starts_with("You plan") => json!({
            "broader": ["sleep cognition"], "narrower": ["naps recall"], "methods": ["sleep EEG"], "applications": [], "evaluation": [], "limitations": [], "open_problems": [],
        }),
        () if system.starts_with("You outline") => {
            json!({ "sections": [{ "part": "challenges", "title": "Ageing", "evidence": "older adults" }] })
        }
        () if system.starts_with("You correct") => json!({ "sentence": data["evidence"] }),
        () if system.starts_with("You reword") => json!({ "sentence": data["evidence"] }),
        () if system.starts_with("You check") => {
            json!({ "quote": data["evidence"], "verdict": "SUPPORTED", "confidence": 0.9 })
        }
        () => json!({ "baseline": experiment, "novel_approach": experiment, "ablation": experiment }),
    };
    answer.to_string()
}

pub struct Institute {
    pub engine: Engine,
    pub kit: TestKit,
    scholarly: Scholarly,
    provider: Provider,
}

impl Institute {
    pub async fn open(mut config: Value, write: impl Fn(&Value) -> Option<String> + Send + Sync + 'static) -> Self {
        LazyLock::force(&LOADED);
        let (scholarly, provider) =
            (Scholarly::start().await, Provider::start(move |call, _| answer(call, &write)).await);
        let settings = json!({ "default": "openai/big", "providers": { "openai": { "api_key": KEY, "base_url": provider.url() } } });
        let models = Models::new(&serde_json::from_value(settings).unwrap()).unwrap().with_embedder(embedder());
        (config["openalex_base_url"], config["arxiv_base_url"]) = (json!(scholarly.url), json!(scholarly.url));
        config["judge"] = config.get("judge").cloned().unwrap_or(json!("inference"));
        config["arxiv_seconds"] = json!(config["arxiv_seconds"].as_f64().unwrap_or(0.0));
        let fetcher = Fetcher::new(&["127.0.0.1".to_owned()], 2 << 20);
        let workflow = research::workflow(models, serde_json::from_value(config).unwrap(), fetcher);
        let engine = engine_at(&database().await, workflow.unwrap()).await;
        tidegate_models::migrate(engine.pool()).await.unwrap();
        tidegate_pipelines::Tables::SHARED.migrate(engine.pool()).await.unwrap();
        Self { kit: TestKit::new(engine.clone()).await.unwrap(), engine, scholarly, provider }
    }

    /// Works a run to its end, through any backoff.
    async fn run(&self, input: Value) -> Run {
        let mut run = self.kit.start("research", input).await.unwrap();
        while !run.status.is_finished() {
            self.kit.advance(Duration::from_secs(60)).await.unwrap();
            run = self.kit.drive(run.id).await.unwrap();
        }
        run
    }

    async fn report(&self) -> (Run, Value) {
        let run = self.run(json!({ "query": QUESTION })).await;
        (run.clone(), run.output.unwrap_or_else(|| panic!("{:?}", run.error)))
    }

    async fn file(&self, run: &Run, name: &str) -> String {
        String::from_utf8(self.engine.client().artifact(run.id, name).await.unwrap().content).unwrap()
    }

    async fn state(&self, run: &Run) -> Value {
        self.engine.client().state(run.id, None).await.unwrap().into()
    }

    async fn routes(&self, run: &Run) -> Vec<String> {
        self.state(run).await["evaluations"]
            .as_array()
            .unwrap()
            .iter()
            .map(|evaluation| evaluation["route"].as_str().unwrap().to_owned())
            .collect()
    }

    async fn progress(&self, run: &Run) -> Vec<String> {
        let events = self.engine.client().events(run.id).await.unwrap();
        events
            .iter()
            .filter(|event| event.kind == EventKind::Progress)
            .map(|event| event.text("message").to_owned())
            .collect()
    }
}

fn is_empirical(data: &Value) -> bool {
    data["section"]["part"] == "empirical_findings"
}

/// Footnotes are numbered by first use, and each is defined once. Returns their definitions.
fn footnotes(report: &str) -> Vec<&str> {
    let (notes, body): (Vec<_>, Vec<_>) = report.lines().partition(|line| line.starts_with("[^"));
    let mut used = Vec::new();
    for number in body
        .iter()
        .flat_map(|line| line.split("[^").skip(1))
        .map(|rest| rest.split(']').next().unwrap().parse::<usize>().unwrap())
    {
        if !used.contains(&number) {
            used.push(number);
        }
    }
    assert_eq!(used, Vec::from_iter(1..=notes.len()), "{report}");
    assert!(!report.contains("CITE"), "{report}");
    notes.iter().zip(1..).map(|(note, number)| note.strip_prefix(&format!("[^{number}]: ")).unwrap()).collect()
}
