use tidegate_engine::Engine;
use tidegate_models::{Change, Collection, Document, Embedder, Search};

use crate::support::{blog::ENGLISH, *};

async fn with_collections() -> Engine {
    let engine = Engine::builder().connect(&database().await).await.unwrap();
    tidegate_models::migrate(engine.pool()).await.unwrap();
    engine
}

async fn store(engine: &Engine, collection: &Collection, documents: &[Document]) {
    let embedded = embedder().embed_documents(documents.to_vec()).await.unwrap();
    collection.store(&mut engine.pool().acquire().await.unwrap(), &embedded).await.unwrap();
}

fn posts() -> Vec<Document> {
    ENGLISH.posts.iter().zip(0..).map(|(post, number)| Document::new(&number.to_string(), "Post", post)).collect()
}

#[tokio::test]
async fn the_end_of_a_long_document_is_found_and_only_by_its_tenant() {
    let (engine, ours) = (with_collections().await, Collection::new("ours", "notes"));
    let long = format!("{}\n\nTomatoes want sun and deep pots.", vec![ENGLISH.prose(90); 3].join("\n\n"));
    store(&engine, &ours, &[posts(), vec![Document::new("long", "Long", &long)]].concat()).await;

    let query = embedder().embed_one("Tomatoes in pots").await.unwrap();
    let hits = ours.search(engine.pool(), Search::nearest(&query, 3)).await.unwrap();
    assert!(hits[0].key == "long" && hits[0].text.contains("Tomatoes") && hits[0].score > hits[1].score, "{hits:?}");
    assert!(
        Collection::new("theirs", "notes").search(engine.pool(), Search::nearest(&query, 3)).await.unwrap().is_empty()
    );
}

#[tokio::test]
async fn storing_again_changes_only_what_changed() {
    let (engine, notes) = (with_collections().await, Collection::new("ours", "notes"));
    store(&engine, &notes, &posts()[..2]).await;
    let again = [posts()[0].clone(), Document::new("1", "Post", "Rewritten."), posts()[2].clone()];
    assert_eq!(
        notes.changes(engine.pool(), &again).await.unwrap(),
        [Change::Unchanged, Change::Updated, Change::Added]
    );
    store(&engine, &notes, &again).await;
    assert_eq!((notes.count(engine.pool()).await.unwrap(), count(&engine, "tidegate.chunks").await), (3, 3));
}

#[tokio::test]
async fn a_collection_refuses_the_vectors_of_another_model() {
    let (engine, notes) = (with_collections().await, Collection::new("ours", "notes"));
    store(&engine, &notes, &posts()).await;
    let other = Embedder::new("sentence-transformers/all-MiniLM-L6-v2").unwrap();
    let (query, embedded) = (other.embed_one("queue").await.unwrap(), other.embed_documents(posts()).await.unwrap());

    let searched = notes.search(engine.pool(), Search::nearest(&query, 1)).await.unwrap_err();
    let stored = notes.store(&mut engine.pool().acquire().await.unwrap(), &embedded).await.unwrap_err();
    for refusal in [searched, stored] {
        assert_mentions(&refusal.to_string(), &[embedder().name(), other.name(), "models.embeddings"]);
    }
}

#[tokio::test]
async fn a_large_collection_is_searched_through_its_index_and_finds_what_a_scan_finds() {
    let (engine, notes) = (with_collections().await, Collection::new("ours", "notes"));
    let subjects = [
        "cats", "trains", "rivers", "taxes", "bread", "music", "glass", "winter", "chess", "bees", "ships", "maps",
        "salt",
    ];
    let pairs =
        subjects.iter().flat_map(|a| subjects.iter().flat_map(move |b| subjects.map(|c| format!("{a} {b} {c}"))));
    let documents: Vec<Document> = pairs.map(|text| Document::new(&text, "", &text)).collect();
    store(&engine, &notes, &documents).await;
    execute(&engine, "ANALYZE").await;

    let keys: Vec<String> = documents.into_iter().map(|document| document.key).collect();
    let mut found = 0;
    for text in ["a kitten on a railway", "paying the government", "honey and toast", "sailing in the snow"] {
        let query = embedder().embed_one(text).await.unwrap();
        let indexed = notes.search(engine.pool(), Search::nearest(&query, 10)).await.unwrap();
        let exact = notes.search(engine.pool(), Search::nearest(&query, 10).among(&keys)).await.unwrap();
        found += indexed.iter().filter(|hit| exact.iter().any(|wanted| wanted.key == hit.key)).count();
    }
    assert!(found >= 36, "{found} of 40");
    let used = "pg_stat_user_indexes WHERE indexrelname = 'chunks_hnsw_384' AND idx_scan >= 4";
    until("the index's use is counted", async || count(&engine, used).await == 1).await;
}

#[tokio::test]
async fn a_copy_is_stored_only_if_its_original_is_overwritten() {
    let (engine, notes) = (with_collections().await, Collection::new("ours", "notes"));
    let post = |key, text| Document::new(key, "Post", text);
    store(&engine, &notes, &[post("post", "Old.")]).await;
    for (text, expected) in [("New.", [Change::Added, Change::Updated]), ("Old.", [Change::Unchanged; 2])] {
        assert_eq!(notes.changes(engine.pool(), &[post("copy", "Old."), post("post", text)]).await.unwrap(), expected);
    }
}
