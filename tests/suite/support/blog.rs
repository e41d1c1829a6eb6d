//! Two small blogs, one in English and one in Polish, and what a well-behaved model writes for them.

use serde_json::{Value, json};

use super::provider::{Call, Provider};

pub struct Blog {
    pub code: &'static str,
    pub language: &'static str,
    pub topic: &'static str,
    /// Other words for the same topic, and a topic far from it.
    pub same_topic: &'static str,
    pub other_topic: &'static str,
    pub keywords: [&'static str; 2],
    pub title: &'static str,
    /// Three H2s, of which the second has the H3.
    pub headings: [&'static str; 3],
    pub subheading: &'static str,
    pub editors_heading: &'static str,
    pub note: &'static str,
    pub opening: &'static str,
    /// Ten words.
    pub sentence: &'static str,
    pub meta_description: &'static str,
    /// The text of the pages that a search finds. Its first sentence has more than twelve words.
    pub page: &'static str,
    pub posts: [&'static str; 6],
}

pub const ENGLISH: Blog = Blog {
    code: "en",
    language: "English",
    topic: "Why asynchronous code needs a job queue",
    same_topic: "Why async code needs a job queue",
    other_topic: "Growing tomatoes on a small balcony",
    keywords: ["job queue", "retries"],
    title: "Why every service needs a job queue",
    headings: ["What goes wrong without one", "How work is kept", "When to go without"],
    subheading: "Leases and takeover",
    editors_heading: "What it costs to run",
    note: "Lead with the cost, please.",
    opening: "A job queue keeps work safe.",
    sentence: "Workers take each task and report back when they finish.",
    meta_description: "A job queue keeps work safe when a process dies. Learn how leases, retries and takeover fit together, and when a small service can do without any of them.",
    page: "Zebras that graze beside the northern river never cross it before the first rains have fallen. A broker stores messages until a consumer takes them.",
    posts: [
        "We moved our background tasks to a queue last spring, and nobody on the team has been woken at night since.",
        "Asynchronous functions look simple at first, but you have to know who polls them and what happens when they are dropped.",
        "Our release checklist is short on purpose. If a step can be done by a script, we let the script do it.",
        "Good error messages are written for a tired reader. Say what happened, and then say what to do about it.",
        "The office moved across the river this month. The new kitchen is smaller, and the coffee is a great deal better.",
        "Before you add an index, read the query plan. More often than not the table is not where the time goes.",
    ],
};

pub const POLISH: Blog = Blog {
    code: "pl",
    language: "Polish",
    topic: "Dlaczego kod asynchroniczny potrzebuje kolejki zadań",
    same_topic: "Czemu asynchroniczny kod potrzebuje kolejki zadań",
    other_topic: "Uprawa pomidorów na małym balkonie",
    keywords: ["kolejka zadań", "ponawianie"],
    title: "Kolejka zadań w każdej usłudze",
    headings: ["Co się psuje bez niej", "Jak przechować pracę", "Kiedy można się obejść"],
    subheading: "Dzierżawa i przejęcie",
    editors_heading: "Ile kosztuje utrzymanie",
    note: "Zacznij, proszę, od kosztów.",
    // In capitals, and with the accent as a character of its own.
    opening: "KOLEJKA ZADAN\u{301} chroni naszą pracę.",
    sentence: "Każdy wątek bierze część pracy i później zgłasza jej wynik.",
    meta_description: "Kolejka zadań chroni pracę, gdy proces nagle ginie. Sprawdź, jak łączą się dzierżawy, ponawianie i przejęcie oraz kiedy mała usługa może się bez nich obejść.",
    page: "Żubry pasące się nad północną rzeką nigdy nie przechodzą na drugi brzeg przed pierwszym jesiennym deszczem. Broker przechowuje komunikaty, aż ktoś je odbierze.",
    posts: [
        "Wiosną przenieśliśmy zadania w tle do kolejki i od tamtej pory nikt z zespołu nie został obudzony w nocy.",
        "Funkcje asynchroniczne wyglądają prosto, ale trzeba wiedzieć, kto je odpytuje i co się dzieje, gdy zostaną porzucone.",
        "Nasza lista kontrolna przed wydaniem jest celowo krótka. Jeśli coś może zrobić skrypt, to właśnie skrypt to robi.",
        "Dobre komunikaty o błędach pisze się dla zmęczonego czytelnika. Powiedz, co się stało, a potem, co z tym zrobić.",
        "W tym miesiącu biuro przeniosło się za rzekę. Nowa kuchnia jest mniejsza, za to kawa jest o wiele lepsza.",
        "Zanim dodasz indeks, przeczytaj plan zapytania. Bardzo często czas ucieka zupełnie gdzie indziej, niż ci się wydaje.",
    ],
};

pub const SOURCES: usize = 3;
/// The introduction, three H2s and one H3.
pub const SECTIONS: usize = 5;
/// A summary of each source, the synthesis and the outline.
pub const CALLS_TO_PLAN: usize = SOURCES + 2;
/// Each section, and the meta description.
pub const CALLS_TO_WRITE: usize = SECTIONS + 1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Task {
    Summary,
    Synthesis,
    Outline,
    Section,
    MetaDescription,
    Judge,
    Correction,
    Retitle,
}

pub fn task(call: &Call) -> Task {
    match call.schema_name() {
        Some("ArticleOutline") => Task::Outline,
        Some("MetaDescriptions") => Task::MetaDescription,
        Some("Retitled") => Task::Retitle,
        Some("Ruling") => Task::Judge,
        Some("Correction") => Task::Correction,
        _ if call.prompt().contains("<source>") => Task::Summary,
        _ if call.prompt().contains("<sources>") => Task::Synthesis,
        _ => Task::Section,
    }
}

/// Whether `call` asks for the text under `heading`.
pub fn is_for(call: &Call, heading: &str) -> bool {
    task(call) == Task::Section && call.prompt().contains(&format!("the section \"{heading}\""))
}

pub fn source_url(number: usize) -> String {
    format!("https://source{number}.example/page")
}

pub fn meta_answer(text: &str) -> String {
    json!({ "meta_description": text, "alternatives": [text, text, text] }).to_string()
}

/// The calls that were not for judging a sentence.
pub fn unjudged(provider: &Provider) -> Vec<Call> {
    provider.calls().into_iter().filter(|call| task(call) != Task::Judge).collect()
}

/// What a judge or a corrector is given.
pub fn data(call: &Call) -> Value {
    serde_json::from_str(call.0["messages"][1]["content"].as_str().unwrap()).unwrap()
}

pub fn ruling(verdict: &str, quote: &str) -> String {
    json!({ "quote": quote, "verdict": verdict, "confidence": 0.9 }).to_string()
}

impl Blog {
    pub fn input(&self) -> Value {
        self.input_on(self.topic)
    }

    pub fn input_on(&self, topic: &str) -> Value {
        json!({ "topic": topic, "keywords": self.keywords })
    }

    /// An answer that passes every check. It holds the call's number, so no two are the same.
    pub fn answer(&self, call: &Call, number: usize) -> String {
        match task(call) {
            Task::Summary => format!("Summary {number}. {}", self.sentence),
            Task::Synthesis => format!("Synthesis. {0}\n\n{0}", self.sentence),
            Task::Outline => self.outline_answer(self.title),
            Task::MetaDescription => meta_answer(self.meta_description),
            Task::Judge => ruling("SUPPORTED", data(call)["evidence"].as_str().unwrap()),
            Task::Correction => json!({ "sentence": data(call)["evidence"] }).to_string(),
            Task::Retitle => {
                let headings = Vec::from_iter(call.prompt().lines().filter_map(|line| line.strip_prefix("- ")));
                let title = format!("## {} *{number}*\n", self.title);
                json!({ "title": title, "headings": headings, "changes_text": false, "changes_description": false })
                    .to_string()
            }
            Task::Section => {
                let mut lengths =
                    call.prompt().split("about ").filter_map(|rest| rest.split_once(" words")?.0.parse().ok());
                let words = lengths.next().unwrap_or(200);
                format!("{}\n[{number}]({}). {}", self.opening, source_url(1), self.prose(words))
            }
        }
    }

    pub fn outline_answer(&self, title: &str) -> String {
        let [first, second, third] = self.headings;
        let section = |heading: &str, under: &[&str]| json!({ "heading": heading, "subheadings": under });
        json!({ "title": title, "sections": [section(first, &[]), section(second, &[self.subheading]), section(third, &[])] }).to_string()
    }

    pub fn outline(&self) -> String {
        let [first, second, third] = self.headings;
        format!("# {}\n## {first}\n## {second}\n### {}\n## {third}\n", self.title, self.subheading)
    }

    pub fn prose(&self, words: usize) -> String {
        vec![self.sentence; words.div_ceil(10)].join(" ")
    }

    /// Exa's answer to a search.
    pub fn search_results(&self) -> Value {
        let result = |number| json!({ "id": source_url(number), "url": source_url(number), "title": format!("Source {number}"), "text": self.page });
        json!({ "requestId": "r", "costDollars": { "total": 0.007 }, "results": (1..=SOURCES).map(result).collect::<Value>() })
    }
}
