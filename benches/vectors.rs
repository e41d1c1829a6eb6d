//! The time and the recall of the duplicate check among 100,000 topics. With the arguments
//! `embed FILE`, it is Tidegate's side of `peers/embeddings.py` instead.

use std::time::Instant;

use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::json;
use sqlx::{AssertSqlSafe, PgPool};
use tidegate_engine::Engine;
use tidegate_models::{Collection, Document, Embedder, ModelsConfig, Search};

type Fault = Box<dyn std::error::Error + Send + Sync>;

/// They share one index, in which a small tenant's neighbours lie among everybody else's.
const TENANTS: [(&str, usize); 4] = [("large", 85_000), ("medium", 10_000), ("small", 3_500), ("tiny", 1_500)];
const QUERIES: usize = 100;
/// As many as `author` shows.
const NEAREST: usize = 3;

const OPENINGS: &str = "Improving, Measuring, Choosing, Avoiding, Teaching, Funding, Repairing, Comparing, Planning, \
    Selling, Testing, Reviewing, Understanding, Automating, Protecting, Sharing, Simplifying, Scaling, Insuring, Designing, \
    Cleaning, Renting, Storing, Moving, Explaining";
const SUBJECTS: &str = "bread, bicycles, pensions, databases, gardens, sleep, taxes, passwords, coffee, roofs, vaccines, \
    novels, batteries, trains, cheese, pianos, forests, mortgages, cameras, bridges, dogs, wine, satellites, schools, \
    rivers, shoes, elections, bees, museums, boats, chess, windows, diets, queues, maps, robots, tents, clocks, poems, \
    contracts, ovens, glaciers, hospitals, podcasts, carpets, horses, libraries, drones, apples, tunnels, weddings, \
    printers, deserts, salaries, violins, mushrooms, airports, kitchens, whales, invoices, telescopes, candles, farms, \
    films, ladders, spices, harbours, toys, vitamins, wells";
const SETTINGS: &str = "in winter, at home, for children, on a budget, in Poland, at night, for beginners, in cities, \
    with friends, after forty, in a hurry, at work, on holiday, without tools, in Brazil, for experts, online, in wartime, \
    at sea, by hand, in Japan, for charity, in summer, at scale, for students, in villages, with software, under pressure, \
    in history, for profit, in secret, by law, for pleasure, in old age, abroad, indoors, on islands, in teams, alone, \
    by post, in storms, for women, in Africa, at weekends, with care, in prison, for nurses, in space, on credit, in spring";

fn topics() -> Vec<String> {
    let mut topics = Vec::new();
    for (opening, subject) in OPENINGS.split(", ").flat_map(|one| SUBJECTS.split(", ").map(move |other| (one, other))) {
        topics.extend(SETTINGS.split(", ").map(|setting| format!("{opening} {subject} {setting}")));
        topics.extend(SETTINGS.split(", ").take(10).map(|setting| format!("{subject} {setting}: {opening} them")));
    }
    topics.shuffle(&mut StdRng::seed_from_u64(1));
    topics
}

async fn embed_file(embedder: &Embedder, path: &str) -> Result<(), Fault> {
    let texts: Vec<String> = serde_json::from_slice(&std::fs::read(path)?)?;
    embedder.embed_one("This loads the model.").await?;
    let began = Instant::now();
    let vectors = embedder.embed(texts).await?;
    let seconds = began.elapsed().as_secs_f64();
    println!(
        "{}",
        json!({ "seconds": seconds, "vectors": Vec::from_iter(vectors.iter().map(|vector| vector.values())) })
    );
    Ok(())
}

/// The library makes the collection, and SQL fills it in bulk.
async fn fill(pool: &PgPool, embedder: &Embedder, tenant: &str, topics: &[String]) -> Result<(), Fault> {
    let first = embedder.embed_documents(vec![Document::new(&topics[0], &topics[0], &topics[0])]).await?;
    Collection::new(tenant, "topics").store(&mut *pool.acquire().await?, &first).await?;
    // Storing makes the index if it is missing, and `main` builds it once all tenants are filled.
    sqlx::query("DROP INDEX tidegate.chunks_hnsw_384").execute(pool).await?;
    for topics in topics[1..].chunks(1000) {
        let vectors = embedder.embed(topics.to_vec()).await?;
        sqlx::query(
            "WITH new AS (SELECT * FROM unnest($2::text[]) WITH ORDINALITY AS t (topic, place)), documents AS (
                 INSERT INTO tidegate.documents (collection_id, key, key_hash, title, text, metadata, fingerprint)
                 SELECT c.id, topic, topic::bytea, topic, topic, '{}', topic::bytea FROM new, tidegate.collections c
                 WHERE c.tenant = $1 RETURNING id, collection_id, key)
             INSERT INTO tidegate.chunks (document_id, position, collection_id, indexed, text, embedding)
             SELECT id, 1, collection_id, true, key, ($3::real[])[place * $4 - $4 + 1 : place * $4]::vector
             FROM documents JOIN new ON topic = key",
        )
        .bind(tenant)
        .bind(topics)
        .bind(Vec::from_iter(vectors.iter().flat_map(|vector| vector.values()).copied()))
        .bind(i32::try_from(vectors[0].values().len())?)
        .execute(pool)
        .await?;
    }
    Ok(())
}

async fn measure(pool: &PgPool, embedder: &Embedder, tenant: &str, queries: &[String]) -> Result<(), Fault> {
    let (collection, mut times, mut found) = (Collection::new(tenant, "topics"), Vec::new(), 0);
    let (vectors, mut answers) = (embedder.embed(queries.to_vec()).await?, Vec::new());
    for vector in &vectors {
        let began = Instant::now();
        answers.push(collection.search(pool, Search::nearest(vector, NEAREST).per_document(1)).await?);
        times.push(began.elapsed());
    }
    for (vector, hits) in vectors.iter().zip(answers) {
        let exact = sqlx::query_scalar(
            "SELECT text FROM tidegate.chunks WHERE collection_id = (SELECT id FROM tidegate.collections WHERE tenant = $1)
             ORDER BY embedding <=> $2::real[]::vector LIMIT $3",
        );
        let exact: Vec<String> = exact.bind(tenant).bind(vector.values()).bind(NEAREST as i64).fetch_all(pool).await?;
        found += hits.iter().filter(|hit| exact.contains(&hit.text)).count();
    }
    times.sort();
    let (count, recall) = (collection.count(pool).await?, found as f64 / (QUERIES * NEAREST) as f64);
    println!(
        "{count:6} topics: median {:.1?}, 95th {:.1?}, recall {recall:.3}",
        times[QUERIES / 2],
        times[QUERIES * 95 / 100]
    );
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Fault> {
    let embedder = Embedder::new(&ModelsConfig::default().embeddings)?;
    if let Some(path) = std::env::args().skip_while(|argument| argument != "embed").nth(1) {
        return embed_file(&embedder, &path).await;
    }
    let engine = Engine::builder().connect(&tidegate_embedded::testing::fresh_database().await?).await?;
    let (pool, mut topics) = (engine.pool(), topics());
    tidegate_models::migrate(pool).await?;
    let index = sqlx::query_scalar("SELECT pg_get_indexdef('tidegate.chunks_hnsw_384'::regclass)");
    let index: String = index.fetch_one(pool).await?;
    for (tenant, count) in TENANTS {
        fill(pool, &embedder, tenant, &Vec::from_iter(topics.drain(..count))).await?;
    }
    sqlx::raw_sql(AssertSqlSafe(format!("SET LOCAL maintenance_work_mem = '1GB'; {index}"))).execute(pool).await?;
    sqlx::raw_sql("VACUUM ANALYZE").execute(pool).await?;
    println!("{QUERIES} new topics for each tenant, against an exact scan:");
    for (tenant, _) in TENANTS {
        measure(pool, &embedder, tenant, &topics[..QUERIES]).await?;
    }
    Ok(())
}
