//! The digest's own words, around its summaries.

use chrono::{DateTime, Utc};
use tidegate_pipelines::language::code_of;

/// `{}` stands for a number.
pub(crate) struct Words {
    code: &'static str,
    pub digest: &'static str,
    pub nothing: &'static str,
    pub one_story: &'static str,
    pub stories: &'static str,
    pub left_out: &'static str,
    pub is_partial: &'static str,
    pub missing: &'static str,
    pub headlines: &'static str,
    pub other: &'static str,
    pub tutorial: &'static str,
    pub newsletter: &'static str,
    pub teaser: &'static str,
    pub headline_only: &'static str,
    pub unsummarised: &'static str,
    pub partly_read: &'static str,
    pub unread: &'static str,
}

impl Words {
    /// English, for a language that has none here.
    pub fn of(tag: Option<&str>) -> &'static Self {
        ALL.iter().find(|words| tag.is_some_and(|tag| code_of(tag) == words.code)).unwrap_or(&ALL[0])
    }

    pub fn are_english(&self) -> bool {
        self.code == "en"
    }

    /// In `english` format, or else in figures, which need no names of months.
    pub fn date(&self, time: DateTime<Utc>, english: &str) -> String {
        time.format(if self.are_english() { english } else { "%F" }).to_string()
    }

    pub fn title(&self, day: DateTime<Utc>) -> String {
        format!("{}, {}", self.digest, self.date(day, "%-d %B %Y"))
    }
}

static ALL: [Words; 7] = [
    Words {
        code: "en",
        digest: "News digest",
        nothing: "Nothing new.",
        one_story: "1 story.",
        stories: "{} stories.",
        left_out: "Left out: {}.",
        is_partial: "Some of it is missing: see the end.",
        missing: "What is missing",
        headlines: "Headlines",
        other: "Other",
        tutorial: "Tutorial",
        newsletter: "Newsletter",
        teaser: "From a teaser: the page could not be read",
        headline_only: "Headline only",
        unsummarised: "could not be summarised.",
        partly_read: "some of it could not be read.",
        unread: "could not be read.",
    },
    Words {
        code: "pl",
        digest: "Przegląd wiadomości",
        nothing: "Nic nowego.",
        one_story: "1 wiadomość.",
        stories: "Wiadomości: {}.",
        left_out: "Pominięto: {}.",
        is_partial: "Części brakuje: szczegóły na końcu.",
        missing: "Czego brakuje",
        headlines: "Nagłówki",
        other: "Inne",
        tutorial: "Poradnik",
        newsletter: "Newsletter",
        teaser: "Z zapowiedzi: nie udało się odczytać strony",
        headline_only: "Tylko nagłówek",
        unsummarised: "nie udało się streścić.",
        partly_read: "części nie udało się odczytać.",
        unread: "nie udało się odczytać.",
    },
    Words {
        code: "pt",
        digest: "Resumo de notícias",
        nothing: "Nada de novo.",
        one_story: "1 notícia.",
        stories: "{} notícias.",
        left_out: "Ficaram de fora: {}.",
        is_partial: "Falta uma parte: veja o final.",
        missing: "O que falta",
        headlines: "Manchetes",
        other: "Outros",
        tutorial: "Tutorial",
        newsletter: "Newsletter",
        teaser: "De uma chamada: não foi possível ler a página",
        headline_only: "Apenas a manchete",
        unsummarised: "não foi possível resumir.",
        partly_read: "não foi possível ler uma parte.",
        unread: "não foi possível ler.",
    },
    Words {
        code: "es",
        digest: "Resumen de noticias",
        nothing: "Nada nuevo.",
        one_story: "1 noticia.",
        stories: "{} noticias.",
        left_out: "Omitidas: {}.",
        is_partial: "Falta una parte: véase el final.",
        missing: "Lo que falta",
        headlines: "Titulares",
        other: "Otros",
        tutorial: "Tutorial",
        newsletter: "Boletín",
        teaser: "De un avance: no se pudo leer la página",
        headline_only: "Solo el titular",
        unsummarised: "no se pudo resumir.",
        partly_read: "no se pudo leer una parte.",
        unread: "no se pudo leer.",
    },
    Words {
        code: "de",
        digest: "Nachrichtenüberblick",
        nothing: "Nichts Neues.",
        one_story: "1 Meldung.",
        stories: "{} Meldungen.",
        left_out: "Ausgelassen: {}.",
        is_partial: "Einiges fehlt: siehe am Ende.",
        missing: "Was fehlt",
        headlines: "Schlagzeilen",
        other: "Sonstiges",
        tutorial: "Anleitung",
        newsletter: "Newsletter",
        teaser: "Aus einem Anreißer: Die Seite war nicht lesbar",
        headline_only: "Nur die Schlagzeile",
        unsummarised: "konnte nicht zusammengefasst werden.",
        partly_read: "konnte nur zum Teil gelesen werden.",
        unread: "konnte nicht gelesen werden.",
    },
    Words {
        code: "fr",
        digest: "Revue de l’actualité",
        nothing: "Rien de nouveau.",
        one_story: "1 sujet.",
        stories: "{} sujets.",
        left_out: "Écartés : {}.",
        is_partial: "Il en manque une partie : voir à la fin.",
        missing: "Ce qui manque",
        headlines: "Titres",
        other: "Autres",
        tutorial: "Tutoriel",
        newsletter: "Lettre d’information",
        teaser: "D’après un extrait : la page n’a pas pu être lue",
        headline_only: "Titre seul",
        unsummarised: "résumé impossible.",
        partly_read: "lecture en partie impossible.",
        unread: "lecture impossible.",
    },
    Words {
        code: "it",
        digest: "Rassegna di notizie",
        nothing: "Niente di nuovo.",
        one_story: "1 notizia.",
        stories: "{} notizie.",
        left_out: "Escluse: {}.",
        is_partial: "Manca una parte: vedi in fondo.",
        missing: "Che cosa manca",
        headlines: "Titoli",
        other: "Altro",
        tutorial: "Guida",
        newsletter: "Newsletter",
        teaser: "Da un’anteprima: impossibile leggere la pagina",
        headline_only: "Solo il titolo",
        unsummarised: "impossibile da riassumere.",
        partly_read: "in parte impossibile da leggere.",
        unread: "impossibile da leggere.",
    },
];
