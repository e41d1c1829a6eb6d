use serde_json::Value;

use crate::support::*;

#[tokio::test]
#[ignore = "needs the reference vectors in TIDEGATE_TEST_DATA"]
async fn vectors_match_the_real_ones_of_sentence_transformers() {
    let reference = std::fs::read(test_data("embeddings/embedding-reference.json")).unwrap();
    let reference: Value = serde_json::from_slice(&reference).unwrap();
    assert_eq!(reference["model"], embedder().name());
    let items = reference["items"].as_array().unwrap();
    let texts = items.iter().map(|item| item["text"].as_str().unwrap().to_owned()).collect();

    let mut differences = Vec::new();
    for (item, embedding) in items.iter().zip(embedder().embed(texts).await.unwrap()) {
        let expected = item["vector"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap());
        differences.extend(expected.zip(embedding.values()).map(|(expected, got)| (expected - f64::from(*got)).abs()));
    }
    let largest = differences.iter().copied().max_by(f64::total_cmp).unwrap();
    println!("{} texts; the largest difference is {largest:e}", items.len());
    assert!(differences.len() == items.len() * 384 && largest <= 1e-4, "{largest}");
}

#[tokio::test]
async fn a_translation_is_near_and_another_subject_is_far() {
    let texts = ["How to bake bread at home", "Jak upiec chleb w domu", "Tuning a database index", ""];
    let vectors = embedder().embed(texts.map(String::from).to_vec()).await.unwrap();
    assert!(vectors[0].similarity(&vectors[1]) > 0.85 && vectors[0].similarity(&vectors[2]) < 0.3);
    assert!(
        vectors
            .iter()
            .all(|vector| vector.values().len() == 384 && vector.values().iter().all(|value| value.is_finite()))
    );
}
