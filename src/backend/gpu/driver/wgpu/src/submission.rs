//! Submits batches in order, and waits for them.
//!
//! Binding, encoding and submitting are a third of the host's time for a model that is traced on each
//! run, so a helper thread can take them over. For one short plan, that costs more than it saves.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, MutexGuard, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::batch::Batch;
use crate::failure::{Failure, Outcome};
use crate::gpu::Gpu;

pub type Ticket = u64;

pub struct Submission {
    /// Set once wgpu has it.
    pub index: OnceLock<Option<wgpu::SubmissionIndex>>,
    /// Its encoding, its work, and the buffers to be mapped after it. Any thread's poll may finish
    /// one of those.
    unfinished: AtomicUsize,
}

impl Submission {
    /// Adds a part, and returns the call that finishes it.
    pub fn expect(self: &Arc<Self>) -> impl FnOnce() + Send + use<> {
        self.unfinished.fetch_add(1, Ordering::Relaxed);
        let submission = self.clone();
        move || submission.finish_part()
    }

    fn finish_part(&self) {
        self.unfinished.fetch_sub(1, Ordering::Release);
    }
}

#[derive(Default)]
pub struct Progress {
    finished: Ticket,
    /// Those with the tickets that follow.
    running: VecDeque<Arc<Submission>>,
}

fn progress(gpu: &Gpu) -> MutexGuard<'_, Progress> {
    let mut progress = gpu.progress.lock().expect("a panic ends the GPU's service");
    let is_done = |first: &Arc<Submission>| first.unfinished.load(Ordering::Acquire) == 0;
    while progress.running.front().is_some_and(is_done) {
        progress.running.pop_front();
        progress.finished += 1;
    }
    progress
}

type Job = (Batch, Arc<Submission>);

#[derive(Default)]
pub struct Helper {
    /// Holds nothing where there is no core or thread to spare.
    jobs: OnceLock<Option<Sender<Job>>>,
    backlog: AtomicUsize,
}

/// A failure stays with the GPU, whose next call reports it.
fn carry_out(gpu: &Gpu, (batch, submission): Job) {
    let _ = gpu.health.guard(|| {
        batch.submit(gpu, &submission);
        Ok(())
    });
    gpu.health.release(batch);
    submission.finish_part();
}

/// A model's batches follow each other closely, and waking a thread costs as much as one does.
fn next_job(jobs: &Receiver<Job>) -> Option<Job> {
    const STAY_AWAKE: Duration = Duration::from_millis(2);
    let start = Instant::now();
    while start.elapsed() < STAY_AWAKE {
        match jobs.try_recv() {
            Ok(job) => return Some(job),
            Err(_) => thread::yield_now(),
        }
    }
    jobs.recv().ok()
}

fn start_helper(gpu: &'static Gpu) -> Option<Sender<Job>> {
    thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
    let (sender, jobs) = channel();
    let serve = move || {
        while let Some(job) = next_job(&jobs) {
            carry_out(gpu, job);
            gpu.helper.backlog.fetch_sub(1, Ordering::Release);
        }
    };
    thread::Builder::new().spawn(serve).ok().and(Some(sender))
}

fn begin(gpu: &Gpu) -> (Ticket, Arc<Submission>) {
    let submission = Arc::new(Submission { index: OnceLock::new(), unfinished: 1.into() });
    let mut progress = progress(gpu);
    progress.running.push_back(submission.clone());
    (progress.finished + progress.running.len() as Ticket, submission)
}

/// A ticket for work that the GPU has no part in, and the call that finishes it.
pub fn begin_on_host(gpu: &Gpu) -> (Ticket, impl FnOnce() + Send + use<>) {
    let (ticket, work) = begin(gpu);
    let finish = move || {
        work.index.get_or_init(|| None);
        work.finish_part();
    };
    (ticket, finish)
}

pub fn submit(gpu: &'static Gpu, batch: Batch, in_background: bool) -> Outcome<Ticket> {
    let (ticket, submission) = begin(gpu);
    let Helper { jobs, backlog } = &gpu.helper;
    // Nothing may overtake the helper's batches.
    let hands_over =
        in_background || backlog.load(Ordering::Acquire) > 0 || batch.awaits_a_pipeline();
    if let Some(Some(jobs)) = hands_over.then(|| jobs.get_or_init(|| start_helper(gpu))) {
        backlog.fetch_add(1, Ordering::Relaxed);
        jobs.send((batch, submission)).map_err(Failure::other)?;
    } else {
        carry_out(gpu, (batch, submission));
    }
    Ok(ticket)
}

/// It may return early, if the helper has yet to submit the ticket's batch, or another thread's poll
/// is still mapping its buffers.
pub fn wait(gpu: &Gpu, ticket: Ticket) -> Outcome<Ticket> {
    let awaited = {
        let progress = progress(gpu);
        let place = ticket.checked_sub(progress.finished + 1);
        place.and_then(|place| progress.running.get(place as usize).cloned())
    };
    let how = match awaited.as_ref().map(|awaited| awaited.index.get()) {
        Some(Some(index @ Some(_))) => {
            wgpu::PollType::Wait { submission_index: index.clone(), timeout: None }
        }
        Some(None) => {
            thread::sleep(Duration::from_micros(50));
            return Ok(progress(gpu).finished);
        }
        // Each submission polls too, and would only be held up.
        _ if gpu.helper.backlog.load(Ordering::Acquire) > 0 => return Ok(progress(gpu).finished),
        _ => wgpu::PollType::Poll,
    };
    gpu.device.poll(how).map_err(Failure::other)?;
    Ok(progress(gpu).finished)
}
