//! What is left of an untidy draft once its faults are out.

use super::*;

/// One section, as a strong model writes it. Every other honestly says that it has nothing.
fn untidy(data: &Value) -> Option<String> {
    let [naps, deprivation, waves, spindles, odours, ageing] = [0, 1, 2, 3, 4, 5].map(cite);
    let findings = format!(
        "Coffee doubles the size of the brain [CITE:lee2020]. This benefit is a better recall of word pairs after a nap {naps}. \
         Cheese is made on the moon. However, slow-wave sleep strengthens memory for facts in young adults {waves}.\n\n\
         **Key findings:**\n\n1. Tea cures insomnia, e.g. in the U.S. [CITE:x].\n\
         2. [Odour cues](https://a.example/cues) presented during sleep enhance **spatial** memory.{odours}\n\
         3. Pilots in Norway prefer green tea {ageing}.\n\n\
         | Condition | Finding |\n|---|---|\n\
         | Sleep deprivation | Reduced activity in the hippocampus during memory encoding | {deprivation}\n\
         | Chess | Played on 64 squares |\n\n\
         Two more were seen:\n\n- Owls write novels.\n\n\
         {} The snippets do not say how long the gains last {spindles}. NO_EVIDENCE",
        sound(3)
    );
    let nothing = if data["section"]["part"] == "limitations" {
        "NO_EVIDENCE."
    } else {
        "The provided sources do not address this."
    };
    Some(if is_empirical(data) { findings } else { nothing.to_owned() })
}

fn body(report: &str) -> &str {
    report.split_once("### Empirical findings\n\n").unwrap().1.split("\n## ").next().unwrap()
}

#[tokio::test]
async fn what_remains_of_an_untidy_draft_is_whole_prose_and_the_verdict_counts_what_went() {
    let institute = Institute::open(json!({}), untidy).await;
    let (run, output) = institute.report().await;
    let report = institute.file(&run, "report.md").await;
    let expected = "A short nap improved the recall of word pairs by 24% in healthy adults.[^1] \
        Slow-wave sleep strengthens memory for facts in young adults.[^2]\n\n\
        **Key findings:**\n\n1. Odour cues presented during sleep enhance **spatial** memory.[^3]\n\
        2. Pilots in Norway prefer green tea, though the cited source does not confirm this.[^4] *(unverified)*\n\n\
        | Condition | Finding |\n|---|---|\n\
        | Sleep deprivation | Reduced activity in the hippocampus during memory encoding[^5] |\n\n\
        Sleep spindles predict overnight gains in motor memory in children.[^6] The sources do not say how long the gains last.\n";
    assert_eq!(body(&report), expected, "{report}");
    assert_eq!(
        (&output["verdict"], &output["removed"], footnotes(&report).len()),
        (&json!("incomplete"), &json!(5), 6)
    );
    assert_mentions(
        &report,
        &["**Incomplete.** Of 11 claims, the report keeps 5 as supported and 1 as unverified, and leaves out 5"],
    );
    assert_eq!((report.matches("hold no evidence").count(), report.matches("\n### ").count()), (1, 1), "{report}");
    assert_mentions(report.split_once("taken out\n").unwrap().1, &["Coffee", "Cheese", "Tea cures", "Chess", "Owls"]);
}

#[tokio::test]
async fn a_sentence_goes_with_the_one_that_it_speaks_of_when_no_repair_is_left() {
    let institute = Institute::open(json!({}), untidy).await;
    let run = institute.run(json!({ "query": QUESTION, "max_iterations": 1 })).await;
    let report = institute.file(&run, "report.md").await;
    assert!(body(&report).starts_with("Slow-wave sleep strengthens"), "{report}");
    assert_mentions(
        &report,
        &["| Condition | Finding |\n|---|---|\n| Sleep", "after a nap. (it spoke of a sentence that was taken out)"],
    );
}
