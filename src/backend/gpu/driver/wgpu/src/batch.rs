//! A list of commands, from C++'s copy to wgpu's queue.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use wgpu::BufferUsages as Usage;

use crate::bindings::Bindings;
use crate::failure::Failure;
use crate::gpu::{Buffer, BufferKind, Gpu, Pipeline, plain_buffer};
use crate::submission::Submission;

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

/// C++ lends its objects for the call, and a batch shares their handles for longer.
#[repr(C)]
pub struct Command<Bindings, Buffer> {
    kind: Kind,
    groups: u32,
    pipeline: Option<&'static Pipeline>,
    bindings: Option<Bindings>,
    source: Option<Buffer>,
    target: Option<Buffer>,
    source_offset: u64,
    target_offset: u64,
    bytes: u64,
}

pub type Lent<'a> = Command<&'a Bindings, &'a Buffer>;
type Owned = Command<Bindings, wgpu::Buffer>;

/// An upload or readback buffer, of which so many bytes are mapped after the batch.
struct Transfer {
    handle: wgpu::Buffer,
    mode: wgpu::MapMode,
    bytes: u64,
    was_mapped: bool,
}

pub struct Batch {
    commands: Vec<Owned>,
    parameters: Vec<u8>,
    transfers: Vec<Transfer>,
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

fn given<T>(field: &Option<T>) -> &T {
    field.as_ref().expect("the command lacks a field of its kind")
}

fn dispatch(gpu: &Gpu, mut pass: wgpu::ComputePass, commands: &[Owned]) {
    for command in commands {
        let pipeline = given(&command.pipeline);
        let group = given(&command.bindings).group(gpu, pipeline);
        pass.set_pipeline(pipeline.handle.wait().as_ref().expect("the pipeline did not compile"));
        pass.set_bind_group(0, group, &[command.source_offset as u32]);
        pass.dispatch_workgroups(command.groups, 1, 1);
    }
}

fn encode(gpu: &Gpu, commands: &[Owned]) -> wgpu::CommandBuffer {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut readings = 0;
    for run in commands.chunk_by(|a, b| (a.kind, b.kind) == (Kind::Dispatch, Kind::Dispatch)) {
        let command = &run[0];
        let copy_from = |encoder: &mut wgpu::CommandEncoder, source| {
            let (from, to) = (command.source_offset, command.target_offset);
            encoder.copy_buffer_to_buffer(source, from, given(&command.target), to, command.bytes);
        };
        match command.kind {
            Kind::Dispatch => dispatch(gpu, encoder.begin_compute_pass(&Default::default()), run),
            Kind::TimedDispatch => {
                let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                    query_set: &clock(gpu).readings,
                    beginning_of_pass_write_index: Some(readings),
                    end_of_pass_write_index: Some(readings + 1),
                });
                readings += 2;
                let pass = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                dispatch(gpu, encoder.begin_compute_pass(&pass), run);
            }
            Kind::Copy => copy_from(&mut encoder, given(&command.source)),
            Kind::CopyTimes => {
                let clock = clock(gpu);
                encoder.resolve_query_set(&clock.readings, 0..readings, &clock.ticks, 0);
                copy_from(&mut encoder, &clock.ticks);
            }
        }
    }
    encoder.finish()
}

fn transfers(commands: &[Lent]) -> Vec<Transfer> {
    let mut found: Vec<(&Buffer, wgpu::MapMode, u64)> = Vec::new();
    for command in commands {
        for buffer in [command.source, command.target].into_iter().flatten() {
            let (mode, bytes) = match buffer.kind {
                BufferKind::Array => continue,
                BufferKind::Upload if buffer.pinned.is_some() => continue,
                BufferKind::Upload => (wgpu::MapMode::Write, buffer.handle.size()),
                BufferKind::Readback => {
                    (wgpu::MapMode::Read, command.target_offset + command.bytes)
                }
            };
            match found.iter_mut().find(|known| std::ptr::eq(known.0, buffer)) {
                Some(known) => known.2 = known.2.max(bytes),
                None => found.push((buffer, mode, bytes)),
            }
        }
    }
    let claim = |(buffer, mode, bytes): (&Buffer, _, _)| {
        let was_mapped = buffer.mapped_bytes.swap(bytes, Ordering::Relaxed) > 0;
        Transfer { handle: buffer.handle.clone(), mode, bytes, was_mapped }
    };
    found.into_iter().map(claim).collect()
}

impl Batch {
    pub fn new(commands: &[Lent], parameters: &[u8]) -> Self {
        let share = |lent: &Lent| Owned {
            kind: lent.kind,
            groups: lent.groups,
            pipeline: lent.pipeline,
            bindings: lent.bindings.cloned(),
            source: lent.source.map(|buffer| buffer.handle.clone()),
            target: lent.target.map(|buffer| buffer.handle.clone()),
            source_offset: lent.source_offset,
            target_offset: lent.target_offset,
            bytes: lent.bytes,
        };
        Self {
            commands: commands.iter().map(share).collect(),
            parameters: parameters.to_vec(),
            transfers: transfers(commands),
        }
    }

    pub fn awaits_a_pipeline(&self) -> bool {
        let mut pipelines = self.commands.iter().filter_map(|command| command.pipeline);
        pipelines.any(|pipeline| pipeline.handle.get().is_none())
    }

    pub fn submit(&self, gpu: &Gpu, submission: &Arc<Submission>) {
        for transfer in self.transfers.iter().filter(|transfer| transfer.was_mapped) {
            transfer.handle.unmap();
        }
        let encoded = encode(gpu, &self.commands);
        if !self.parameters.is_empty() {
            gpu.queue.write_buffer(&gpu.parameters, 0, &self.parameters);
        }
        let index = gpu.queue.submit([encoded]);

        for Transfer { handle, mode, bytes, .. } in &self.transfers {
            let (health, finish) = (gpu.health.clone(), submission.expect());
            handle.map_async(*mode, ..*bytes, move |mapped| {
                mapped.unwrap_or_else(|error| health.record(Failure::other(error)));
                finish();
            });
        }
        gpu.queue.on_submitted_work_done(submission.expect());
        submission.index.get_or_init(|| index);
    }
}
