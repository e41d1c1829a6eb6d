use serde_json::{Value, json};
use tidegate_engine::{Role, testing::advance_clock};

use super::{asking, mocked, work};
use crate::support::{
    http::{Api, waiting},
    provider::Provider,
    *,
};

#[tokio::test]
async fn a_call_is_entered_with_its_messages_unless_the_config_leaves_them_out() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    for log_messages in [true, false] {
        let engine =
            asking(mocked(&provider, json!({ "default": "openai/gpt-4.1", "log_messages": log_messages }))).await;
        let run = work(&engine, json!({ "stumble": true })).await;
        let page = Api::serve(&engine).await.get(&format!("/v1/runs/{run}/calls")).await.expect(200);
        let [call] = &page["items"].as_array().unwrap()[..] else { panic!("{page}") };

        // 11 tokens at $2 and 7 at $8 a million.
        let figures = ["service", "node", "attempt", "state", "input_tokens", "output_tokens", "cost_usd"]
            .map(|field| &call[field]);
        assert_eq!(json!(figures), json!(["openai/gpt-4.1", "first", 1, "reported", 11, 7, 0.000078]));
        assert!(call["duration_ms"].is_u64());
        let mut expected = json!({ "documents": ["notes/a.md"] });
        if log_messages {
            (expected["messages"], expected["answer"]) = (provider.calls()[0].0["messages"].clone(), json!("Fine."));
        }
        assert_eq!(call["detail"], expected);
    }
}

#[tokio::test]
async fn usage_is_summed_by_each_key_and_an_unknown_price_is_not_zero() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let known = json!({ "openai/priced": { "input_price": 100_000, "output_price": 200_000 } });
    let engine = asking(mocked(
        &provider,
        json!({ "default": "openai/priced", "roles": { "local": "vllm/m" }, "known": known }),
    ))
    .await;
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let other = api.with_key(engine.tenant("other").create_key("k", Role::Admin, &[]).await.unwrap().key);
    let mut runs = Vec::new();
    for (api, role, project) in
        [(&api, "any", "blog"), (&api, "any", "shop"), (&api, "local", "shop"), (&other, "any", "blog")]
    {
        runs.push(
            api.post(
                &waiting("/v1/runs"),
                json!({ "workflow": "flow", "input": { "role": role }, "project": project }),
            )
            .await
            .expect(201),
        );
        advance_clock(&engine, DAY).await.unwrap();
    }
    let sums = async |query: &str| {
        let page = api.get(&format!("/v1/usage?{query}")).await.expect(200);
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|sum| json!([sum["key"], sum["calls"], sum["cost_usd"], sum["known_cost_usd"]]))
            .collect::<Value>()
    };
    assert_eq!(sums("group_by=model").await, json!([["openai/priced", 2, 5.0, 5.0], ["vllm/m", 1, null, 0.0]]));
    assert_eq!(sums("group_by=project").await, json!([["blog", 1, 2.5, 2.5], ["shop", 2, null, 2.5]]));
    assert_eq!(sums("group_by=workflow&project=blog").await, json!([["flow", 1, 2.5, 2.5]]));
    assert_eq!(sums("group_by=tenant").await, json!([["default", 3, null, 5.0]]));
    assert_eq!(sums("group_by=run&limit=1").await, json!([[runs[0]["id"], 1, 2.5, 2.5]]));
    let second_day = &runs[1]["finished_at"].as_str().unwrap()[..10];
    assert_eq!(sums(&format!("from={second_day}&model=openai/priced")).await, json!([[second_day, 1, 2.5, 2.5]]));
    assert_mentions(&api.get("/v1/usage?group_by=colour").await.problem(400), &["[group_by]"]);
}
