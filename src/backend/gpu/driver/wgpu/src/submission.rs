//! Encodes and submits lists of commands, and waits for them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, MutexGuard};

use wgpu::BufferUsages as Usage;

use crate::failure::{Failure, Outcome};
use crate::gpu::{Buffer, BufferKind, Gpu, Pipeline, plain_buffer};

pub type Ticket = u64;

const MOST_TIMED_DISPATCHES: u32 = 64;
const TICK_BYTES: u64 = wgpu::QUERY_SIZE as u64;

#[repr(u8)]
#[derive(Clone, Copy, PartialEq)]
#[expect(dead_code, reason = "only C++ makes commands")]
enum Kind {
    Dispatch,
    TimedDispatch,
    Copy,
    CopyTimes,
}

#[repr(C)]
pub struct Command<'a> {
    kind: Kind,
    groups: u32,
    pipeline: Option<&'a Pipeline>,
    bindings: Option<&'a wgpu::BindGroup>,
    source: Option<&'a Buffer>,
    target: Option<&'a Buffer>,
    source_offset: u64,
    target_offset: u64,
    bytes: u64,
}

struct Submission {
    index: Option<wgpu::SubmissionIndex>,
    /// Its own work, and the buffers to be mapped after it. Any thread's poll may finish one.
    unfinished: Arc<AtomicUsize>,
}

#[derive(Default)]
pub struct Progress {
    finished: Ticket,
    /// Those with the tickets that follow.
    running: VecDeque<Submission>,
}

fn progress(gpu: &Gpu) -> MutexGuard<'_, Progress> {
    let mut progress = gpu.progress.lock().expect("a panic ends the GPU's service");
    let is_done = |first: &Submission| first.unfinished.load(Ordering::Acquire) == 0;
    while progress.running.front().is_some_and(is_done) {
        progress.running.pop_front();
        progress.finished += 1;
    }
    progress
}

pub struct Clock {
    readings: wgpu::QuerySet,
    ticks: wgpu::Buffer,
}

fn clock(gpu: &Gpu) -> &Clock {
    let count = 2 * MOST_TIMED_DISPATCHES;
    let readings = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
    let usage = Usage::QUERY_RESOLVE | Usage::COPY_SRC;
    gpu.clock.get_or_init(|| Clock {
        readings: gpu.device.create_query_set(&readings),
        ticks: plain_buffer(&gpu.device, u64::from(count) * TICK_BYTES, usage),
    })
}

fn given<T>(field: Option<&T>) -> &T {
    field.expect("the command lacks a field of its kind")
}

fn dispatch(mut pass: wgpu::ComputePass, commands: &[Command]) {
    for command in commands {
        pass.set_pipeline(&given(command.pipeline).handle);
        pass.set_bind_group(0, given(command.bindings), &[command.source_offset as u32]);
        pass.dispatch_workgroups(command.groups, 1, 1);
    }
}

fn encode(gpu: &Gpu, commands: &[Command]) -> wgpu::CommandBuffer {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut readings = 0;
    for run in commands.chunk_by(|a, b| (a.kind, b.kind) == (Kind::Dispatch, Kind::Dispatch)) {
        let command = &run[0];
        let copy_from = |encoder: &mut wgpu::CommandEncoder, source| {
            let (from, to) = (command.source_offset, command.target_offset);
            let target = &given(command.target).handle;
            encoder.copy_buffer_to_buffer(source, from, target, to, command.bytes);
        };
        match command.kind {
            Kind::Dispatch => dispatch(encoder.begin_compute_pass(&Default::default()), run),
            Kind::TimedDispatch => {
                let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                    query_set: &clock(gpu).readings,
                    beginning_of_pass_write_index: Some(readings),
                    end_of_pass_write_index: Some(readings + 1),
                });
                readings += 2;
                let pass = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                dispatch(encoder.begin_compute_pass(&pass), run);
            }
            Kind::Copy => copy_from(&mut encoder, &given(command.source).handle),
            Kind::CopyTimes => {
                let clock = clock(gpu);
                encoder.resolve_query_set(&clock.readings, 0..readings, &clock.ticks, 0);
                copy_from(&mut encoder, &clock.ticks);
            }
        }
    }
    encoder.finish()
}

/// The upload and readback buffers among `commands`, each with how much of it to map afterwards.
fn transfers<'a>(commands: &[Command<'a>]) -> Vec<(&'a Buffer, u64)> {
    let mut found: Vec<(&Buffer, u64)> = Vec::new();
    for command in commands {
        for buffer in [command.source, command.target].into_iter().flatten() {
            let bytes = match buffer.kind {
                BufferKind::Array => continue,
                BufferKind::Upload => buffer.handle.size(),
                BufferKind::Readback => command.target_offset + command.bytes,
            };
            match found.iter_mut().find(|known| std::ptr::eq(known.0, buffer)) {
                Some(known) => known.1 = known.1.max(bytes),
                None => found.push((buffer, bytes)),
            }
        }
    }
    found
}

pub fn submit(gpu: &Gpu, commands: &[Command], parameters: &[u8]) -> Ticket {
    let transfers = transfers(commands);
    for (buffer, bytes) in &transfers {
        if buffer.mapped_bytes.swap(*bytes, Ordering::Relaxed) > 0 {
            buffer.handle.unmap();
        }
    }
    let encoded = encode(gpu, commands);
    if !parameters.is_empty() {
        gpu.queue.write_buffer(&gpu.parameters, 0, parameters);
    }
    let index = gpu.queue.submit([encoded]);

    let unfinished = Arc::new(AtomicUsize::new(1 + transfers.len()));
    for (buffer, bytes) in transfers {
        let writes = buffer.kind == BufferKind::Upload;
        let mode = if writes { wgpu::MapMode::Write } else { wgpu::MapMode::Read };
        let (health, unfinished) = (gpu.health.clone(), unfinished.clone());
        buffer.handle.map_async(mode, ..bytes, move |mapped| {
            mapped.unwrap_or_else(|error| health.record(Failure::other(error)));
            unfinished.fetch_sub(1, Ordering::Release);
        });
    }
    let mut progress = progress(gpu);
    progress.running.push_back(Submission { index, unfinished: unfinished.clone() });
    gpu.queue.on_submitted_work_done(move || {
        unfinished.fetch_sub(1, Ordering::Release);
    });
    progress.finished + progress.running.len() as Ticket
}

/// It may return early, if another thread's poll is still mapping the ticket's buffers.
pub fn wait(gpu: &Gpu, ticket: Ticket) -> Outcome<Ticket> {
    let awaited = {
        let progress = progress(gpu);
        let place = ticket.checked_sub(progress.finished + 1);
        place.and_then(|place| progress.running.get(place as usize)?.index.clone())
    };
    let how = match awaited {
        Some(_) => wgpu::PollType::Wait { submission_index: awaited, timeout: None },
        None => wgpu::PollType::Poll,
    };
    gpu.device.poll(how).map_err(Failure::other)?;
    Ok(progress(gpu).finished)
}
