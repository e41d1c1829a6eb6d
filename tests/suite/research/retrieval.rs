use tidegate_engine::{Submission, runs::RunStatus};

use super::*;
use crate::support::process::Shell;

#[tokio::test]
async fn works_are_merged_vetted_and_cached_for_a_day_and_retrieval_stops_when_nothing_is_new() {
    let institute = Institute::open(json!({}), |_| Some("NO_EVIDENCE".to_owned())).await;
    let mut listed = works(6);
    (listed[1]["is_retracted"], listed[2]["title"], listed[3]["abstract_inverted_index"]) =
        (json!(true), Value::Null, Value::Null);
    (listed[4]["publication_year"], listed[4]["authorships"]) = (json!(1990), Value::Null);
    listed[5]["abstract_inverted_index"] = Value::Null;
    listed.push(work(9, "Corrosion of steel bridges", "Salt water speeds the rusting of steel girders."));
    institute.scholarly.list(listed);
    let preprints = [
        entry("2401.1v1", PAPERS[1].0, PAPERS[1].1),
        entry("2401.5v1", &PAPERS[5].0.to_uppercase(), PAPERS[5].1),
        entry("2401.5v2", "Renamed since", PAPERS[5].1),
    ];
    institute.scholarly.answer("arxiv", 200, atom(&preprints.concat()));

    let (run, output) = institute.report().await;
    let map: Value = serde_json::from_str(&institute.file(&run, "literature_map.json").await).unwrap();
    assert_eq!(
        Vec::from_iter(map["sources"].as_array().unwrap().iter().map(|source| &source["canonical_id"])),
        ["doi:10.1/5", "doi:10.1/0"]
    );
    assert_mentions(
        &output["warnings"].to_string(),
        &["retracted: 1 (doi:10.1/1)", "no title: 1 (doi:10.1/2)", "no abstract: 1 (doi:10.1/3)"],
    );
    assert_eq!(output["verdict"], "incomplete");
    assert_eq!(count(&institute.engine, "tidegate.chunks").await, 2);
    assert_eq!(
        institute.scholarly.asked("openalex"),
        ["sleep improve memory", "sleep cognition", "naps recall", "sleep eeg"]
    );
    assert_eq!(count(&institute.engine, "tidegate.ledger WHERE service = 'openalex' AND cost_usd = 0.001").await, 4);
    assert_eq!(institute.scholarly.asked("arxiv")[0], "all:sleep AND all:improve AND all:memory");
    assert_eq!(institute.progress(&run).await.iter().filter(|line| line.contains(" works for ")).count(), 8);

    assert_eq!(institute.run(json!({ "query": QUESTION, "max_sources": 1 })).await.output.unwrap()["sources"], 1);
    assert_eq!(institute.scholarly.asked("openalex").len(), 4);
    institute.kit.advance(DAY).await.unwrap();
    institute.report().await;
    assert_eq!(institute.scholarly.asked("openalex").len(), 8);
}

#[tokio::test]
async fn a_service_that_fails_is_named_and_with_no_source_at_all_no_report_is_written() {
    let institute = Institute::open(json!({}), |_| Some("NO_EVIDENCE".to_owned())).await;
    let spent =
        json!({ "error": "Rate limit exceeded", "message": "Insufficient budget. It resets at midnight." }).to_string();
    let error = "<entry><id>https://arxiv.org/api/errors#bad</id><title>Error</title><summary>unbalanced query</summary></entry>";
    institute.scholarly.answer("openalex", 429, spent);
    institute.scholarly.answer("arxiv", 200, atom(error));
    let failed = institute.run(json!({ "query": QUESTION })).await;
    assert_mentions(&failed.error.unwrap().message, &["no_sources", "budget is spent", "unbalanced query"]);
    assert!(failed.artifacts.is_empty());

    institute.scholarly.answer("arxiv", 200, atom(&entry("2401.1v1", PAPERS[0].0, PAPERS[0].1)));
    institute.engine.client().retry(failed.id, "operator").await.unwrap();
    let run = institute.kit.drive(failed.id).await.unwrap();
    assert_mentions(&institute.file(&run, "report.md").await, &["OpenAlex was left out"]);
    assert_eq!(institute.scholarly.asked("openalex").len(), 1);

    institute.kit.advance(DAY).await.unwrap();
    institute.scholarly.list(works(6));
    institute.scholarly.answer("arxiv", 503, "<html>Down</html>".to_owned());
    assert_mentions(&institute.report().await.1["warnings"].to_string(), &["arXiv was left out", "HTTP 503"]);
    assert_mentions(
        &institute.run(json!({ "query": "Why do steel bridges rust?" })).await.error.unwrap().message,
        &["no_sources", "none of the 6"],
    );
}

#[tokio::test]
async fn arxiv_gets_one_request_in_its_interval_across_runs() {
    let institute = Institute::open(json!({ "arxiv_seconds": 3000 }), |_| None).await;
    let submissions =
        ["Do naps help?", "Do dreams help?"].map(|query| Submission::new("research", json!({ "query": query })));
    let runs = institute.engine.client().submit_batch(submissions.into()).await.unwrap();
    for expected in 1..=3 {
        for run in &runs {
            assert_eq!(institute.kit.drive(run.id).await.unwrap().status, RunStatus::Running);
        }
        assert_eq!(institute.scholarly.asked("arxiv").len(), expected);
        tidegate_engine::testing::advance_clock(&institute.engine, Duration::from_secs(3010)).await.unwrap();
    }
}

#[tokio::test]
async fn offline_it_reads_only_the_users_papers_and_cites_them_by_title_and_file() {
    let all = |data: &Value| {
        let cited = |snippet: &Value| {
            format!(
                "{} [CITE:{}]",
                snippet["text"].as_str().unwrap().lines().last().unwrap(),
                snippet["id"].as_str().unwrap()
            )
        };
        Some(Vec::from_iter(data["snippets"].as_array().unwrap().iter().map(cited)).join(" "))
    };
    let (scholarly, provider, mut shell) = (
        Scholarly::start().await,
        Provider::start(move |call, _| answer(call, all)).await,
        Shell::on(&database().await),
    );
    shell.set("OPENAI_API_KEY", KEY).set("OPENAI_BASE_URL", provider.url()).set("TIDEGATE_MODEL", "openai/big");
    shell.set("OPENALEX_BASE_URL", &scholarly.url).set("ARXIV_BASE_URL", &scholarly.url);
    shell.write("papers/naps.md", format!("# {}\n\n{}", PAPERS[0].0, PAPERS[0].1));
    shell.write("papers/odour.txt", PAPERS[4].1);
    shell.write(
        "papers/waves.pdf",
        pdf(&[&[PAPERS[2].0, "Slow-wave sleep strength-", "ens memory for facts", "in young adults."]]),
    );
    shell.write("papers/cut.pdf", &pdf(&[&["Text"]])[..200]);
    shell.write("papers/scan.pdf", pdf(&[&[]]));

    assert_mentions(shell.run(&["research", " ? "]).await.refusal(2), &["input.query", "empty"]);
    assert_mentions(shell.run(&["research", QUESTION, "--offline"]).await.refusal(1), &["no_sources", "--sources DIR"]);
    let finished =
        shell.run(&["--json", "research", QUESTION, "--offline", "--sources", "papers", "--out", "out"]).await;
    assert_eq!(finished.json(0)["output"]["verdict"], "verified");
    assert_mentions(&finished.stderr, &["cut.pdf", "the PDF cannot be read", "scan.pdf", "OCR"]);
    assert!(!finished.stderr.contains("panicked") && scholarly.queries.lock().unwrap().is_empty());
    let report = std::fs::read_to_string(shell.path("out/report.md")).unwrap();
    let mut notes = footnotes(&report);
    notes.sort_unstable();
    assert_eq!(
        notes,
        [
            "Naps and the recall of word pairs. naps.md",
            "Slow waves consolidate memory. waves.pdf, p. 1",
            "odour. odour.txt"
        ]
    );
    assert_mentions(&report, &[PAPERS[2].1]);
}

#[tokio::test]
async fn papers_given_by_address_keep_their_tables_and_lose_their_password() {
    use tidegate_pipelines::{Fetcher, documents};
    let prose = "Leases expire when their owner stops renewing them, and another worker then takes the job.";
    let page = format!("# Leases\n\n{prose}\n\n| Setting | Value |\n| --- | --- |\n| heartbeat | often |\n");
    let paper = ([("content-type", "application/pdf")], pdf(&[&[prose; 8]]));
    let site = axum::Router::new().route("/page", axum::routing::get(async || page));
    let site = crate::support::receiver::serve(site.route("/paper", axum::routing::get(async || paper))).await;
    let places = ["page", "paper"].map(|path| format!("{}/{path}", site.replace("//", "//reader:hunter2@")));
    let found = documents::read(&places, documents::Purpose::Reference, &Fetcher::new(&[], 1 << 20)).await.unwrap();
    assert_mentions(&found.documents[0].text, &["heartbeat"]);
    assert_mentions(&found.documents[1].text, &["Leases expire"]);
    assert!(!format!("{found:?}").contains("hunter2"));
}
