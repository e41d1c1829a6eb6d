//! From a whole brief, through an editor's changes, to a revision of what was published.

use axum::{Router, response::Html, routing::get};
use serde_json::{Value, json};
use tidegate_author::STYLE;
use tidegate_delivery::Courier;
use tidegate_models::Document;

use super::newsroom::*;
use crate::support::{blog::*, http::payload, process::Shell, receiver::serve, *};

const BLOG: &Blog = &ENGLISH;

/// The run, once it rests after `tidegate decide`.
async fn decide(room: &Newsroom, run: &Value, decision: &[&str]) -> Value {
    Shell::on(&room.url).run(&[&["decide", text(&run["gates"][0]["id"])], decision].concat()).await.expect(0);
    room.api.get(&http::waiting(&http::run_path(run))).await.expect(200)
}

#[tokio::test]
async fn a_brief_reaches_the_research_and_the_writer_and_a_struck_source_does_not() {
    let page =
        "<title>Our own numbers</title><article><p>Our queue has lost no job in nine years of daily use.</p></article>";
    let site = serve(Router::new().route("/numbers", get(Html(page)))).await;
    let mut room = Newsroom::set_up(BLOG, json!({}), &["127.0.0.1".to_owned()]).await;
    let long =
        (1..=20).map(|day| format!("On day {day} the job queue kept all of our work.")).collect::<Vec<_>>().join(" ");
    let posts = [
        format!("Run the job queue like this:\n\nand then a job queue needs asynchronous code\n\n{long}"),
        BLOG.posts.join("\n\n"),
    ];
    room.import(
        STYLE,
        posts.iter().map(|post| Document::new(&post[..9], "Post", post).in_chunks_of(150, 40)).collect(),
    )
    .await;

    let input = json!({
        "topic": BLOG.topic, "keywords": BLOG.keywords, "audience": "Managers", "angle": "It saves money", "notes": "No jokes.", "words": 400,
        "links": ["https://shop.example/prices_(new)"], "avoid": ["https://www.Source2.example/"],
        "sources": [format!("{site}/numbers"), format!("{site}/gone")], "documents": [{ "title": "Interview", "text": "Ada says that queues are dull." }],
    });
    let run = room.api.submit("author", input).await;
    let review = payload(&run, "outline_review");
    let titles = Value::from_iter(review["sources"].as_array().unwrap().iter().map(|source| source["title"].clone()));
    assert_eq!(titles, json!(["Our own numbers", "Interview", "Source 1", "Source 3"]));
    assert_eq!(
        (&room.exa.searches()[0]["excludeDomains"], &run["title"]),
        (&json!(["source2.example"]), &json!(BLOG.title))
    );
    assert_mentions(&review["warnings"].to_string(), &["/gone was not used"]);
    assert_mentions(room.calls(Task::Outline)[0].prompt(), &["Managers", "It saves money", "No jokes.", "340 words"]);
    for (strike, expected) in
        [(json!(["9"]), "[decision.strike[0]]"), (json!(["1", "2", "3", source_url(3)]), "nothing to write from")]
    {
        assert_mentions(
            &room.api.answer(&run, json!({ "action": "approve", "strike": strike })).await.problem(422),
            &[expected],
        );
    }

    let nowhere = format!("[Ada](Interview) agrees. {}", BLOG.prose(90));
    room.provider.answer_next(|call| is_for(call, BLOG.headings[0]), &nowhere).await;
    room.provider.answer_next(|call| call.prompt().contains("Correct the section"), &BLOG.prose(90)).await;
    let run = room.api.approve(&decide(&room, &run, &["approve", "--strike", &source_url(3)]).await).await;
    let (review, call) = (payload(&run, "draft_review"), &room.calls(Task::Section)[0]);
    assert_mentions(call.system(), &["Managers", "It saves money", "shop.example/prices"]);
    assert_mentions(call.prompt(), &["No jokes.", "lost no job in nine years", "Ada says"]);
    let later = format!("{}{}{}", call.system(), call.prompt(), room.calls(Task::Synthesis)[1].prompt());
    assert!(!later.contains("Source 3") && !room.artifact(&run, "research.md").await.contains("Source 3"), "{later}");
    assert!(
        (340..=500).contains(&review["word_count"].as_u64().unwrap()) && failed_checks(review).is_empty(),
        "{review:#}"
    );
    assert_mentions(&review["repairs"].to_string(), &["the link to Interview goes to no"]);
    let examples = fragments(call);
    assert!(
        examples.contains(&&*long) && examples.iter().all(|example| *example == long || BLOG.posts.contains(example)),
        "{examples:#?}"
    );
    let article = room.artifact(&room.api.approve(&run).await, "article.md").await;
    assert_mentions(&article, &["\n**See also**\n\n- [shop.example/", "](https://shop.example/prices_%28new%29)\n"]);
}

#[tokio::test]
async fn an_editor_changes_the_title_the_headings_and_the_outline_and_pays_only_for_what_is_new() {
    let mut room = Newsroom::open(BLOG, Corpus::Own).await;
    let (first, [one, two, three]) = (room.drafted().await, BLOG.headings);
    let (was, paid) = (sections(payload(&first, "draft_review")), room.paid().0);
    let shell = Shell::on(&room.url);
    assert_mentions(shell.run(&["show", text(&first["id"]), "--out", "out"]).await.expect(0), &["section-1"]);
    assert_eq!(std::fs::read_to_string(shell.path("out/draft.md")).unwrap(), payload(&first, "draft_review")["draft"]);

    let run = room.api.decide(&first, json!({ "action": "reject", "note": "Change the title." })).await;
    let (review, title) = (payload(&run, "draft_review"), format!("{} *{}*", BLOG.title, paid + 1));
    assert_eq!((text(&review["title"]), text(&run["title"]), room.paid().0), (&*title, &*title, paid + 1));
    assert_eq!(below_the_title(review), below_the_title(payload(&first, "draft_review")));

    let retitled = |headings: &[&str]| {
        json!({ "title": title, "headings": headings, "changes_text": false, "changes_description": true }).to_string()
    };
    room.provider.answer_next(|call| task(call) == Task::Retitle, &retitled(&[one, two, BLOG.subheading, three])).await;
    let run = room.api.decide(&run, json!({ "action": "reject", "note": "A livelier meta description." })).await;
    assert_eq!((room.calls(Task::MetaDescription).len(), room.paid().0), (2, paid + 3));
    // Each try has one message more than the last, and one heading too few.
    for messages in [1, 3, 5] {
        let is_that_try = move |call: &provider::Call| call.0["messages"].as_array().unwrap().len() == messages;
        room.provider.answer_next(is_that_try, &retitled(&[one, two, BLOG.subheading])).await;
    }
    let run = room.api.decide(&run, json!({ "action": "reject", "note": "Drop the last heading." })).await;
    let (review, paid) = (payload(&run, "draft_review"), room.paid().0);
    assert_mentions(&review["warnings"].to_string(), &["changed neither the title nor a heading"]);
    assert_eq!(below_the_title(review), below_the_title(payload(&first, "draft_review")));

    let headings = format!("## {three}\n## {one}\n## {two}\n### {}\n## {}", BLOG.subheading, BLOG.editors_heading);
    for (mut decision, expected) in [
        (json!({ "outline": headings }), "no text under it"),
        (json!({ "outline": "## A\nand more" }), "no heading"),
        (json!({ "title": " " }), "[decision.title]"),
    ] {
        decision["action"] = json!("approve");
        assert_mentions(&room.api.answer(&run, decision).await.problem(422), &[expected]);
    }
    let run = room
        .api
        .decide(&run, json!({ "action": "reject", "outline": headings, "meta_description": "Short,\nand mine." }))
        .await;
    let review = payload(&run, "draft_review");
    let now = sections(review);
    assert_eq!((now[1], &now[2..5], room.paid().0), (was[4], &was[1..4], paid + 1));
    assert!(!review["warnings"].to_string().contains("changed neither"));
    assert!(now[5].contains(BLOG.sentence) && review["meta_description"] == "Short, and mine.", "{review:#}");

    let run = room.api.decide(&run, json!({ "action": "back_to_outline" })).await;
    let outline = text(&payload(&run, "outline_review")["outline"]).replace(three, "What else there is");
    assert_eq!(room.paid().0, paid + 1);
    let run = room.api.decide(&run, json!({ "action": "approve", "outline": outline })).await;
    let review = payload(&run, "draft_review");
    // The introduction and the one new section.
    assert_eq!((&sections(review)[2..], room.paid().0), (&now[2..], paid + 3));

    shell.write("outline.md", text(&review["headings"]).replace(one, "Without one"));
    let renamed = shell.path("outline.md").display().to_string();
    let run = decide(&room, &run, &["approve", "--title", "../A job queue: *\"yes\"*\n", "--outline", &renamed]).await;
    let article = room.artifact(&run, "article.md").await;
    assert_eq!(
        json!([run["title"], run["outcome"], run["output"]["slug"], room.paid().0]),
        json!(["../A job queue: *\"yes\"*", "published", "a-job-queue-yes", paid + 3])
    );
    assert_eq!(article.matches("A job queue:").count(), 1, "{article}");
    assert_mentions(
        &article,
        &["\nslug: \"a-job-queue-yes\"\n", "description: \"Short, and mine.\"", &was[1].replace(one, "Without one")],
    );
}

#[tokio::test]
async fn a_revision_starts_from_the_approved_text_and_keeps_its_row_and_its_place() {
    let (room, site) = (Newsroom::open(BLOG, Corpus::Own).await, tempfile::tempdir().unwrap());
    let folder =
        json!({ "workflows": ["author"], "folder": site.path(), "artifacts": ["article.md"], "path": "{slug}.md" });
    let settings = serde_json::from_value(json!({ "deliver": { "site": folder } })).unwrap();
    let deliver =
        async || Courier::new(&settings, "default").unwrap().start(&room.engine).await.unwrap().finish().await;
    deliver().await;
    let run = room.drafted().await;
    let own = text(&payload(&run, "draft_review")["draft"]).replacen(BLOG.sentence, "I wrote this sentence myself.", 1);
    let first =
        room.api.decide(&run, json!({ "action": "approve", "draft": format!("---\nlayout: post\n---\n{own}") })).await;
    let (slug, paid) = (text(&first["output"]["slug"]), room.paid());
    deliver().await;

    let run = room.api.submit("author", json!({ "revises": slug })).await;
    let review = payload(&run, "draft_review");
    assert_eq!(
        (text(&review["draft"]), &review["related"], failed_checks(review), room.paid()),
        (&*own, &Value::Null, vec![], paid)
    );
    let rival = room.api.submit("author", json!({ "revises": slug })).await;
    let theirs = own.replace("I wrote this sentence myself.", "Somebody else was first.");
    let rival = room.api.decide(&rival, json!({ "action": "approve", "draft": theirs })).await;
    let run = room.api.decide(&run, json!({ "action": "approve", "title": "A job queue, again" })).await;
    let review = payload(&run, "draft_review");
    assert_mentions(&review["warnings"].to_string(), &["Not published yet", text(&rival["id"])]);
    assert_mentions(text(&review["changes"][0]["diff"]), &["-Somebody else was first."]);
    let second = room.api.approve(&run).await;
    let run = room.api.submit("author", json!({ "revises": first["id"], "notes": BLOG.note })).await;
    assert_mentions(
        room.calls(Task::Section)[SECTIONS].prompt(),
        &[BLOG.note, "# A job queue, again", "I wrote this sentence myself.", BLOG.page],
    );
    let third = room.api.approve(&run).await;
    deliver().await;
    let [row] = &log(&room.engine).await[..] else { panic!("the log has not one row") };
    assert_eq!(
        json!([row["title"], row["slug"], row["run_id"], row["earlier_runs"], third["output"]["revises"]]),
        json!(["A job queue, again", slug, third["id"], [first["id"], rival["id"], second["id"]], first["id"]])
    );
    let delivered = std::fs::read_to_string(site.path().join(format!("{slug}.md"))).unwrap();
    assert_eq!(
        (&delivered, std::fs::read_dir(site.path()).unwrap().count()),
        (&room.artifact(&third, "article.md").await, 1)
    );
    assert_mentions(&delivered, &["\nlayout: \"post\"\n", "\nlastmod: 2"]);

    // A later article on a like topic, with the title that the first had.
    let run = room.api.approve(&room.api.approve(&room.submit_on(BLOG.same_topic).await).await).await;
    let link = format!("../{slug}/");
    assert_eq!(payload(&run, "draft_review")["related"], json!([{ "id": link, "title": "A job queue, again" }]));
    let step = room.api.of_run(&run, "/steps").await.expect(200)["items"].as_array().unwrap().len();
    let fork = room
        .api
        .post(&http::waiting(&format!("{}/fork", http::run_path(&run))), json!({ "step": step }))
        .await
        .expect(201);
    let linked = room.api.approve(&run).await;
    assert_mentions(
        &room.artifact(&linked, "article.html").await,
        &[&format!("<a href=\"{link}\">A job queue, again</a>")],
    );
    assert_eq!(linked["output"]["slug"], format!("{slug}-{}", &text(&linked["id"])[28..]));
    let related = payload(&fork, "draft_review")["related"].as_array().unwrap();
    let unlink = related.iter().flat_map(|link| ["--unlink", text(&link["id"])]);
    let unlinked = decide(&room, &fork, &Vec::from_iter(["approve"].into_iter().chain(unlink))).await;
    assert!(!room.artifact(&unlinked, "article.md").await.contains("See also"));
}

#[tokio::test]
async fn an_echo_of_the_prompt_or_of_the_schema_is_asked_for_again_and_never_reaches_the_draft() {
    let (mut room, [one, two, three]) = (Newsroom::open(BLOG, Corpus::Own).await, BLOG.headings);
    let echo = format!("The article as it stands:\n\n<article>\n# {}\n\n## {one}\n\nAn echo.\n</article>", BLOG.title);
    let schema = r#"{"type": "string", "description": "150 to 200 characters, in full sentences."}", {"type": "string", "description": "Others of that length or even more."#;
    let spoken_of = "An `<article>` holds a post:\n\n```html\n<article>\n# no heading\n</article>\n```";
    let is_again = |call: &provider::Call| call.prompt().contains("Repeat nothing from above");
    room.provider
        .answer_next(|call| task(call) == Task::Outline, &BLOG.outline_answer(r#"{"title": "A job queue"}"#))
        .await;
    room.provider.answer_next(move |call| is_for(call, one), &echo).await;
    room.provider.answer_next(move |call| is_for(call, two) && !is_again(call), &echo).await;
    room.provider
        .answer_next(move |call| is_for(call, two) && is_again(call), &format!("{}\n\n{echo}", BLOG.prose(60)))
        .await;
    room.provider
        .answer_next(
            move |call| is_for(call, three),
            &format!("Sure! Here is the section:\n\n## {three}\n\n{}\n\n{spoken_of}", BLOG.prose(10)),
        )
        .await;
    room.provider.answer_next(|call| task(call) == Task::MetaDescription, &meta_answer(schema)).await;
    // The draft is short, and `mend` is answered with an echo: twice in its tags, and then without them.
    let extends = |call: &provider::Call| call.prompt().contains("too short");
    room.provider.answer_next(move |call| extends(call) && !is_again(call), &echo).await;
    room.provider.answer_next(move |call| extends(call) && is_again(call), &echo).await;
    let bare = format!("# {}\n\nSomething new.\n\n## {one}\n\n{}", BLOG.title, BLOG.sentence);
    room.provider.answer_next(move |call| extends(call) && call.prompt().contains("correction 2"), &bare).await;
    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert_eq!((text(&review["title"]), text(&review["meta_description"])), (BLOG.title, BLOG.meta_description));
    let draft = text(&review["draft"]);
    assert!(draft.contains(spoken_of) && draft.contains("Something new."), "{draft}");
    assert!(["An echo.", "as it stands", "Here is", "**"].iter().all(|echoed| !draft.contains(echoed)), "{draft}");
    assert!(failed_checks(review).iter().all(|check| *check == "word_count"), "{review:#}");
    assert_eq!(room.calls(Task::Section).iter().filter(|call| is_again(call)).count(), 3);

    let run = room
        .api
        .decide(&run, json!({ "action": "approve", "draft": format!("{draft}\n<div>\n# Another title\n</div>\n") }))
        .await;
    assert!(failed_checks(&run["output"]).contains(&"heading_structure"), "{run:#}");
}
