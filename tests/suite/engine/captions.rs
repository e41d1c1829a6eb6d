//! Titles and outcomes, and finding runs by them.

use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Engine, Error, Gate, Next, RunId, Submission, Workflow, runs::RunFilter};

use crate::support::{by_hand::ByHand, http::Api, *};

const REVIEW: Gate<(), Value> = Gate::new("review");

/// Its first step puts the input's `then` over the state, and it ends with the decision.
fn titled() -> Flow {
    let first = async |_: Ctx, mut state: Doc| {
        state.extend(state.get("then").and_then(Value::as_object).cloned().unwrap_or_default());
        Ok(Next::node(SECOND, state))
    };
    flow()
        .title("{book} {verses.0}-{verses.1}")
        .title("{book}")
        .outcome("{verdict}")
        .node(FIRST, first)
        .to(SECOND)
        .node(SECOND, async |_: Ctx, state| Ok(Next::gate(REVIEW, (), state)))
        .to(REVIEW)
        .gate(REVIEW, async |_: Ctx, state, decision| Ok(Next::end(decision, state)))
        .to(END)
}

async fn caption(engine: &Engine, run: RunId) -> Value {
    let run = engine.client().run(run).await.unwrap();
    json!([run.title, run.outcome])
}

#[tokio::test]
async fn a_caption_follows_the_state_through_steps_and_forks_with_or_without_the_code() {
    let engine = engine(titled()).await;
    let (client, worker) = (engine.client(), ByHand::join(&engine).await);
    let run =
        submit(&engine, json!({ "book": " John\r\n", "then": { "verses": [3, 4], "verdict": "doubtful" } })).await;
    assert_eq!(caption(&engine, run).await, json!(["John", null]));
    worker.finish_all().await;
    assert_eq!(caption(&engine, run).await, json!(["John 3-4", "doubtful"]));
    let (gate, stuck) = (&client.run(run).await.unwrap().gates[0], client.why_stuck(run).await.unwrap().unwrap());
    assert_eq!(json!([gate.title, stuck.title, stuck.outcome]), json!(["John 3-4", "John 3-4", "doubtful"]));
    client.decide(gate.id, json!({ "verdict": "rejected" }), "editor").await.unwrap();
    worker.finish_all().await;
    assert_eq!(caption(&engine, run).await, json!(["John 3-4", "rejected"]));

    let stock = Engine::builder().with_pool(engine.pool().clone()).await.unwrap().client();
    for forker in [&client, &stock] {
        for (step, patch, at_once, later) in [
            (1, json!({ "book": "Genesis" }), json!(["Genesis", null]), json!(["Genesis 3-4", "doubtful"])),
            (2, json!({ "verses": [1, 2], "verdict": null }), json!(["John 1-2", null]), json!(["John 1-2", null])),
            (2, json!({}), json!(["John 3-4", "doubtful"]), json!(["John 3-4", "doubtful"])),
        ] {
            let fork = forker.fork(run, step, Some(patch), "editor").await.unwrap();
            assert_eq!(caption(&engine, fork).await, at_once);
            worker.finish_all().await;
            assert_eq!(caption(&engine, fork).await, later);
        }
    }

    let by_sql =
        sqlx::query_scalar("SELECT tidegate.submit('flow', '{\"book\": \"Ruth\", \"then\": {\"book\": null}}')");
    let (by_sql, long) =
        (by_sql.fetch_one(engine.pool()).await.unwrap(), submit(&engine, json!({ "book": "ż".repeat(900) })).await);
    worker.finish_all().await;
    assert_eq!(caption(&engine, by_sql).await, json!(["Ruth", null]));
    assert_eq!(caption(&engine, long).await[0], "ż".repeat(200) + "…");
}

#[test]
fn a_template_that_names_no_field_is_refused() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct State {
        book: String,
    }
    for (template, expected) in [("{bok}", "names `bok`"), ("{book", "stray brace"), ("book}", "stray brace")] {
        let workflow = Workflow::<String, State, ()>::new("w", 1, |book| State { book }).title(template);
        let built = workflow.node(FIRST, async |_: Ctx, state| Ok(Next::end((), state))).to(END).build();
        assert_mentions(&built.err().unwrap().to_string(), &[expected]);
    }
}

#[tokio::test]
async fn runs_are_found_by_words_outcome_thread_and_short_id() {
    let engine = engine(titled()).await;
    let titles = ["Kolejka ZADAŃ w Łodzi", "John 3", "John 31", "https://example.org/drugs/ibuprofen's", "東京の天気"];
    let mut ids = Vec::new();
    for title in titles {
        let mut submission = Submission::new(
            "flow",
            json!({ "book": title, "verdict": if title == "John 3" { "approved" } else { "rejected" } }),
        );
        submission.thread = Some(format!("ticket/{}", ids.len()));
        engine.tenant("other").submit(submission.clone()).await.unwrap();
        ids.push(engine.client().submit(submission).await.unwrap().id.to_string());
    }
    ByHand::join(&engine).await.finish_all().await;
    let api = Api::serve(&engine).await;
    let short = ids[3][28..].to_uppercase();
    for (query, expected) in [
        ("search=zadan+kolej+lodzi", &[0][..]),
        ("search=Zada%C5%84", &[0]),
        ("search=john", &[2, 1]),
        ("search=john+3", &[1]),
        ("search=john&outcome=rejected", &[2]),
        ("search=john&status=failed", &[]),
        ("outcome=approved", &[1]),
        ("search=ibuprofen's", &[3]),
        ("search=%E5%A4%A9%E6%B0%97", &[4]),
        ("search=ticket/2", &[2]),
        (&format!("search={short}"), &[3]),
        (&format!("search={}", ids[4]), &[4]),
        ("search=%27%5C:*%26!%00", &[]),
        ("search=+", &[4, 3, 2, 1, 0]),
    ] {
        let found = api.get(&format!("/v1/runs?{query}")).await.expect(200);
        let found = Value::from_iter(found["items"].as_array().unwrap().iter().map(|run| run["id"].clone()));
        assert_eq!(found, Value::from_iter(expected.iter().map(|place| ids[*place].as_str())), "{query}");
    }

    let mut filter = RunFilter::default();
    (filter.search, filter.limit) = (Some("john".to_owned()), Some(1));
    let first = engine.client().runs(&filter).await.unwrap();
    filter.cursor = first.next;
    let second = engine.client().runs(&filter).await.unwrap();
    assert_eq!(json!([first.items[0].title, second.items[0].title, second.next]), json!(["John 31", "John 3", null]));

    // More newer namesakes than any shortcut looks at, none of which is of the workflow.
    let namesakes = "WITH made AS (
        INSERT INTO tidegate.runs (id, root_id, tenant, workflow, version, priority, input, input_checked, ancestors)
        SELECT id, id, 'default', 'other', 1, 0, 'null', true, '{}'
        FROM (SELECT tidegate.new_id() AS id FROM generate_series(1, 2100)) ids RETURNING id)
        INSERT INTO tidegate.captions SELECT id, 'default', 'John', 'approved', 'john' FROM made";
    execute(&engine, namesakes).await;
    let found = api.get("/v1/runs?search=john&workflow=flow&outcome=approved").await.expect(200);
    assert_eq!(json!([found["items"][0]["id"], found["items"][1]]), json!([ids[1], null]));
    filter.search = Some("x".repeat(300));
    assert!(matches!(engine.client().runs(&filter).await, Err(Error::Invalid { .. })));
}
