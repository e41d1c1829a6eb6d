use serde_json::json;

use super::*;
use crate::support::process::Shell;

const OTHER_WORKS: &str = "- **Eclesiástico 18:13** e Sirach 24:1 (cf. 1 Enoque 89:16-27; 90:6)\n\
    - *Didaquê* 9:4, Didache 10:5, Confissões 1.1 e o Testamento de Jó 48:3\n\
    - Dn 13:42, 4 Esdras 14:44 e o Salmo 151:1 (LXX)";

#[tokio::test]
async fn only_a_verse_that_one_of_the_66_books_lacks_is_invented() {
    let seminary = Seminary::open().await;
    seminary.import(PSALM).await;
    // The imported text stops at verse 2, and verse 6 exists all the same.
    let text = format!("{OTHER_WORKS}\n\nVeja Sl 23:6.");
    seminary.gemini.tell(json!({ "historical": text, "synthesize": text }));
    let output = seminary.study(json!({})).await;
    assert_eq!((&output["risk_level"], &output["alerts"]), (&json!("low"), &json!([])));
    let markdown = seminary.markdown(&output).await;
    assert!(!markdown.contains("inexistente") && !markdown.contains("Alertas"), "{markdown}");
    assert_mentions(
        markdown.lines().last().unwrap(),
        &["por conferir", "Eclesiástico 18:13", "1 Enoque 89:16-27", "Didache 10:5", "Confissões 1.1", "Dn 13:42"],
    );

    seminary.gemini.tell(json!({ "synthesize": "Veja Sl 23:9 e Jo 22:1." }));
    let output = seminary.study(json!({ "fresh": true })).await;
    let alerts = "## Alertas\n\n- O estudo cita uma referência inexistente: Sl 23:9 (Salmos 23 termina no versículo 6)\n\
                  - O estudo cita uma referência inexistente: Jo 22:1 (João termina no capítulo 21)\n";
    assert!(seminary.markdown(&output).await.ends_with(alerts) && output["risk_level"] == "medium", "{output}");
}

#[tokio::test]
async fn untidy_answers_reach_the_reader_with_just_the_alerts_that_nobody_dealt_with() {
    let seminary = Seminary::open().await;
    let validation = json!({ "risk_level": "high", "alerts": [
        { "module": "Exegese", "problem": "Tira o sentido de *ra'ah* da etimologia." },
        { "module": "historical", "problem": "Dá como certa a data de\n1010 a.C." },
        "No módulo panorama, uma leitura é dada como a única.",
        { "module": null, "problem": "O texto não diz quem são os inimigos." },
    ] });
    seminary.gemini.tell(json!({
        "lexical": "| Palavra | Sentido |\n|---|---|\n| *ra'ah* | pastorear, p. ex. em Gn 48:15 e Sl 23:12 |",
        "historical": format!("1. Escrito c. 1010 a.C. (cf. Ez 34:99).\n\n{OTHER_WORKS}"),
        "validate": format!("Segue a avaliação:\n```json\n{validation:#}\n```"),
        "synthesize": "## O pastor\n\nO texto não diz quando foi escrito; veja [Jo 10:11](https://biblia.example/jo/10).\n\n<!-- resolved: 1, 2, 4 -->",
    }));
    let gate = &seminary.start(json!({})).await.gates[0];
    assert_eq!(gate.payload["alerts"].as_array().unwrap().len(), 6, "{:#}", gate.payload);
    seminary.gemini.take();
    let decision = json!({ "action": "approve", "edits": { "exegese": "*Ra'ah* é pastorear (Gn 48:15)." }, "note": "Seja breve." });
    let output = seminary.kit.answer(gate, decision).await.unwrap().output.unwrap();

    let asked = seminary.gemini.take()[0].prompt().to_owned();
    assert_mentions(
        &asked,
        &["1. historical: Dá como certa", "2. No módulo panorama", "3. O texto", "Ez 34:99 (", "Seja breve."],
    );
    assert!(!asked.contains("da etimologia") && !asked.contains("Sl 23:12"), "{asked}");
    assert_eq!(
        (&output["open_alerts"], &output["alerts"], &output["note"]),
        (&json!(["O texto não diz quem são os inimigos."]), &gate.payload["alerts"], &json!("Seja breve."))
    );
    let markdown = seminary.markdown(&output).await;
    assert!(markdown.ends_with("/jo/10).\n\n## Alertas\n\n- O texto não diz quem são os inimigos.\n"), "{markdown}");
}

#[tokio::test]
async fn yes_leaves_a_high_risk_parked() {
    let (gemini, mut shell) = (Gemini::start().await, Shell::on(&database().await));
    shell.write("tidegate.toml", include_str!("../../../config/study.toml"));
    shell.set("TIDEGATE__MODELS__PROVIDERS__GEMINI__BASE_URL", &gemini.url);
    gemini.tell(json!({ "validate": risk("high") }));
    let parked = shell.run(&["--json", "study", "Sl 23:1", "-m", "panorama", "--yes"]).await;
    let run = parked.json(3);
    assert_mentions(&parked.stderr, &["Not approved by --yes", "high risk", "tidegate decide"]);
    let again = shell.run(&["--json", "resume", run["id"].as_str().unwrap(), "--yes"]).await.json(3);
    assert_eq!((&again["gates"], &run["gates"][0]["status"]), (&run["gates"], &json!("open")));
}
