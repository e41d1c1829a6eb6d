//! When a schedule ticks, and what each tick starts.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Year},
};

use crate::model::{
    error::{Error, closest},
    schedule::{Missed, Overlap, ScheduleSpec},
};

/// A tick that is no later than this was not missed.
const GRACE: TimeDelta = TimeDelta::minutes(1);
/// A longer backlog of ticks is worked off over several passes.
const TICKS_PER_PASS: usize = 100;

impl ScheduleSpec {
    /// Refuses a cron line or a time zone that cannot be used.
    pub fn check_calendar(&self) -> Result<(), Error> {
        Calendar::of(self).map(drop)
    }
}

pub(crate) struct Calendar {
    cron: Cron,
    zone: Tz,
}

impl Calendar {
    pub fn of(spec: &ScheduleSpec) -> Result<Self, Error> {
        let zone = spec.time_zone.parse().map_err(|_| {
            let names = || TZ_VARIANTS.iter().map(|zone| zone.name());
            let typed = spec.time_zone.to_lowercase().replace(' ', "_");
            let same_city = names().find(|name| name.to_lowercase().rsplit('/').next() == typed.rsplit('/').next());
            let remedy =
                same_city.or_else(|| closest(&spec.time_zone, names())).map(|near| format!("did you mean `{near}`?"));
            let remedy = remedy.unwrap_or_else(|| "give a name like `Europe/Warsaw` or `UTC`".to_owned());
            Error::invalid("time_zone", format!("there is no time zone {:?}; {remedy}", spec.time_zone))
        })?;
        let refuse = |cause: &dyn std::fmt::Display| {
            let remedy = "give minute, hour, day, month and weekday, as in `30 6 * * MON-FRI`";
            Error::invalid("cron", format!("{:?} cannot be used ({cause}); {remedy}", spec.cron))
        };
        // As in Vixie cron, `30 2,14 * * *` names times of day, and so ticks once each when the clocks change.
        let parser =
            CronParser::builder().year(Year::Disallowed).sloppy_ranges(true).fixed_time_rule(FixedTimeRule::NoWildcard);
        let calendar = Self { cron: parser.build().parse(&spec.cron).map_err(|error| refuse(&error))?, zone };
        calendar.after(DateTime::UNIX_EPOCH).map(|_| calendar).ok_or_else(|| refuse(&"no day matches it"))
    }

    pub fn after(&self, time: DateTime<Utc>) -> Option<DateTime<Utc>> {
        self.cron
            .find_next_occurrence(&time.trunc_subsecs(0).with_timezone(&self.zone), false)
            .ok()
            .map(|tick| tick.to_utc())
    }

    fn at_or_before(&self, time: DateTime<Utc>) -> Option<DateTime<Utc>> {
        self.cron
            .find_previous_occurrence(&time.trunc_subsecs(0).with_timezone(&self.zone), true)
            .ok()
            .map(|tick| tick.to_utc())
    }
}

/// What to do about a schedule's due ticks.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub start: Vec<DateTime<Utc>>,
    pub last_skipped: Option<DateTime<Utc>>,
    pub next: Option<DateTime<Utc>>,
}

/// `first` is the first tick that is due, and `is_busy` whether the schedule's last run has not ended.
pub(crate) fn plan(
    calendar: &Calendar,
    spec: &ScheduleSpec,
    first: DateTime<Utc>,
    now: DateTime<Utc>,
    mut is_busy: bool,
) -> Plan {
    let on_time = calendar.after(now - GRACE);
    let from = match spec.missed {
        Missed::All => Some(first),
        Missed::Skip => on_time,
        Missed::Latest => on_time.into_iter().chain(calendar.at_or_before(now)).min(),
    };
    let mut plan = Plan { next: from.map(|from| from.max(first)), ..Plan::default() };
    plan.last_skipped =
        plan.next.filter(|from| *from > first).and_then(|from| calendar.at_or_before(from - TimeDelta::seconds(1)));
    for _ in 0..TICKS_PER_PASS {
        let Some(tick) = plan.next.filter(|tick| *tick <= now) else { break };
        match spec.overlap {
            Overlap::Wait if is_busy => break,
            Overlap::Skip if is_busy => plan.last_skipped = Some(tick),
            _ => plan.start.push(tick),
        }
        (plan.next, is_busy) = (calendar.after(tick), true);
    }
    plan
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(cron: &str, time_zone: &str) -> ScheduleSpec {
        ScheduleSpec { time_zone: time_zone.into(), ..ScheduleSpec::new(cron, "flow", Default::default()) }
    }

    fn utc(time: &str) -> DateTime<Utc> {
        format!("{time}:00Z").parse().unwrap()
    }

    #[test]
    fn ticks_are_right_when_the_clocks_change() {
        // In Warsaw, 02:00 becomes 03:00 on 28 March 2027, and 03:00 becomes 02:00 on 31 October.
        for (cron, from, expected) in [
            ("0 9 * * *", "2027-03-27T00:00", ["03-27 08:00", "03-28 07:00", "03-29 07:00"]),
            ("30 2 * * *", "2027-03-27T00:00", ["03-27 01:30", "03-28 01:00", "03-29 00:30"]),
            ("30 2 * * *", "2027-10-30T00:00", ["10-30 00:30", "10-31 00:30", "11-01 01:30"]),
            ("30 2,14 * * *", "2027-10-31T00:00", ["10-31 00:30", "10-31 13:30", "11-01 01:30"]),
            ("30 * * * *", "2027-03-28T00:00", ["03-28 00:30", "03-28 01:30", "03-28 02:30"]),
            ("30 * * * *", "2027-10-31T00:00", ["10-31 00:30", "10-31 01:30", "10-31 02:30"]),
        ] {
            let calendar = Calendar::of(&spec(cron, "Europe/Warsaw")).unwrap();
            let ticks: Vec<_> =
                std::iter::successors(calendar.after(utc(from)), |tick| calendar.after(*tick)).take(3).collect();
            assert_eq!(
                Vec::from_iter(ticks.iter().map(|tick| tick.format("%m-%d %R").to_string())),
                expected,
                "{cron}"
            );
            // Looking back must find the same ticks, or a missed one could be run twice.
            assert_eq!(calendar.at_or_before(ticks[2] - TimeDelta::seconds(1)), Some(ticks[1]), "{cron}");
            assert_eq!(calendar.at_or_before(ticks[1] - TimeDelta::seconds(1)), Some(ticks[0]), "{cron}");
        }
    }

    #[test]
    fn missed_and_overlapping_ticks_follow_their_rules() {
        let hour = |hour: u32| utc(&format!("2027-01-01T{hour:02}:00"));
        for (missed, overlap, is_busy, minute, start, last_skipped, next) in [
            (Missed::Latest, Overlap::Allow, true, 30, &[3][..], Some(2), 4),
            (Missed::All, Overlap::Allow, false, 30, &[1, 2, 3], None, 4),
            (Missed::Skip, Overlap::Allow, false, 30, &[], Some(3), 4),
            (Missed::Skip, Overlap::Allow, false, 0, &[3], Some(2), 4),
            (Missed::Latest, Overlap::Skip, true, 0, &[], Some(3), 4),
            (Missed::All, Overlap::Skip, false, 0, &[1], Some(3), 4),
            (Missed::All, Overlap::Wait, false, 0, &[1], None, 2),
        ] {
            let spec = ScheduleSpec { missed, overlap, ..spec("@hourly", "UTC") };
            let planned =
                plan(&Calendar::of(&spec).unwrap(), &spec, hour(1), hour(3) + TimeDelta::minutes(minute), is_busy);
            let expected = Plan {
                start: start.iter().copied().map(hour).collect(),
                last_skipped: last_skipped.map(hour),
                next: Some(hour(next)),
            };
            assert_eq!(planned, expected, "{missed} {overlap}");
        }
    }

    #[test]
    fn a_bad_line_or_zone_is_refused_with_a_remedy() {
        for (cron, zone, expected) in [
            ("61 * * * *", "UTC", "cron: \"61 * * * *\""),
            ("* * *", "UTC", "minute, hour, day"),
            ("", "UTC", "minute, hour, day"),
            ("0 0 30 2 *", "UTC", "no day matches"),
            ("*/0 * * * *", "UTC", "cannot be used"),
            ("@daily", "Europe/Warsow", "did you mean `Europe/Warsaw`"),
            ("@daily", "new york", "did you mean `America/New_York`"),
            ("@daily", "+01:00", "like `Europe/Warsaw`"),
        ] {
            let refusal = spec(cron, zone).check_calendar().unwrap_err().to_string();
            assert!(refusal.contains(expected), "{refusal}");
        }
    }
}
