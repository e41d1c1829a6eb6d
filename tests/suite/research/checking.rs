use super::*;

fn empirical(state: &Value) -> &str {
    state["sections"]
        .as_array()
        .unwrap()
        .iter()
        .find(|section| section["plan"]["part"] == "empirical_findings")
        .unwrap()["text"]
        .as_str()
        .unwrap()
}

#[tokio::test]
async fn a_sound_draft_is_verified_and_every_footnote_is_a_retrieved_work() {
    let hostile = format!(
        "# Naps <script> [naps](https://a.example) ![x](https://a.example/x)[^x]\n\nThis section reviews naps.\n\n{}",
        sound(0)
    );
    let institute = Institute::open(json!({}), move |data| match data["section"]["part"].as_str().unwrap() {
        "empirical_findings" => Some(hostile.clone()),
        "limitations" => Some("NO_EVIDENCE".to_owned()),
        _ => None,
    })
    .await;
    let (run, output) = institute.report().await;
    assert_eq!(
        (&output["verdict"], &output["iterations"], &output["claims"]),
        (&json!("verified"), &json!(1), &json!({ "supported": 14, "contradicted": 0, "insufficient": 0 }))
    );
    assert_eq!(institute.routes(&run).await, ["stop"]);
    assert_eq!(nodes(&institute.engine, run.id).await.iter().filter(|node| *node == "write").count(), 15);

    let report = institute.file(&run, "report.md").await;
    let retrieved = Vec::from_iter(
        PAPERS
            .iter()
            .enumerate()
            .map(|(number, (title, _))| format!("Test Group. {title}. 2024. <https://doi.org/10.1/{number}>")),
    );
    let notes = footnotes(&report);
    assert!(notes.len() > 1 && notes.iter().all(|note| retrieved.iter().any(|work| work == note)), "{notes:?}");
    assert_mentions(
        &report,
        &[
            "## Challenges and limitations\n\n### Ageing",
            "- The sources hold no evidence for: Limitations.",
            "#### Naps &lt;script>",
            "healthy adults.[^",
        ],
    );
    assert!(!report.contains("[naps]") && !report.contains("![x"), "{report}");
    assert_eq!(institute.file(&run, "references.bib").await.matches("@misc{group2024-").count(), notes.len());
    assert_mentions(
        &institute.file(&run, "experiment_plan.md").await,
        &["## Baseline", "## Novel approach", "## Ablation", "### Success criteria", r"\<b\>"],
    );
    let map: Value = serde_json::from_str(&institute.file(&run, "literature_map.json").await).unwrap();
    assert_eq!(
        (&map["query"], &map["total_sources"], &map["sources"][0]["year"]),
        (&json!(QUESTION), &json!(6), &json!(2024))
    );
    let claims: Value = serde_json::from_str(&institute.file(&run, "claims.json").await).unwrap();
    assert!(
        claims[0]["verdict"] == "SUPPORTED"
            && claims[0]["score"].as_f64() > Some(0.5)
            && claims[0]["snippets"][0]["text"] == claims[0]["claim"],
        "{claims}"
    );
}

#[tokio::test]
async fn each_planted_fault_is_caught_and_repaired_with_the_rest_byte_for_byte() {
    let layout = |sentences: [&str; 5]| {
        let [missing, invented, reversed, changed, baseless] = sentences;
        format!(
            "{}  {missing}\t{invented}\n\n* {reversed}\n* {changed} {}\n\n{baseless}{}",
            sound(5),
            sound(2),
            sound(4)
        )
    };
    let reversed =
        format!("Sleep deprivation increased activity in the hippocampus during memory encoding {}.", cite(1));
    let invented = sound(4).replace(&cite(4), "[CITE:smith2020]");
    let draft =
        layout([PAPERS[3].1, &invented, &reversed, &sound(0).replace("24%", "42%"), "Cheese is made on the moon. "]);
    let institute = Institute::open(json!({}), move |data| is_empirical(data).then(|| draft.clone())).await;
    let (run, output) = institute.report().await;

    let steps = institute.engine.client().all_steps(run.id).await.unwrap();
    let first_check = steps.iter().find(|step| step.node == "evaluate").unwrap().id;
    let checked = institute.engine.client().state(run.id, Some(first_check)).await.unwrap();
    let issues =
        Vec::from_iter(checked["claims"].as_array().unwrap().iter().filter_map(|claim| claim["issue"].as_str()));
    assert_eq!(
        issues,
        ["MISSING_CITATION", "INVALID_CITATION", "CONTRADICTED_CLAIM", "CONTRADICTED_CLAIM", "MISSING_CITATION"]
    );

    assert_eq!(empirical(&institute.state(&run).await), layout([&sound(3), &sound(4), &sound(1), &sound(0), ""]));
    assert_eq!(
        (&output["verdict"], institute.routes(&run).await),
        (&json!("verified"), vec!["repair".to_owned(), "stop".to_owned()])
    );
    // Nothing is judged after the repair, which has judged what it wrote.
    let progress = institute.progress(&run).await;
    assert!(progress.last().unwrap().contains("no error"));
    let judged: usize = progress
        .iter()
        .filter_map(|line| line.strip_prefix("Judging ")?.split(' ').next()?.parse::<usize>().ok())
        .sum();
    assert_eq!(judged, institute.state(&run).await["judgements"].as_object().unwrap().len());
    let report = institute.file(&run, "report.md").await;
    let (body, appendix) = report.split_once("## Appendix").unwrap();
    assert!(
        !body.contains("Cheese")
            && !body.contains("42%")
            && appendix.contains("Cheese is made on the moon. (it cited nothing)"),
        "{report}"
    );
}

#[tokio::test]
async fn an_unsupported_claim_is_marked_and_many_are_hedged_and_end_incomplete() {
    let baseless = ["Pilots in Norway prefer green tea", "Bridges of steel rust near the sea"]
        .map(|claim| format!("{claim} {}.", cite(0)));
    for (count, verdict, routes) in [(1, "verified", &["stop"][..]), (2, "incomplete", &["repair", "give_up"])] {
        let text = baseless[..count].join(" ");
        let institute = Institute::open(json!({}), move |data| is_empirical(data).then(|| text.clone())).await;
        let (run, output) = institute.report().await;
        assert_eq!((&output["verdict"], &output["claims"]["insufficient"]), (&json!(verdict), &json!(count)));
        assert_eq!(institute.routes(&run).await, routes);
        let report = institute.file(&run, "report.md").await;
        assert_eq!(
            (
                report.matches("*(unverified)*").count(),
                report.matches(", though the cited source does not confirm this.[^").count()
            ),
            (count, count / 2 * 2)
        );
    }
}

#[tokio::test]
async fn a_draft_that_is_mostly_wrong_is_written_again_and_a_writer_that_never_improves_ends_incomplete() {
    let wrong = |data: &Value| (!is_empirical(data)).then(|| "Sleep cures everything [CITE:nobody].".to_owned());
    let learner = Institute::open(json!({}), move |data| {
        wrong(data).filter(|_| data["failed_before"][0]["fault"] != "INVALID_CITATION")
    })
    .await;
    let (run, output) = learner.report().await;
    assert_eq!(
        (&output["verdict"], learner.routes(&run).await),
        (&json!("verified"), vec!["rewrite".to_owned(), "stop".to_owned()])
    );
    assert_eq!(learner.provider.calls().iter().filter(|call| is_empirical(&data(call))).count(), 1);

    let stubborn = Institute::open(json!({}), wrong).await;
    let (run, output) = stubborn.report().await;
    assert_eq!(
        (&output["verdict"], &output["iterations"], &output["claims"]["insufficient"]),
        (&json!("incomplete"), &json!(5), &json!(14))
    );
    assert_mentions(output["reason"].as_str().unwrap(), &["Of 15 claims", "leaves out 14", "iterations have run out"]);
    let report = stubborn.file(&run, "report.md").await;
    let (body, appendix) = report.split_once("## Appendix: claims that were taken out").unwrap();
    assert_eq!(
        (body.matches("cures").count(), appendix.matches("cures").count(), footnotes(&report).len()),
        (0, 14, 1)
    );
    assert_mentions(body, &["**Incomplete.**", "No claim passed the check in: Executive summary; "]);
}

#[tokio::test]
async fn errors_with_too_few_sources_send_the_run_back_to_retrieve() {
    for (later, routes) in [(6, &["retrieve", "repair", "stop"][..]), (2, &["retrieve", "repair", "stop"])] {
        let shared: Arc<Mutex<Option<Scholarly>>> = Arc::default();
        let services = shared.clone();
        let institute = Institute::open(json!({}), move |data| {
            services.lock().unwrap().as_ref().unwrap().list(works(later));
            is_empirical(data).then(|| PAPERS[4].1.to_owned())
        })
        .await;
        institute.scholarly.list(works(2));
        *shared.lock().unwrap() = Some(institute.scholarly.clone());
        let (run, output) = institute.report().await;
        assert_eq!(institute.routes(&run).await, routes);
        assert!(institute.scholarly.asked("openalex").iter().any(|query| query.starts_with("odour cues")));
        // With nothing new, the draft is not written a second time.
        let drafts = nodes(&institute.engine, run.id).await.iter().filter(|node| *node == "outline").count();
        assert_eq!((&output["sources"], drafts), (&json!(later), if later == 6 { 2 } else { 1 }));
        assert_eq!(empirical(&institute.state(&run).await), if later == 6 { sound(4) } else { String::new() });
    }
}
