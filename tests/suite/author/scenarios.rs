//! The paths through `author`. Each runs in English and in Polish, on the fixtures and on the real corpus.

use serde_json::{Value, json};
use tidegate_author::STYLE;

use super::newsroom::*;
use crate::support::{
    blog::*,
    http::payload,
    provider::{COMPLETION_TOKENS, PROMPT_TOKENS},
    *,
};

macro_rules! scenarios {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            use super::*;

            #[tokio::test]
            async fn in_english() {
                $name(&ENGLISH, Corpus::Own).await;
            }

            #[tokio::test]
            async fn in_polish() {
                $name(&POLISH, Corpus::Own).await;
            }

            #[tokio::test]
            #[ignore = "needs the style corpus in TIDEGATE_TEST_DATA"]
            async fn in_english_on_the_real_corpus() {
                $name(&ENGLISH, Corpus::Real).await;
            }

            #[tokio::test]
            #[ignore = "needs the style corpus in TIDEGATE_TEST_DATA"]
            async fn in_polish_on_the_real_corpus() {
                $name(&POLISH, Corpus::Real).await;
            }
        }
    )+};
}

scenarios!(
    an_approved_article_is_published_and_logged,
    a_duplicate_is_warned_of_before_any_paid_call,
    a_rejected_outline_is_proposed_again_from_the_edits,
    a_small_corpus_is_asked_about,
    only_what_fails_a_check_is_mended,
    a_revised_section_leaves_the_rest_byte_for_byte,
    the_third_rejection_brings_a_warning_and_no_stop,
);

const CALLS_TO_DRAFT: usize = CALLS_TO_PLAN + CALLS_TO_WRITE;

async fn an_approved_article_is_published_and_logged(blog: &'static Blog, corpus: Corpus) {
    let room = Newsroom::open(blog, corpus).await;
    let run = room.submit().await;
    let review = payload(&run, "outline_review");
    assert_eq!((text(&review["outline"]), text(&review["language"])), (&*blog.outline(), blog.code));
    let report = text(&review["report"]);
    let (synthesis, listed) = report.split_once("\n## ").unwrap();
    assert_eq!(synthesis.trim_end().split("\n\n").count(), 3, "a title and two paragraphs: {report}");
    for number in 1..=SOURCES {
        assert_mentions(listed, &[&format!("[Source {number}]"), &source_url(number), "Summary"]);
    }
    let search = &room.exa.searches()[0];
    assert_mentions(text(&search["query"]), &[blog.topic, blog.keywords[1]]);
    assert_eq!((&search["numResults"], room.paid()), (&json!(8), (CALLS_TO_PLAN, 1)));
    assert!(room.calls(Task::Summary).iter().all(|call| call.prompt().contains(blog.page)));
    assert_mentions(room.calls(Task::Outline)[0].prompt(), &["Synthesis", blog.language]);

    let run = room.api.approve(&run).await;
    let review = payload(&run, "draft_review").clone();
    assert_eq!((failed_checks(&review), room.paid()), (vec![], (CALLS_TO_DRAFT, 1)));
    assert!(log(&room.engine).await.is_empty());
    for (number, call) in room.provider.calls().iter().enumerate() {
        let expected = if number < CALLS_TO_PLAN { json!(["researcher", null]) } else { json!(["writer", 0.7]) };
        assert_eq!(json!([call.0["model"], call.0["temperature"]]), expected);
    }
    let writing = &room.calls(Task::Section)[0];
    assert_mentions(writing.system(), &[blog.keywords[0], blog.keywords[1], blog.language]);
    let documents = corpus.documents().await;
    assert_eq!(fragments(writing).len(), 5);
    for fragment in fragments(writing) {
        let origin = documents.iter().find(|document| document.text.contains(fragment)).expect(fragment);
        assert_eq!(origin.metadata["language"], blog.code, "{fragment}");
    }

    let run = room.api.approve(&run).await;
    let output = &run["output"];
    assert_eq!((&output["outcome"], &output["title"]), (&json!("published"), &json!(blog.title)));
    assert_eq!((text(&output["meta_description"]), &output["checks"]), (blog.meta_description, &review["checks"]));
    assert!(output["word_count"].as_u64().unwrap() >= 800 && output["sources"].as_array().unwrap().len() == SOURCES);
    let tokens = [&run["usage"]["input_tokens"], &run["usage"]["output_tokens"]];
    assert_eq!(
        tokens,
        [PROMPT_TOKENS, COMPLETION_TOKENS]
            .map(|each| each * (CALLS_TO_DRAFT + room.judge.calls().len()) as u64)
            .map(Value::from)
            .each_ref()
    );

    let date = &text(&run["finished_at"])[..10];
    let row = json!({ "topic": blog.topic, "title": blog.title, "date": date, "mode": "author", "run_id": run["id"], "slug": tidegate_engine::runs::slug(blog.title), "dimensions": 384 });
    assert_eq!(log(&room.engine).await, [row]);
    let article = room.artifact(&run, "article.md").await;
    assert!(
        article.starts_with(&format!("---\ntitle: \"{}\"\ndescription: \"{}\"\n", blog.title, blog.meta_description))
    );
    assert!(article.ends_with(&format!("---\n\n{}", below_the_title(&review))));
    assert_mentions(
        &room.artifact(&run, "article.html").await,
        &[&format!("<h1>{}</h1>", blog.title), &format!("lang=\"{}\"", blog.code)],
    );
    assert_eq!(room.artifact(&run, "research.md").await, report);

    let events = room.api.events(&run, None).await.through("run_finished").await;
    let streamed: String =
        events.iter().filter(|event| event["type"] == "token").map(|event| text(&event["text"])).collect();
    assert_eq!(streamed.trim_end(), text(&review["draft"]).trim_end());
    let first_word_of_the_pages = blog.page.split(' ').next().unwrap();
    assert_eq!(
        count(&room.engine, &format!("tidegate.state_fields WHERE value::text LIKE '%{first_word_of_the_pages}%'"))
            .await,
        0
    );
}

async fn a_duplicate_is_warned_of_before_any_paid_call(blog: &'static Blog, corpus: Corpus) {
    let room = Newsroom::open(blog, corpus).await;
    let earlier = room.published().await;

    let run = room.submit_on(blog.same_topic).await;
    let warning = payload(&run, "duplicate_warning");
    assert_eq!((text(&warning["title"]), text(&warning["date"])), (blog.title, &text(&earlier["finished_at"])[..10]));
    assert!((0.85..1.0).contains(&warning["score"].as_f64().unwrap()), "{warning}");
    let run = room.api.decide(&run, json!({ "action": "reject" })).await;
    assert_eq!((&run["status"], &run["output"]["outcome"]), (&json!("succeeded"), &json!("abandoned")));
    assert_eq!(room.paid(), (CALLS_TO_DRAFT, 1));

    let run = room.api.approve(&room.submit_on(blog.same_topic).await).await;
    assert_eq!(payload(&run, "outline_review")["similar_articles"][0]["title"], blog.title);
    assert_eq!((room.paid(), log(&room.engine).await.len()), ((CALLS_TO_DRAFT + CALLS_TO_PLAN, 2), 1));

    let run = room.submit_on(blog.other_topic).await;
    assert_eq!(payload(&run, "outline_review")["similar_articles"], json!([]));
}

async fn a_rejected_outline_is_proposed_again_from_the_edits(blog: &'static Blog, corpus: Corpus) {
    let room = Newsroom::open(blog, corpus).await;
    let first = room.submit().await;
    let edited = format!("# {}\n\n## {}\n\n## {}\n", blog.title, blog.editors_heading, blog.headings[0]);

    let second = room.api.decide(&first, json!({ "action": "reject", "outline": edited, "note": blog.note })).await;
    assert_eq!(payload(&second, "outline_review")["report"], payload(&first, "outline_review")["report"]);
    assert_mentions(room.calls(Task::Outline)[1].prompt(), &[&edited, blog.note, &blog.outline()]);
    assert_eq!(room.paid(), (CALLS_TO_PLAN + 1, 1));

    let run = room.api.decide(&second, json!({ "action": "approve", "outline": edited })).await;
    let review = payload(&run, "draft_review");
    let headings: Vec<&str> = text(&review["draft"]).lines().filter(|line| line.starts_with('#')).collect();
    assert_eq!(headings.join("\n\n"), edited.trim_end());
    assert_eq!((failed_checks(review), room.paid()), (vec![], (CALLS_TO_PLAN + 1 + 4, 1)));
}

async fn a_small_corpus_is_asked_about(blog: &'static Blog, corpus: Corpus) {
    let room = Newsroom::without_corpus(blog).await;
    let mut documents = corpus.documents().await;
    documents.sort_by_key(|document| document.text.len());
    room.import(STYLE, documents[..2].to_vec()).await;

    let run = room.drafted().await;
    assert_eq!((&payload(&run, "corpus_warning")["articles"], room.paid()), (&json!(2), (CALLS_TO_PLAN, 1)));
    let run = room.api.approve(&run).await;
    assert_eq!((failed_checks(payload(&run, "draft_review")), room.paid()), (vec![], (CALLS_TO_DRAFT, 1)));
    assert!(fragments(&room.calls(Task::Section)[0]).len() >= 2);
    room.api.decide(&run, json!({ "action": "abandon" })).await;

    room.import(STYLE, documents[2..9].to_vec()).await;
    let run = room.drafted().await;
    assert_eq!(payload(&run, "corpus_warning")["articles"], 9);
    assert_eq!(room.api.decide(&run, json!({ "action": "reject" })).await["output"]["outcome"], "abandoned");
    assert_eq!(room.paid(), (CALLS_TO_DRAFT + CALLS_TO_PLAN, 2));

    room.import(STYLE, documents[9..10].to_vec()).await;
    payload(&room.drafted().await, "draft_review");
}

async fn only_what_fails_a_check_is_mended(blog: &'static Blog, corpus: Corpus) {
    let mut room = Newsroom::open(blog, corpus).await;
    let (prose, [linking, _, lifting]) = (blog.prose(230), blog.headings);
    room.provider.answer_next(|call| task(call) == Task::Section, &prose).await;
    room.provider
        .answer_next(move |call| is_for(call, linking), &format!("{prose} [x](https://invented.example)"))
        .await;
    room.provider.answer_next(move |call| is_for(call, lifting), &format!("{prose} {}", blog.page)).await;
    room.provider.answer_next(|call| task(call) == Task::MetaDescription, &meta_answer(blog.sentence)).await;

    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert_eq!((failed_checks(review), room.paid()), (vec![], (CALLS_TO_DRAFT + 4, 1)));
    let mends = room.provider.calls().split_off(CALLS_TO_DRAFT);
    for (mend, fault) in mends.iter().zip([
        "does not hold the primary keyword",
        "invented.example goes to no",
        "is copied",
        "must have 150 to 160",
    ]) {
        assert_mentions(mend.prompt(), &[fault]);
    }
    // An answer holds the number of its call: the third and the fourth section are still the first writing's.
    let calls_that_wrote =
        [CALLS_TO_DRAFT + 1, CALLS_TO_DRAFT + 2, CALLS_TO_PLAN + 3, CALLS_TO_PLAN + 4, CALLS_TO_DRAFT + 3];
    for (section, call) in sections(review).into_iter().zip(calls_that_wrote) {
        assert_mentions(section, &[&format!("[{call}]")]);
    }
}

async fn a_revised_section_leaves_the_rest_byte_for_byte(blog: &'static Blog, corpus: Corpus) {
    let room = Newsroom::open(blog, corpus).await;
    let first = room.drafted().await;
    let unknown = room.api.answer(&first, json!({ "action": "reject", "sections": ["section-1", "Appendix"] })).await;
    assert_mentions(&unknown.problem(422), &["[decision.sections[1]]", "Appendix", "introduction, section-1"]);

    let second =
        room.api.decide(&first, json!({ "action": "reject", "sections": [blog.headings[1]], "note": blog.note })).await;
    let (before, after) = (payload(&first, "draft_review"), payload(&second, "draft_review"));
    let is_same: Vec<bool> = sections(before).into_iter().zip(sections(after)).map(|(old, new)| old == new).collect();
    assert_eq!(is_same, [true, true, false, true, true]);
    assert_eq!((&before["meta_description"], room.paid()), (&after["meta_description"], (CALLS_TO_DRAFT + 1, 1)));
    assert_mentions(room.provider.calls()[CALLS_TO_DRAFT].prompt(), &[blog.note]);
    let [change] = &after["changes"].as_array().unwrap()[..] else { panic!("{after:#}") };
    assert_eq!((text(&change["id"]), text(&change["heading"])), ("section-2", blog.headings[1]));
    assert_mentions(
        text(&change["diff"]),
        &[&format!("\n-[{}]", CALLS_TO_PLAN + 3), &format!("\n+[{}]", CALLS_TO_DRAFT + 1)],
    );

    let run = room.api.approve(&second).await;
    assert!(room.artifact(&run, "article.md").await.ends_with(below_the_title(after)));
}

async fn the_third_rejection_brings_a_warning_and_no_stop(blog: &'static Blog, corpus: Corpus) {
    let room = Newsroom::open(blog, corpus).await;
    let mut run = room.submit().await;
    for (gate, rejection) in [
        ("outline_review", json!({ "action": "reject" })),
        ("draft_review", json!({ "action": "reject", "sections": ["introduction"] })),
    ] {
        for rejections in 0..=4 {
            let review = payload(&run, gate);
            assert_eq!(review["rejections"], rejections);
            assert_eq!(
                review["warnings"].to_string().contains(&format!("rejected {rejections} times")),
                rejections >= 3
            );
            run = if rejections < 4 {
                room.api.decide(&run, rejection.clone()).await
            } else {
                room.api.approve(&run).await
            };
        }
    }
    assert_eq!((&run["output"]["outcome"], room.paid()), (&json!("published"), (CALLS_TO_DRAFT + 8, 1)));
}
