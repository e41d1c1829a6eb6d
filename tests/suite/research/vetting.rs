//! A range of years, full texts, a project's standing sources, and the review of sources and outline.

use tidegate_engine::Submission;
use tidegate_models::{Collection, Document};

use super::*;

const FINDING: &str = "In the second experiment, a nap of ninety minutes improved memory for faces by 31%.";

/// Too long for one snippet, and on nothing that the report asks about.
fn apparatus() -> [&'static str; 16] {
    ["The cabinet was calibrated with a brass weight, and its hinges were oiled twice."; 16]
}

#[tokio::test]
async fn a_reviewer_vets_sources_of_the_years_asked_for_and_the_report_cites_the_page_of_an_open_copy() {
    let write = |data: &Value| {
        let snippets = data["snippets"].as_array().unwrap();
        let cited = |sentence: &str| {
            let snippet = snippets.iter().find(|snippet| snippet["text"].as_str().unwrap().contains(sentence))?;
            Some(format!("{sentence} [CITE:{}] ", snippet["id"].as_str().unwrap()))
        };
        Some([FINDING, PAPERS[1].1, PAPERS[2].1, PAPERS[5].1].into_iter().filter_map(cited).collect())
    };
    let institute = Institute::open(json!({ "judge": "chat", "gates": { "group": "librarians" } }), write).await;
    let Institute { engine, kit, scholarly, .. } = &institute;
    let copy = |path: &str, is_oa: bool| json!({ "is_oa": is_oa, "pdf_url": format!("{}{path}", scholarly.url) });
    let mut listed = works(5);
    listed[0]["locations"] = json!([copy("/closed", false), copy("/wall", true), copy("/naps.pdf", true)]);
    listed[1]["locations"] = json!([copy("/another.pdf", true)]);
    (listed[3]["publication_year"], listed[4]["publication_year"]) = (json!(2019), Value::Null);
    scholarly.list(listed);
    scholarly.answer("arxiv", 200, atom(&entry("2501.1v2", PAPERS[2].0, PAPERS[2].1)));
    let first_page = [&[PAPERS[0].0][..], &apparatus()].concat();
    scholarly.files.lock().unwrap().extend([
        ("/wall", b"<title>Sign in</title><main><p>Sign in to read this article, or buy it for a day.".to_vec()),
        (
            "/naps.pdf",
            pdf(&[&first_page, &apparatus(), &[FINDING], &["References", "1. Sleep ruins memory. Elsewhere."]]),
        ),
        ("/another.pdf", pdf(&[&["Corrosion of steel bridges", "Salt water speeds the rusting of girders."]])),
        ("/pdf/2501.1", pdf(&[&[PAPERS[2].0, PAPERS[2].1]])),
    ]);
    for (name, (title, text)) in [("sources-sleep", PAPERS[5]), ("sources-other", PAPERS[4])] {
        let embedded = embedder().embed_documents(vec![Document::new("shelf/own.md", title, text)]).await.unwrap();
        let mut tx = engine.pool().begin().await.unwrap();
        Collection::new("default", name).store(&mut tx, &embedded).await.unwrap();
        tx.commit().await.unwrap();
    }

    let input = json!({ "query": QUESTION, "from_year": 2020, "to_year": 2025, "review": true });
    let mut submission = Submission::new("research", input.clone());
    submission.project = Some("sleep".to_owned());
    let run = kit.drive(engine.client().submit(submission).await.unwrap().id).await.unwrap();
    assert_eq!(scholarly.asked("filter")[0], "from_publication_date:2020-01-01,to_publication_date:2025-12-31");
    assert!(scholarly.asked("arxiv")[0].ends_with("all:memory AND submittedDate:[202001010000 TO 202512312359]"));
    assert!(!scholarly.asked("file").contains(&"/closed".to_owned()));
    let [gate] = &run.gates[..] else { panic!("{run:#?}") };
    let sources = gate.payload["sources"].as_array().unwrap().iter();
    let mut sources =
        Vec::from_iter(sources.map(|source| (source["title"].as_str().unwrap(), source["abstract_only"] == true)));
    sources.sort_unstable();
    assert_eq!(sources, [(PAPERS[5].0, false), (PAPERS[0].0, false), (PAPERS[1].0, true), (PAPERS[2].0, false)]);
    assert_mentions(&gate.payload["warnings"].to_string(), &["Only the abstract of", "it is another document"]);
    assert_eq!(
        (&gate.groups[..], count(engine, "tidegate.chunks WHERE text LIKE '%ruins%'").await),
        (&["librarians".to_owned()][..], 0)
    );
    assert!(institute.provider.calls().iter().all(|call| !call.system().starts_with("You write")));

    let all = Value::from_iter(gate.payload["choices"].as_array().unwrap().iter().map(|choice| choice["id"].clone()));
    for (decision, expected) in [
        (json!({ "action": "approve", "strike": all }), "leaves no source"),
        (
            json!({ "action": "approve", "outline": "Only findings, please." }),
            "decision.outline: has something on line 1",
        ),
        (json!({ "action": "reject", "strike": [PAPERS[2].0] }), "only an approval"),
    ] {
        assert_mentions(&kit.answer(gate, decision).await.unwrap_err().to_string(), &[expected]);
    }
    let outline =
        "## What is known\r\n### Naps and age\r\nNaps and memory for faces; sleep deprivation; older adults.\r\n";
    let decision = json!({ "action": "approve", "strike": [PAPERS[2].0.to_lowercase()], "outline": outline, "note": "A preprint." });
    let done = kit.answer(gate, decision).await.unwrap();
    let (output, report) = (done.output.as_ref().unwrap(), institute.file(&done, "report.md").await);
    assert_eq!(
        json!([output["verdict"], output["full_texts"], output["struck"], output["note"]]),
        json!(["verified", 1, [PAPERS[2].0], "A preprint."])
    );
    assert_mentions(
        &report,
        &["Only works from 2020 to 2025", "\n### Naps and age\n", "sources that the reviewer struck"],
    );
    assert!(!report.contains(PAPERS[2].1) && !report.contains("Introduction"), "{report}");
    let [paper, abstract_only, own] = footnotes(&report)[..] else { panic!("{report}") };
    assert!(
        paper.starts_with("Test Group. Naps and the recall")
            && paper.contains("3](<")
            && paper.contains("/naps.pdf#page="),
        "{paper}"
    );
    assert_eq!(
        [abstract_only, own],
        [
            "Test Group. Sleep deprivation and the hippocampus. 2024. <https://doi.org/10.1/1>",
            "Ageing, sleep and forgetting. own.md"
        ]
    );

    let (fetched, mut input) = (scholarly.asked("file").len(), input);
    input["full_text"] = json!(false);
    let run = kit.start("research", &input).await.unwrap();
    assert_eq!(
        (run.gates[0].payload["sources"].as_array().unwrap().len(), scholarly.asked("file").len()),
        (3, fetched)
    );
    let rejected = kit.answer(&run.gates[0], json!({ "action": "reject" })).await.unwrap();
    assert_eq!(
        json!([rejected.title, rejected.outcome, rejected.artifacts]),
        json!([rejected.input["query"], "rejected", []])
    );

    for (field, value) in [
        ("to_year", json!(2019)),
        ("from_year", json!(20)),
        ("offline", json!(true)),
        ("collections", json!(["sources-slep"])),
    ] {
        let mut bad = input.clone();
        bad[field] = value;
        assert_mentions(&kit.start("research", bad).await.unwrap_err().to_string(), &[&format!("input.{field}")]);
    }
}
