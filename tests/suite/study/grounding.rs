use serde_json::json;

use super::*;
use crate::support::process::Shell;

#[tokio::test]
async fn without_a_bible_the_study_says_so_and_with_one_the_prompts_hold_its_words() {
    let seminary = Seminary::open().await;
    let ungrounded = seminary.study(json!({})).await;
    assert_eq!(ungrounded["grounded"], false);
    assert_mentions(&seminary.markdown(&ungrounded).await, &["não foi fundamentado"]);

    seminary.import(PSALM).await;
    seminary.import("From Verse\tTo Verse\tVotes\t#credit\nPs.23.1\tJohn.10.11\t90\nPs.23.2\tRev.7.17\t50\nPs.23.1\tGen.1.1\t-3\n").await;
    seminary.gemini.take();
    let grounded = seminary.study(json!({ "verses": [1] })).await;
    assert_mentions(&seminary.markdown(&grounded).await, &["# Salmos 23:1\n\n> 1 O SENHOR é meu pastor"]);
    for call in seminary.gemini.take() {
        let holds = |words: &str| call.prompt().contains(words);
        assert!(
            holds("nada me faltará") && !holds("pastos verdes") && !holds("Apocalipse") && !holds("Gênesis"),
            "{}",
            call.prompt()
        );
        assert_eq!(holds("<link to=\"João 10:11\">\n11 Eu sou o bom Pastor."), node_of(&call) == "intertextual");
    }
}

#[tokio::test]
#[ignore = "needs TIDEGATE_TEST_DATA"]
async fn the_real_bibles_ground_both_languages_and_decide_the_numbering() {
    let seminary = Seminary::open().await;
    let files = ["pt-blivre", "en-web", "cross_references"]
        .map(|name| test_data(&format!("bible/{name}.tsv.gz")).display().to_string());
    let imported = Shell::on(&seminary.url).run(&["import", "bible", &files[0], &files[1], &files[2]]).await;
    assert_eq!(
        imported.expect(0),
        "bible: 31103 verses in `pt`\nbible: 31098 verses in `en`\nbible: 147745 cross-references"
    );
    for (language, words) in
        [("pt", ["meu pastor", "João 10:11", "bom Pastor"]), ("en", ["my shepherd", "John 10:11", "good shepherd"])]
    {
        assert_eq!(
            seminary.study(json!({ "verses": [1], "selected_modules": [], "language": language })).await["grounded"],
            true
        );
        assert_mentions(seminary.gemini.take()[0].prompt(), &words);
    }
    for (book, chapter, verses, in_portuguese, in_english) in [
        ("Rm", 14, vec![26], false, true),
        ("Rm", 16, vec![27], true, false),
        ("Lc", 17, vec![36], true, false),
        ("Lc", 17, vec![35, 36, 37], true, true),
    ] {
        for (language, exists) in [("pt", in_portuguese), ("en", in_english)] {
            let submission = tidegate_engine::Submission::new(
                "study",
                json!({ "book": book, "chapter": chapter, "verses": verses, "language": language }),
            );
            assert_eq!(
                seminary.engine.client().check(&submission).await.is_ok(),
                exists,
                "{book} {chapter} in {language}"
            );
        }
    }
}
