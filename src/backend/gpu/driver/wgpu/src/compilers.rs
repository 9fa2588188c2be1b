//! Threads that compile pipelines in the background. They start as needed, and end when idle.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    threads: u32,
}

#[derive(Default)]
pub struct Compilers {
    state: Mutex<State>,
    thread_ended: Condvar,
}

impl Compilers {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `job` must not panic. If no thread can be started, this one does the work.
    pub fn start(&'static self, most_threads: u32, job: impl FnOnce() + Send + 'static) {
        let mut state = self.state();
        state.jobs.push_back(Box::new(job));
        if state.threads >= most_threads {
            return;
        }
        state.threads += 1;
        drop(state);
        if thread::Builder::new().spawn(|| self.serve()).is_err() {
            self.serve();
        }
    }

    fn serve(&self) {
        let mut state = self.state();
        while let Some(job) = state.jobs.pop_front() {
            drop(state);
            job();
            state = self.state();
        }
        state.threads -= 1;
        self.thread_ended.notify_all();
    }

    pub fn wait_until_idle(&self) {
        drop(self.thread_ended.wait_while(self.state(), |state| state.threads > 0));
    }
}
