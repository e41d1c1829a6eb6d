//! Parsers panic on files that they do not understand. Here that is an ordinary refusal.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::Once,
    thread,
};

const READER_THREAD: &str = "tidegate-reader";
/// Parsers recurse as deep as their input nests.
const STACK_BYTES: usize = 64 << 20;
const DAMAGED: &str = "it is damaged, or of a rare kind";

/// Runs `read` where a panic is neither printed nor passed on.
pub(crate) fn shielded<T: Send>(read: impl FnOnce() -> Result<T, String> + Send) -> Result<T, String> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(READER_THREAD) {
                report(info);
            }
        }));
    });
    thread::scope(|scope| {
        let reader = thread::Builder::new().name(READER_THREAD.to_owned()).stack_size(STACK_BYTES);
        let reader = reader.spawn_scoped(scope, || part(read)).map_err(|error| error.to_string())?;
        reader.join().unwrap_or_else(|_| Err(DAMAGED.to_owned()))
    })
}

/// Inside [`shielded`], keeps a panic to one page or item.
pub(crate) fn part<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(DAMAGED.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_only_its_part() {
        let parts = shielded(|| Ok([part(|| panic!("a parser's")), part(|| Ok(2))]));
        assert_eq!(parts, Ok([Err(DAMAGED.to_owned()), Ok(2)]));
        assert_eq!(shielded::<()>(|| panic!("a parser's")), Err(DAMAGED.to_owned()));
    }
}
