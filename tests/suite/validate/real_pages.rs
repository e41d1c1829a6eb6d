use std::collections::HashMap;

use axum::{extract::Path, response::Html, routing::get};
use serde_json::json;
use tidegate_models::Search;
use tidegate_pipelines::documents::{self, Purpose};

use super::*;

fn real(name: &str) -> String {
    std::fs::read_to_string(test_data(name)).unwrap()
}

fn word_f1(found: &str, expected: &str) -> f64 {
    let bag = |text: &str| {
        let mut counts: HashMap<String, f64> = HashMap::new();
        text.to_lowercase()
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .for_each(|word| *counts.entry(word.to_owned()).or_default() += 1.0);
        counts
    };
    let (found, expected) = (bag(found), bag(expected));
    let shared: f64 = found.iter().filter_map(|(word, count)| Some(count.min(*expected.get(word)?))).sum();
    2.0 * shared / (found.values().sum::<f64>() + expected.values().sum::<f64>())
}

/// With `--nocapture`, this prints the figures in `docs/sources.md`.
#[tokio::test]
#[ignore = "needs TIDEGATE_TEST_DATA"]
async fn real_pages_give_their_own_headline_and_their_body() {
    let (clinic, mut scores) = (Clinic::open().await, Vec::new());
    let page = async |Path(name): Path<String>| Html(std::fs::read(test_data(&format!("pages/{name}.html"))).unwrap());
    let site = serve(Router::new().route("/{name}", get(page))).await;
    let files =
        std::fs::read_dir(test_data("pages")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    for name in files.filter_map(|file| Some(file.strip_suffix(".expected.json")?.to_owned())) {
        let expected: Value = serde_json::from_str(&real(&format!("pages/{name}.expected.json"))).unwrap();
        let output = clinic.output(json!({ "url": format!("{site}/{name}") })).await;
        let (page, body) = (&output["page"], output["page"]["body_text"].as_str().unwrap());
        let file = [test_data(&format!("pages/{name}.html")).display().to_string()];
        let imported = documents::read(&file, Purpose::Reference, &Fetcher::new(&[], 2 << 20)).await.unwrap();
        assert_eq!(imported.documents[0].text, body, "{name}");
        assert!(name != "mayoclinic-shingles" || body.contains("Fluid-filled blisters that break open"));
        // These have an `h1` that differs from the title that was noted for them.
        let title = match name.as_str() {
            "mayoclinic-shingles" => "Shingles",
            "healthline-plant-based-diet" => "Beginner's Guide to A Whole-Foods, Plant-Based Diet",
            "de-be-ch-impfen" => &format!(
                "Medienmitteilung der Gesundheits-, Sozial- und Integrationsdirektion :{}",
                expected["title"].as_str().unwrap()
            ),
            _ => expected["title"].as_str().unwrap(),
        };
        let folded = |text: &str| text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
        assert_eq!(folded(page["title"].as_str().unwrap()), folded(title));
        let score = expected["main_content"].as_str().filter(|text| !text.is_empty()).map(|text| word_f1(body, text));
        let kept = Vec::from_iter(
            expected["without"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|snippet| body.contains(snippet.as_str().unwrap())),
        );
        let blocking = Vec::from_iter(
            issues(&output).into_iter().filter(|issue| issue.starts_with("compliance") && !issue.ends_with(": ")),
        );
        println!(
            "{name}: F1 {score:.2?}, {} bytes, reviewed {}, kept {kept:?}, {blocking:?}",
            body.len(),
            page["last_reviewed"]
        );
        assert!(
            ["All rights reserved", "use cookies", "Privacy Policy", "Skip to"]
                .iter()
                .all(|furniture| !body.contains(furniture)),
            "{name}"
        );
        scores.extend(score);
    }
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    println!("mean word F1 of {}: {mean:.3}", scores.len());
    assert!(scores.len() >= 15 && mean >= 0.93 && scores.iter().all(|score| *score >= 0.75));
}

#[tokio::test]
#[ignore = "needs TIDEGATE_TEST_DATA"]
async fn faults_planted_in_a_real_page_are_found_against_the_real_knowledge_base() {
    let clinic = Clinic::open().await;
    clinic.import(&real("medical/knowledge_base.json")).await;
    let (pool, medical) = (clinic.engine.pool(), Collection::new("default", "medical"));
    let chunks: Vec<(String, Vec<f32>)> =
        sqlx::query_as("SELECT text, embedding::real[] FROM tidegate.chunks").fetch_all(pool).await.unwrap();
    let on_topic = [
        "Early signs of shingles are tingling and burning pain",
        "How much exercise do adults need each week?",
        "Statins lower cholesterol",
        "Kidney stones cause sharp pain in the back",
        "Insulin and blood sugar in type 2 diabetes",
    ];
    let off_topic = [
        "A password manager generates one-time codes",
        "The central bank raised interest rates",
        "How to bake sourdough bread",
        "The match ended in a draw",
        "Our hospital has a new car park",
    ];
    for question in on_topic.into_iter().chain(off_topic) {
        let query = embedder().embed_one(question).await.unwrap();
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let mut exact = Vec::from_iter(
            chunks.iter().map(|(text, vector)| (dot(vector, query.values()) / dot(vector, vector).sqrt(), text)),
        );
        exact.sort_by(|a, b| b.0.total_cmp(&a.0));
        let hits = medical.search(pool, Search::nearest(&query, 20)).await.unwrap();
        let recall = exact[..20].iter().filter(|(_, text)| hits.iter().any(|hit| hit.text == **text)).count();
        println!("{question}: best {:.2}, recall {recall} of 20 among {}", hits[0].score, chunks.len());
        assert!(recall >= 19 && (hits[0].score >= 0.55) == on_topic.contains(&question));
    }

    let output = clinic.check(&real("pages/fda-unapproved-glp1.html")).await;
    println!("coverage of a page on another subject: {}", output["coverage"]);
    assert!(output["coverage"].as_f64() < Some(0.5) && finding(&output, "accuracy")["status"] == "not_checked");

    let page = real("pages/cdc-healthy-eating-tips.html");
    let as_it_was = issues(&clinic.check(&page).await);
    let at_the_end = |markup: &str| page.replace("</main>", &format!("{markup}</main>"));
    for (faulty, issue, blocks) in [
        (page.replace("name=\"description\"", "name=\"other\""), "metadata missing_description: ", false),
        (at_the_end("<h2>More</h2><h4>Too deep</h4>"), "editorial heading_order: Too deep", false),
        (
            page.replace("March 1, 2024", "January 15, 2023"),
            "editorial overdue_review: cdc:last_reviewed: January 15, 2023",
            true,
        ),
        (at_the_end("<p>This diet cures diabetes.</p>"), "compliance absolute_claim: This diet cures diabetes.", true),
        (at_the_end("<h2></h2>"), "empty_tag empty_heading: <h2></h2>", false),
    ] {
        let output = clinic.check(&faulty).await;
        assert_eq!(Vec::from_iter(issues(&output).into_iter().filter(|found| !as_it_was.contains(found))), [issue]);
        assert!(!blocks || finding(&output, issue.split(' ').next().unwrap())["passed"] == false);
    }

    let figure = "Adults should have about 23,000 milligrams of sodium a day to lower their blood pressure.";
    clinic.reviewer.tell(json!({ "accuracy": [raised("contradicted_fact", figure)] }));
    let output = clinic.check(&page).await;
    assert_eq!(finding(&output, "accuracy")["issues"][0]["unlocated"], true);
    clinic.reviewer.sections();
    let output = clinic.check(&at_the_end(&format!("<h2>Salt</h2><p>{figure}</p>"))).await;
    assert!(
        issues(&output).contains(&format!("accuracy contradicted_fact: {figure}"))
            && finding(&output, "accuracy")["passed"] == false
    );
    let sections = clinic.reviewer.sections();
    let salt = sections.iter().find(|section| section["heading"] == "Salt").unwrap();
    assert!(salt["text"].to_string().contains(figure) && salt["references"].to_string().contains("sodium"), "{salt}");
}
