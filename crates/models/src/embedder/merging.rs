//! Merges the requests of concurrent steps. For a short text, most of the time goes into reading the
//! model's weights, and one pass over them serves all who wait.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Condvar, Mutex, PoisonError},
};

pub(super) struct Merger<In, Out> {
    state: Mutex<State<In, Out>>,
    changed: Condvar,
}

struct State<In, Out> {
    tickets: u64,
    is_busy: bool,
    waiting: Vec<(u64, Vec<In>)>,
    done: HashMap<u64, Result<Vec<Out>, String>>,
}

impl<In, Out> Merger<In, Out> {
    pub fn new() -> Self {
        let state = State { tickets: 0, is_busy: false, waiting: Vec::new(), done: HashMap::new() };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Blocks until `items` have been through `work`, this caller's or another's.
    pub fn run(
        &self,
        items: Vec<In>,
        work: impl FnOnce(&[In]) -> Result<Vec<Out>, String>,
    ) -> Result<Vec<Out>, String> {
        let lock = || self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut state = lock();
        state.tickets += 1;
        let ticket = state.tickets;
        state.waiting.push((ticket, items));
        let must_wait = |state: &mut State<In, Out>| state.is_busy && !state.done.contains_key(&ticket);
        let mut state = self.changed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        if !state.done.contains_key(&ticket) {
            state.is_busy = true;
            let (shares, items): (Vec<(u64, usize)>, Vec<Vec<In>>) =
                state.waiting.drain(..).map(|(ticket, items)| ((ticket, items.len()), items)).unzip();
            drop(state);
            let items = Vec::from_iter(items.into_iter().flatten());
            // A panic must not leave the others waiting for ever.
            let result =
                catch_unwind(AssertUnwindSafe(|| work(&items))).unwrap_or_else(|_| Err("it panicked".to_owned()));
            let mut result = result.map(Vec::into_iter);
            state = lock();
            for (ticket, count) in shares {
                let share = result.as_mut().map(|outputs| outputs.take(count).collect()).map_err(|error| error.clone());
                state.done.insert(ticket, share);
            }
            state.is_busy = false;
            self.changed.notify_all();
        }
        state.done.remove(&ticket).unwrap_or_else(|| Err("its answer was lost".to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, thread};

    use super::*;

    #[test]
    fn those_who_wait_share_one_pass_and_each_gets_its_own_answers() {
        let (merger, sizes) = (&Merger::new(), &Mutex::new(Vec::new()));
        let double = |items: &[u32]| {
            sizes.lock().unwrap().push(items.len());
            Ok(items.iter().map(|item| item * 2).collect())
        };
        let (begun, has_begun) = mpsc::channel();
        thread::scope(|scope| {
            let first = scope.spawn(move || {
                merger.run(vec![0], |_| {
                    begun.send(()).unwrap();
                    while merger.state.lock().unwrap().waiting.len() < 3 {
                        thread::yield_now();
                    }
                    panic!("broken");
                })
            });
            has_begun.recv().unwrap();
            let others = [1, 2, 3].map(|n| scope.spawn(move || merger.run(vec![n, n + 10], double)));
            assert_eq!(others.map(|other| other.join().unwrap().unwrap()), [[2, 22], [4, 24], [6, 26]]);
            assert_eq!(first.join().unwrap(), Err("it panicked".to_owned()));
        });
        assert_eq!(*sizes.lock().unwrap(), [6]);
    }
}
