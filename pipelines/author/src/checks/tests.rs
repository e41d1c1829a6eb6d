use super::*;

const SOURCE: &str = "A worker renews its lease from a task of its own, so that a slow step never looks dead.";
const FRAGMENT: &str = "Piszę o tym, bo sam długo nie rozumiałem, jak to działa i dlaczego ma to znaczenie.";
const ARTICLE: &str = "# Żółta kolejka\n\nOur ŻÓŁTA KOLEJKA keeps [work](https://a.example/queues/#top) safe.\n\n\
                       ## Leases\n\nOne two three four.\n\n```sh\n# not a heading, and not words\n```\n\n### Renewal\n\n- Five six.\n";

/// The failed checks, each with the sections that it blames.
fn failures(article: &str, meta_description: &str, adjust: impl FnOnce(&mut Standard)) -> Vec<String> {
    let (outline, fragments) = (Outline::parse(ARTICLE), vec![FRAGMENT.to_owned(); 3]);
    let mut standard = Standard {
        keyword: "z\u{307}o\u{301}łta kolejka",
        outline: &outline,
        min_words: 12,
        fragments: &fragments,
        small_corpus_confirmed: false,
        links: AllowedLinks::default(),
        source_texts: vec![SOURCE.to_owned()],
    };
    standard.links.add("https://a.example/queues");
    adjust(&mut standard);
    let failed = standard.inspect(article, meta_description).checks.into_iter().filter(|check| !check.passed);
    failed.map(|check| [vec![check.name], check.sections].concat().join(" ")).collect()
}

fn failures_with(from: &str, to: &str) -> Vec<String> {
    assert!(ARTICLE.contains(from));
    failures(&ARTICLE.replace(from, to), &"ż".repeat(155), |_| {})
}

#[test]
fn each_planted_fault_fails_its_own_check_and_no_other() {
    let lifted = "Four: a worker renews its lease from a task of its own, so they say.";
    for (from, to, expected) in [
        ("safe", "safe", &[][..]),
        ("# Żółta kolejka", "# Kolejka", &["keyword_in_h1", "approved_headings"]),
        ("Our ŻÓŁTA KOLEJKA", "Our own queue", &["keyword_in_first_paragraph introduction"]),
        ("### Renewal", "#### Renewal", &["heading_structure", "approved_headings"]),
        ("## Leases", "# Leases", &["heading_structure", "approved_headings"]),
        ("## Leases", "## Locks", &["approved_headings"]),
        ("Five six.", "Five.", &["word_count"]),
        ("six", "[six](https://b.example)", &["links_to_sources section-2"]),
        ("six", "six https://a.example/other", &["links_to_sources section-2"]),
        ("four.", "four.[^a]\n\n[^a]: Ibid.", &[]),
        ("four.", "four.[^a]\n\n[^a]: https://b.example", &["links_to_sources section-1"]),
        ("four.", lifted, &["no_lifted_text section-1"]),
        ("four.", FRAGMENT, &["no_lifted_text section-1"]),
    ] {
        assert_eq!(failures_with(from, to), expected, "{from} -> {to}");
    }
}

#[test]
fn a_quotation_or_eleven_words_is_not_lifted() {
    let eleven = "a worker renews its lease from a task of its own";
    for text in [
        format!("\"{SOURCE}\""),
        format!("„{FRAGMENT}”"),
        format!("«{SOURCE}»"),
        format!("four.\n\n> {SOURCE}"),
        eleven.to_owned(),
    ] {
        assert_eq!(failures_with("four.", &text), [""; 0], "{text}");
    }
    assert_eq!(failures_with("four.", &format!("\"Quoted.\" {SOURCE} \"Again.\"")), ["no_lifted_text section-1"]);
}

#[test]
fn the_meta_description_is_measured_in_characters() {
    for (meta_description, passes) in
        [("ż".repeat(149), false), ("ż".repeat(150), true), ("z\u{307}".repeat(160), true), ("a".repeat(161), false)]
    {
        let expected: &[&str] = if passes { &[] } else { &["meta_description_length meta_description"] };
        assert_eq!(failures(ARTICLE, &meta_description, |_| {}), expected);
    }
}

#[test]
fn too_few_fragments_count_only_until_a_small_corpus_is_confirmed() {
    let meta_description = "a".repeat(155);
    assert_eq!(failures(ARTICLE, &meta_description, |standard| standard.fragments = &[]), ["style_fragments"]);
    let confirmed = failures(ARTICLE, &meta_description, |standard| {
        (standard.fragments, standard.small_corpus_confirmed) = (&[], true)
    });
    assert_eq!(confirmed, [""; 0]);
}
