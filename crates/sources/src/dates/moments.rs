//! A date with its time and zone, as feeds and mails really write it.

use std::sync::LazyLock;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, NaiveTime, Offset, TimeZone, Weekday};
use regex::Regex;

use super::{DateOrder, readings};

/// Minutes east of UTC. Where a name has several meanings, the commonest in feeds.
const ZONES: [(&str, i32); 17] = [
    ("HST", -600),
    ("AKST", -540),
    ("PST AKDT PT", -480),
    ("MST PDT MT", -420),
    ("CST MDT CT", -360),
    ("EST CDT ET", -300),
    ("EDT AST", -240),
    ("BRT ADT ART", -180),
    ("CET MEZ MET BST WEST WAT", 60),
    ("CEST MESZ MEST EET SAST", 120),
    ("EEST MSK EAT", 180),
    ("IST", 330),
    ("HKT SGT AWST PHT", 480),
    ("JST KST", 540),
    ("AEST", 600),
    ("AEDT", 660),
    ("NZST", 720),
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A time of day, with the half of the day, the zone's name and the offset that may follow it.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:T|\b)([0-9]{1,2})[:h]([0-9]{2})(?::([0-9]{2})(?:[.,][0-9]+)?)?(?:\s*(?i:([ap])\.?m\b\.?))?",
        r"\s*([A-Z][a-z]+(?:/[A-Za-z_]+)+|[A-Z]{1,5}\b|(?i:utc|gmt|uhr))?\s*(?:([+-])([0-9]{1,2})(?::?([0-9]{2})|:0)?\b)?",
    ))
});
static COMPACT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([0-9]{8})T?([0-9]{2})([0-9]{2})([0-9]{2})"));
static REMARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(.*?\)|\[.*?\]"));
/// What stands before the first figure, and is no month: the day of the week in any language.
static FIRST_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([\p{L}-]+)\.?,?\s+"));

/// The date that `text` is with the day first and with the month first, and its time and zone. With no zone, it is in UTC.
fn moments(text: &str) -> [Option<DateTime<FixedOffset>>; 2] {
    if let Ok(exact) = DateTime::parse_from_rfc3339(text).or_else(|_| DateTime::parse_from_rfc2822(text)) {
        return [Some(exact); 2];
    }
    if let (Ok(count), 10 | 13) = (text.parse::<i64>(), text.len()) {
        let seconds = if text.len() == 13 { count / 1000 } else { count };
        return [DateTime::from_timestamp(seconds, 0).map(|moment| moment.fixed_offset()); 2];
    }
    let text = REMARK.replace_all(text, "");
    let text = COMPACT.replace(&text, "$1 $2:$3:$4");
    let (time, day) =
        (TIME.captures(&text), TIME.replace(&text, " ").replace(['年', '月', '日', '년', '월', '일'], " "));
    let weekday = FIRST_WORD.captures(&day).and_then(|word| word[1].parse::<Weekday>().ok());
    let mut days = Some(readings(&day))
        .filter(|days| *days != [None; 2])
        .unwrap_or_else(|| readings(&FIRST_WORD.replace(&day, "")));
    if let Some(fitting) = days.iter().flatten().find(|day| Some(day.weekday()) == weekday) {
        days = [Some(*fitting); 2];
    }
    let part = |group: usize| time.as_ref().and_then(|time| time.get(group)).map_or("", |part| part.as_str());
    let number = |group: usize| part(group).parse::<u32>().unwrap_or(0);
    let hour = match (number(1), part(4)) {
        (hour @ 1..=12, "p" | "P") => hour % 12 + 12,
        (12, "a" | "A") => 0,
        (hour, _) => hour.min(23 + u32::from(hour > 24)),
    };
    let offset = |local: NaiveDateTime| match (part(6), part(5).parse::<chrono_tz::Tz>()) {
        ("", Ok(zone)) if part(5).contains('/') => Some(zone.offset_from_utc_datetime(&local).fix()),
        ("", _) => {
            let known = ZONES.iter().find(|(names, _)| names.split(' ').any(|name| name == part(5)));
            FixedOffset::east_opt(known.map_or(0, |(_, minutes)| minutes * 60))
        }
        (sign, _) => {
            FixedOffset::east_opt((number(7) * 3600 + number(8) * 60) as i32 * if sign == "-" { -1 } else { 1 })
        }
    };
    days.map(|day| {
        let local = day?.and_time(NaiveTime::from_hms_opt(hour, number(2), number(3).min(59))?);
        local.and_local_timezone(offset(local)?).single()
    })
}

/// The order of day and month that `text` proves.
pub(crate) fn order_of(text: &str) -> Option<DateOrder> {
    match moments(text.trim()) {
        [Some(_), None] => Some(DateOrder::DayFirst),
        [None, Some(_)] => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// The moment that `text` names, in its own zone, or why it names none. `order` settles a date like 03/04/2025.
pub fn moment(text: &str, order: Option<DateOrder>) -> Result<DateTime<FixedOffset>, String> {
    let shown = &text[..text.floor_char_boundary(80)];
    match (moments(text.trim()), order) {
        ([Some(one), Some(other)], None) if one != other => {
            Err(format!("its date {shown:?} can be read with the day first or the month first"))
        }
        ([_, Some(moment)], Some(DateOrder::MonthFirst)) | ([Some(moment), _] | [_, Some(moment)], _) => Ok(moment),
        _ => Err(format!("its date {shown:?} cannot be read")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_spellings_are_read_with_their_zones() {
        for (written, expected) in [
            ("Tue, Mar 5 2024 09:30:00 +0000", "09:30 +00:00"),
            ("Mon, 05 Mar 2024 09:30:00 -0330", "09:30 -03:30"),
            ("Tue, 05 Mar 2024 09:30:00 GMT+7", "09:30 +07:00"),
            ("Tue, 05 Mar 2024 09:30:00 America/Denver", "09:30 -07:00"),
            ("Tue, Mar 05 2024 09:30:00 PM", "21:30 +00:00"),
            ("Tuesday, March 5th, 2024 at 12:30 a.m. PDT", "00:30 -07:00"),
            ("Tue, 05 Mar 2024 09:30:00 CET", "09:30 +01:00"),
            ("Tue Mar 05 2024 09:30:00 GMT+0100 (Central European Time)", "09:30 +01:00"),
            ("Tue Mar  5 09:30:00 UTC 2024", "09:30 +00:00"),
            ("2024-03-05T09:30:00.123+0530", "09:30 +05:30"),
            ("2024-03-05 09:30:00", "09:30 +00:00"),
            ("2024-03-05T09:30Z", "09:30 +00:00"),
            ("20240305T093000Z", "09:30 +00:00"),
            ("Tue, 03/05/2024 - 09:30", "09:30 +00:00"),
            ("Di, 05 Mär 2024 09:30:00 +0100", "09:30 +01:00"),
            ("wt., 5 marca 2024 09:30", "09:30 +00:00"),
            ("terça-feira, 5 de março de 2024 09:30 BRT", "09:30 -03:00"),
            ("05.03.2024 09:30 Uhr", "09:30 +00:00"),
            ("2024年3月5日 09:30", "09:30 +00:00"),
            ("1709631000", "09:30 +00:00"),
            (" 5 March 2024\n", "00:00 +00:00"),
        ] {
            let read = moment(written, None).map(|moment| moment.format("%F %R %:z").to_string());
            assert_eq!(read, Ok(format!("2024-03-05 {expected}")), "{written}");
        }
        assert_eq!(moment("mar., 05 nov. 2024 09:30", None).unwrap().month(), 11);
    }

    #[test]
    fn what_is_no_date_or_two_is_not_guessed() {
        for written in ["yesterday", "March 2024", "30 Feb 2024 09:30:00 GMT", "2024-03-05 29:30", "03/05/2024", ""] {
            assert!(moment(written, None).is_err(), "{written}");
        }
        assert_eq!(moment("03/05/2024", order_of("12/25/2023 10:00")).unwrap().month(), 3);
    }
}
