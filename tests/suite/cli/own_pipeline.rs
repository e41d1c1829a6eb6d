//! A user's own pipeline, that of `examples/glossary`.

use sqlx::{Connection, PgConnection};

use crate::support::{
    process::{Finished, Shell, example},
    provider::{KEY, Provider},
    *,
};

async fn glossary(shell: &Shell, arguments: &[&str]) -> Finished {
    shell.spawn_program(&example("glossary"), arguments).finish().await
}

#[tokio::test]
async fn one_value_brings_a_pipelines_command_settings_role_prompt_collection_and_table() {
    let (url, provider) = (database().await, Provider::start(|_, _| "A list of work.".to_owned()).await);
    let mut shell = Shell::on(&url);
    shell.set("OPENAI_API_KEY", KEY).set("OPENAI_BASE_URL", provider.url()).set("GLOSSARY_AUDIENCE", "sailors");
    shell.set("TIDEGATE__MODELS__ROLES__DEFINER", "openai/house-model");
    assert_mentions(glossary(&shell, &["--help"]).await.expect(0), &["Define a term", "Write a blog article"]);
    assert_mentions(glossary(&shell, &["prompts", "list"]).await.expect(0), &["glossary/define", "author/outline"]);
    glossary(&shell, &["init"]).await.expect(0);
    assert_mentions(&std::fs::read_to_string(shell.path("tidegate.toml")).unwrap(), &["[glossary]", "[author]"]);

    assert_eq!(glossary(&shell, &["define", "queue", "--project", "words"]).await.expect(0), "A list of work.");
    assert_mentions(provider.calls()[0].system(), &["for sailors"]);
    let stored = sqlx::query_scalar::<_, String>("SELECT term || ': ' || meaning FROM tidegate.glossary_terms");
    assert_eq!(
        stored.fetch_one(&mut PgConnection::connect(&url).await.unwrap()).await.unwrap(),
        "queue: A list of work."
    );
    assert_mentions(glossary(&shell, &["import", "handbook", "."]).await.refusal(2), &["did you mean `handbooks`"]);
    assert_mentions(glossary(&shell, &["define", "queue", "--style", "."]).await.refusal(2), &["reads no `--style`"]);

    shell.set("GLOSSARY_AUDIENCE", "");
    for (file, expected) in [
        ("[glossary]\naudiense = 'a'", ["line 2", "did you mean `audience`"]),
        ("[glossary]\naudience = ' '", ["line 2", "is blank"]),
        ("\n[glosary]\naudience = 'a'", ["line 2", "did you mean `glossary`"]),
        ("[models.roles]\ndefyner = 'openai/a'", ["models.roles.defyner", "definer"]),
    ] {
        shell.write("tidegate.toml", file);
        assert_mentions(glossary(&shell, &["runs"]).await.refusal(2), &expected);
    }
}
