mod bad_input;
mod bench;
mod commands;
mod gateway;
mod own_pipeline;
mod patches;
mod processes;
mod steering;

use crate::{
    author::newsroom::{EXA_KEY, Exa},
    support::{
        blog::ENGLISH,
        process::Shell,
        provider::{self, Provider},
    },
};

const AUTHOR: [&str; 4] = ["author", ENGLISH.topic, "-k", ENGLISH.keywords[0]];

/// Points `shell` at a mock provider and a mock Exa, and gives it the folder `posts`.
async fn mock_services(shell: &mut Shell) -> (Provider, Exa) {
    let provider = Provider::start(|call, number| ENGLISH.answer(call, number)).await;
    let exa = Exa::start(ENGLISH.search_results()).await;
    shell.set("TIDEGATE_MODEL", "openai/m").set("OPENAI_API_KEY", provider::KEY).set("OPENAI_BASE_URL", provider.url());
    shell.set("EXA_API_KEY", EXA_KEY).set("EXA_BASE_URL", exa.server.url()).set("TIDEGATE__AUTHOR__JUDGE", "chat");
    for (number, post) in ENGLISH.posts.iter().enumerate() {
        shell.write(
            &format!("posts/{number}.md"),
            format!("---\nurl: {}\n---\n{post}\n", crate::support::blog::source_url(number)),
        );
    }
    (provider, exa)
}
