//! Dates as people and spreadsheets write them, in the languages of western and central Europe.

mod moments;

use std::sync::LazyLock;

use chrono::{Datelike, Days, NaiveDate, Utc};
use regex::Regex;

pub use moments::moment;
pub(crate) use moments::order_of;

use crate::text::fold;

/// Which comes first in a date like 03/04/2025.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// The 3rd of April.
    DayFirst,
    /// The 4th of March.
    MonthFirst,
}

/// How each month's names begin.
const MONTHS: [&[&str]; 12] = [
    &["jan", "sty", "ene", "gen"],
    &["feb", "lut", "fev", "fév"],
    &["mar", "mär", "mrz"],
    &["apr", "kwi", "abr", "avr"],
    &["may", "maj", "mai", "mag"],
    &["jun", "cze", "juin", "giu"],
    &["jul", "lip", "juil", "lug"],
    &["aug", "sie", "ago", "aoû", "aou"],
    &["sep", "wrz", "set"],
    &["oct", "paź", "paz", "out", "okt", "ott"],
    &["nov", "lis"],
    &["dec", "gru", "dez", "dic", "déc"],
];

static TIME_OF_DAY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[t ]\d{1,2}:\d\d.*$").expect("the pattern is valid"));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+|\p{L}+").expect("the pattern is valid"));

/// The date that `cell` is when read with the day first, and when read with the month first.
pub fn readings(cell: &str) -> [Option<NaiveDate>; 2] {
    let folded = fold(cell);
    let text = TIME_OF_DAY.replace(&folded, "");
    let (numbers, words): (Vec<&str>, Vec<&str>) =
        TOKEN.find_iter(&text).map(|token| token.as_str()).partition(|token| token.as_bytes()[0].is_ascii_digit());
    // The last, since Tuesday is "mar." in French and Spanish.
    let named_month = words
        .iter()
        .rev()
        .find_map(|word| MONTHS.iter().position(|names| names.iter().any(|name| word.starts_with(name))));
    let certain = match (named_month.map(|month| (month + 1).to_string()), &numbers[..]) {
        _ if words.len() > 4 || (named_month.is_none() && words.iter().any(|word| *word != "r")) => None,
        (Some(month), [year, day]) if year.len() == 4 => date(year, &month, day),
        (Some(month), [day, year]) => date(year, &month, day),
        (None, [year, month, day]) if year.len() == 4 => date(year, month, day),
        // No country that writes dots puts the month first.
        (None, [day, month, year]) if text.contains('.') => date(year, month, day),
        (None, [first, second, year]) => return [date(year, second, first), date(year, first, second)],
        (None, [digits]) if digits.len() == 8 => date(&digits[..4], &digits[4..6], &digits[6..]),
        // A spreadsheet's count of days, here from 1982 to 2064, with or without a time of day.
        (None, [serial] | [serial, _]) if serial.len() == 5 => serial
            .parse()
            .ok()
            .filter(|days| (30_000..60_000).contains(days))
            .and_then(|days| NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(Days::new(days))),
        _ => None,
    };
    [certain; 2]
}

fn date(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let year = match (year.len(), year.parse::<i32>().ok()?) {
        (4, year) => year,
        (2, year) if 2000 + year <= Utc::now().year() + 1 => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year, month.parse().ok()?, day.parse().ok()?)
}

/// A bare number is taken for a date only in a column that is named as one.
pub fn looks_like_one(cell: &str) -> bool {
    cell.trim().parse::<f64>().is_err() && readings(cell) != [None; 2]
}

/// The order that `cell` proves, as 25/12/2024 does.
pub fn evident_order(cell: &str) -> Option<DateOrder> {
    match readings(cell) {
        [Some(_), None] => Some(DateOrder::DayFirst),
        [None, Some(_)] => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// The date in `cell`, or why it has none or two.
pub fn parse(cell: &str, order: Option<DateOrder>) -> Result<NaiveDate, String> {
    match (readings(cell), order) {
        ([None, None], _) => Err(format!(
            "{cell:?} is not a date; write it like 2025-03-04, and put a title with a comma in quotation marks"
        )),
        ([Some(date), _], Some(DateOrder::DayFirst)) | ([_, Some(date)], Some(DateOrder::MonthFirst)) => Ok(date),
        ([Some(one), Some(other)], None) if one == other => Ok(one),
        (_, None) => Err(format!(
            "{cell:?} can be read with the day first or the month first; choose the order of dates (on the command line, `--date-order dmy` or `--date-order mdy`)"
        )),
        (_, Some(_)) => Err(format!(
            "{cell:?} has its day and month in another order than the other dates; write it like 2025-03-04"
        )),
    }
}
