//! The README's way to an article, with no model named.

use serde_json::Value;

use crate::support::{
    blog::ENGLISH,
    host::{Host, Protocol, REASONING, Said},
    process::Shell,
    provider::KEY,
    receiver::serve,
    world, *,
};

#[tokio::test]
async fn author_publishes_on_each_protocol_with_its_default_model_and_a_budget_of_one_dollar() {
    let host = Host::start(|sent| Said::text(world::answer(&sent.call()))).await;
    let services = serve(world::services()).await;
    let on = async |protocol: Protocol| {
        let mut shell = Shell::on(&database().await);
        for (key, value) in host.provider(protocol).as_object().unwrap() {
            shell.set(&format!("TIDEGATE__MODELS__PROVIDERS__{}__{key}", protocol.provider()), value.as_str().unwrap());
        }
        shell.set("EXA_BASE_URL", &services).set("EXA_API_KEY", KEY);
        // The model judges the facts too, and the local judge is not loaded four times.
        shell.set("TIDEGATE__AUTHOR__JUDGE", "chat");
        ENGLISH.posts.iter().enumerate().for_each(|(number, post)| shell.write(&format!("posts/{number}.md"), post));
        let arguments = [
            "author",
            ENGLISH.topic,
            "-k",
            ENGLISH.keywords[0],
            "--style",
            "posts",
            "--yes",
            "--budget-usd",
            "1",
            "--out",
            "out",
            "--json",
        ];
        let run = shell.run(&arguments).await.json(0);
        assert_eq!(run["output"]["outcome"], "published", "{run}");
        let article = std::fs::read_to_string(shell.path("out/article.md")).unwrap();
        assert!(article.contains(ENGLISH.subheading) && !article.contains(REASONING), "{article}");
        let sums = shell.run(&["usage", "--by", "model", "--json"]).await.json(0);
        let is_the_models = |sum: &&Value| sum["key"] == protocol.default_model();
        let sum = sums["items"].as_array().unwrap().iter().find(is_the_models).unwrap().clone();
        assert!((0.01..1.0).contains(&run["usage"]["cost_usd"].as_f64().unwrap()), "{run}");
        sum["calls"].as_u64().unwrap()
    };
    for protocol in Protocol::ALL {
        let (calls, sent) = (on(protocol).await, host.take());
        assert!(sent.len() as u64 == calls && sent.iter().all(|sent| sent.protocol == protocol), "{protocol:?}");
    }
}
