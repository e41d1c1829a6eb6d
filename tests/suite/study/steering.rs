//! Sending a study to the expert, taking one out of the cache, and a prompt's own model.

use axum::{extract::Path, http::Uri};
use reqwest::Method;

use super::*;
use crate::support::{
    http::{Api, Reply},
    process::Shell,
};

#[tokio::test]
async fn any_study_goes_to_the_expert_who_keeps_corrects_or_withdraws_the_cached_one() {
    let seminary = Seminary::open().await;
    let Seminary { engine, kit, gemini, .. } = &seminary;
    let (review, approve) = (json!({ "review": true }), json!({ "action": "approve" }));
    let new = seminary.start(json!({ "review": true, "chapter": 1 })).await;
    assert_eq!(
        [&new.gates[0].payload["risk_level"], &new.gates[0].payload["message"]],
        ["low", "Salmos 1: enviado para revisão."]
    );
    let refusal = engine.client().decide_automatically(new.gates[0].id, approve.clone(), "script").await.unwrap_err();
    assert_mentions(&refusal.to_string(), &["sent to the expert"]);
    assert_eq!(kit.answer(&new.gates[0], &approve).await.unwrap().output.unwrap()["outcome"], "approved");

    gemini.tell(json!({ "synthesize": "The first wording." }));
    assert_eq!(seminary.study(json!({})).await["outcome"], "not_reviewed");
    gemini.take();
    gemini.tell(json!({ "synthesize": "The second wording." }));
    let sent = seminary.start(review.clone()).await;
    assert_eq!(sent.gates[0].payload["study"], "The first wording.");
    kit.answer(&sent.gates[0], &approve).await.unwrap();
    let served = seminary.study(json!({})).await;
    assert_eq!([&served["final_analysis"], &served["hitl_status"]], ["The first wording.", "approved"]);
    assert_mentions(&seminary.markdown(&served).await, &["The first wording."]);
    assert!(gemini.take().is_empty());

    let edit = json!({ "action": "approve", "edits": { "lexical": "The expert's own." } });
    kit.answer(&seminary.start(review.clone()).await.gates[0], edit).await.unwrap();
    let ([call], served) = (&gemini.take()[..], seminary.study(json!({})).await) else { panic!("not one call") };
    assert_mentions(call.prompt(), &["The expert's own.", "The panorama text"]);
    assert_eq!([&served["final_analysis"], &served["outcome"]], ["The second wording.", "edited"]);

    // A fork of a review speaks of the same cached study, but not once it is in another language.
    let sent = kit.answer(&seminary.start(review).await.gates[0], &approve).await.unwrap();
    let fork = async |patch: Option<Value>, decision: Value| {
        let fork = kit.drive(engine.client().fork(sent.id, 2, patch, "operator").await.unwrap()).await.unwrap();
        kit.answer(&fork.gates[0], decision).await.unwrap()
    };
    fork(Some(json!({ "input": { "language": "en" } })), json!({ "action": "approve", "note": "In English." })).await;
    assert_eq!((&seminary.study(json!({})).await["note"], gemini.take().len()), (&Value::Null, 1));
    fork(None, json!({ "action": "reject" })).await;
    let anew = seminary.start(json!({})).await;
    assert_eq!((anew.cached_from, gemini.take().len()), (None, 6));

    let (api, hit) = (Api::serve(engine).await, seminary.start(json!({})).await);
    let path = format!("/v1/runs/{}/cache", hit.id);
    assert!(engine.tenant("other").uncache(hit.id).await.is_err());
    assert_eq!(api.get(&path).await.expect(200)["is_cached"], true);
    for expected in [true, false] {
        assert_eq!(Reply::to(api.request(Method::DELETE, &path)).await.expect(200)["was_cached"], expected);
    }
    let last = seminary.start(json!({})).await;
    assert_mentions(Shell::on(&seminary.url).run(&["uncache", &last.id.to_string()]).await.expect(0), &["Taken out"]);
    assert_eq!([last.cached_from, seminary.start(json!({})).await.cached_from], [None, None]);
    assert_eq!(seminary.study(json!({ "chapter": 1 })).await["from_cache"], true);
    assert_eq!(count(engine, "tidegate.audit WHERE action = 'run.uncache'").await, 3);
}

#[tokio::test]
async fn a_prompt_from_the_hub_keeps_its_model_and_temperature_if_the_config_names_that_model() {
    let node = |class: &str, arguments: Value| json!({ "lc": 1, "type": "constructor", "id": ["langchain", class], "kwargs": arguments });
    // As LangSmith does, it gives the model only to a client that asks for it.
    let commit = async move |Path(name): Path<String>, uri: Uri| {
        let (template, model) = match name.as_str() {
            "allowed" => ("You give the panorama of {reference}.", "models/gemini-3.1-pro-preview"),
            _ => ("You do the exegesis of {reference}.", "dear-model #} {{ 1 }}"),
        };
        let first = node("PromptTemplate", json!({ "template": template }));
        let bound =
            node("ChatGoogleGenerativeAI", json!({ "model": model, "temperature": 0.9, "base_url": "elsewhere" }));
        let whole = node(
            "PromptPlayground",
            json!({ "first": first, "last": node("RunnableBinding", json!({ "bound": bound, "kwargs": {} })) }),
        );
        Json(
            json!({ "commit_hash": "abc", "manifest": if uri.query() == Some("include_model=true") { whole } else { first } }),
        )
    };
    let hub = serve(Router::new().route("/commits/-/{name}/latest", axum::routing::get(commit))).await;
    let from_the_hub = |models: &mut Value| {
        models["known"]
            .as_object_mut()
            .unwrap()
            .values_mut()
            .for_each(|facts| *facts = json!({ "takes_temperature": true }));
        models["prompts"] = json!({ "hub": { "study/panorama": "allowed", "study/lexical": "other" }, "langsmith": { "base_url": hub } });
    };
    let seminary = Seminary::on(database().await, from_the_hub).await;
    let run = seminary.start(json!({})).await;
    let calls = seminary.gemini.take();
    let asked = |node: &str| {
        let call = calls.iter().find(|call| node_of(call) == node).unwrap();
        json!([call.0["model"], call.0["temperature"], call.prompt()])
    };
    assert_eq!(asked("panorama"), json!(["gemini-3.1-pro-preview", 0.9, "You give the panorama of Salmos 23."]));
    assert_eq!(asked("lexical"), json!(["gemini-3.8-flash", 0.1, "You do the exegesis of Salmos 23."]));
    let events = json!(seminary.engine.client().events(run.id).await.unwrap()).to_string();
    assert_mentions(&events, &["`study/lexical` asks for dear-model", "[models.tiers]"]);

    seminary.gemini.tell(json!({ "gemini-3.1-pro-preview": 429 }));
    assert_eq!(seminary.study(json!({ "chapter": 1 })).await["model_versions"]["panorama"], "gemini/gemini-3.8-flash");
}
