//! Passages that cross chapters.

use tidegate_engine::Submission;
use tidegate_study::Reference;

use super::*;

fn typed(reference: &str) -> Value {
    json!(Reference::parse(reference, None).unwrap())
}

#[tokio::test]
async fn a_passage_runs_on_into_the_next_chapter_with_its_text_its_links_and_one_place_in_the_cache() {
    let seminary = Seminary::open().await;
    let verse = |(chapter, verse): (u32, u32)| {
        format!("Isa\t{chapter}\t{verse}\tEis que o meu servo agirá com prudência, no {chapter} e {verse}.\n")
    };
    let verses = (1..=15).map(|verse| (52, verse)).chain((1..=12).map(|verse| (53, verse)));
    seminary.import(&(String::from_iter(verses.map(verse)) + PSALM)).await;
    seminary
        .import("Isa.52.1\tPs.23.2\t90\nIsa.52.13\tIsa.53.1\t80\nIsa.52.14\tPs.23.1\t5\nIsa.53.6\tJohn.10.11\t70\n")
        .await;

    let output = seminary.study(typed("Is 52:13-53:12")).await;
    assert_eq!((&output["passage"], &output["grounded"]), (&json!("Isaías 52:13-53:12"), &json!(true)));
    let calls = seminary.gemini.take();
    let prompt = calls.iter().find(|call| node_of(call) == "intertextual").unwrap().prompt();
    assert_mentions(prompt, &["<passage>\n52:13 Eis", "no 52 e 15.\n53:1 Eis", "no 53 e 12.\n</passage>"]);
    let links = prompt.lines().filter_map(|line| line.strip_prefix("<link to=\"")?.strip_suffix("\">"));
    assert_eq!(Vec::from_iter(links), ["João 10:11", "Salmos 23:1"]);
    let open_ended = json!({ "book": "Isaías", "chapter": 52, "from_verse": 13, "to_chapter": 53 });
    assert_eq!(seminary.study(open_ended).await["from_cache"], true);

    // Of Isaiah 54 nothing is imported, and the synthesis cites a range that ends nowhere.
    seminary.gemini.tell(json!({ "synthesize": "Veja Is 52:13-53:12 e Is 52:13-53:40." }));
    let output = seminary.study(typed("Is 53:1-54:17")).await;
    assert_eq!((&output["passage"], &output["grounded"]), (&json!("Isaías 53-54"), &json!(false)));
    assert_eq!(output["open_alerts"].as_array().unwrap().len(), 1);
    assert_mentions(&output["open_alerts"].to_string(), &["Is 52:13-53:40 (Isaías 53 termina no versículo 12)"]);

    for (input, expected) in [
        (typed("Gn 1:32-2:3"), "input.from_verse: there is no Gênesis 1:32"),
        (typed("Gn 1:1-2:26"), "input.to_verse: there is no Gênesis 2:26; that chapter has verses 1 to 25"),
        (typed("Gn 50:1-51:1"), "input.to_chapter"),
        (typed("Gn 1-11"), "over 10 chapters"),
        (psalm(json!({ "to_chapter": 22 })), "comes before"),
        (psalm(json!({ "verses": [1], "to_chapter": 24 })), "`from_verse`"),
    ] {
        let refusal = seminary.engine.client().submit(Submission::new("study", input)).await.unwrap_err();
        assert_mentions(&refusal.to_string(), &[expected]);
    }

    let (client, run) =
        (seminary.engine.client(), seminary.start(json!({ "book": "Jo", "chapter": 3, "review": true })).await);
    let patch = json!({ "input": typed("Gn 1:1-2:3") });
    let fork =
        seminary.kit.drive(client.fork(run.id, 1, Some(patch.clone()), "operator").await.unwrap()).await.unwrap();
    assert_eq!(fork.gates[0].payload["reference"], "Gênesis 1:1-2:3");
    let rejected = seminary.kit.answer(&fork.gates[0], json!({ "action": "reject" })).await.unwrap();
    assert_eq!(
        json!([run.title, fork.title, rejected.title, rejected.outcome]),
        json!(["João 3", "Gênesis 1:1-2:3", "Gênesis 1:1-2:3", "rejected"])
    );
    assert_mentions(
        &client.fork(run.id, 6, Some(patch), "operator").await.unwrap_err().to_string(),
        &["João 3", "fork at step 1"],
    );
}
