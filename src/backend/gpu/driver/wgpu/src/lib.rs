//! Shoal's GPU driver over the wgpu crate. `../driver.h` describes each function, and says what its
//! pointers must point to.
#![allow(clippy::missing_safety_doc)]

mod adapters;
mod batch;
mod bindings;
mod compilers;
mod failure;
mod gpu;
#[cfg(not(target_vendor = "apple"))]
mod pinned;
mod submission;

use std::ffi::{CStr, c_char};
use std::slice;

use adapters::{AdapterInfo, Limits};
use batch::{Batch, Lent};
use bindings::Bindings;
use failure::{Status, report};
use gpu::{Buffer, BufferKind, Gpu, Pipeline};
use submission::Ticket;

/// Hands a new object to the caller.
fn give<T>(made: T, place: &mut *mut T) {
    *place = Box::into_raw(Box::new(made));
}

/// C++ may pass null for an empty list.
unsafe fn list<'a, T>(first: *const T, count: usize) -> &'a [T] {
    match count {
        0 => &[],
        _ => unsafe { slice::from_raw_parts(first, count) },
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_message() -> *const c_char {
    failure::last_message()
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_adapter(index: usize, info: &mut AdapterInfo) -> bool {
    let found = adapters::all().get(index);
    found.map(|adapter| *info = adapter.info()).is_some()
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_open(
    index: usize,
    limits: &Limits,
    features: u8,
    gpu: &mut *mut Gpu,
    opened: &mut Ticket,
) -> Status {
    *opened = 0;
    let open = || Gpu::open(&adapters::all()[index], limits, features);
    report(failure::catch(open).map(|made| give(made, gpu)))
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_nanoseconds_per_tick(gpu: &Gpu) -> f64 {
    gpu.queue.get_timestamp_period().into()
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_create_buffer(
    gpu: &Gpu,
    kind: BufferKind,
    bytes: u64,
    buffer: &mut *mut Buffer,
) -> Status {
    let made = gpu.health.guard(|| gpu.create_buffer(kind, bytes));
    report(made.map(|made| give(made, buffer)))
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_mapped(gpu: &Gpu, buffer: &Buffer, memory: &mut *mut u8) -> Status {
    let found = gpu.health.guard(|| buffer.mapped_memory());
    report(found.map(|found| *memory = found))
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_release_buffer(gpu: &Gpu, buffer: Box<Buffer>) {
    gpu.health.release(buffer);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shoal_driver_create_pipeline(
    gpu: &'static Gpu,
    wgsl: *const c_char,
    arrays: u32,
    written: u32,
    background_threads: u32,
    pipeline: &mut *const Pipeline,
    compiled: &mut Ticket,
) -> Status {
    *compiled = 0;
    let source = unsafe { CStr::from_ptr(wgsl) }.to_string_lossy();
    report(gpu.health.guard(|| {
        let made: &Pipeline = Box::leak(Box::new(gpu.create_pipeline(arrays, written)));
        *pipeline = made;
        if background_threads == 0 {
            gpu.compile(made, &source);
            return Ok(());
        }
        let source = source.into_owned();
        let finish;
        (*compiled, finish) = submission::begin_on_host(gpu);
        gpu.compilers.start(background_threads, move || {
            gpu.compile(made, &source);
            finish();
        });
        Ok(())
    }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shoal_driver_create_bindings(
    gpu: &Gpu,
    pipeline: &Pipeline,
    arrays: *const &Buffer,
    bindings: &mut *mut Bindings,
) -> Status {
    let arrays = unsafe { list(arrays, pipeline.arrays) };
    let made = gpu.health.guard(|| Ok(Bindings::new(arrays)));
    report(made.map(|made| give(made, bindings)))
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_release_bindings(gpu: &Gpu, bindings: Box<Bindings>) {
    gpu.health.release(bindings);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shoal_driver_submit(
    gpu: &'static Gpu,
    commands: *const Lent,
    count: usize,
    parameters: *const u8,
    parameter_bytes: usize,
    in_background: bool,
    ticket: &mut Ticket,
) -> Status {
    let (commands, parameters) =
        unsafe { (list(commands, count), list(parameters, parameter_bytes)) };
    let submitted = gpu
        .health
        .guard(|| submission::submit(gpu, Batch::new(commands, parameters), in_background));
    report(submitted.map(|submitted| *ticket = submitted))
}

#[unsafe(no_mangle)]
pub extern "C" fn shoal_driver_wait(gpu: &Gpu, ticket: Ticket, finished: &mut Ticket) -> Status {
    let reached = gpu.health.guard(|| submission::wait(gpu, ticket));
    if reached.is_err() {
        // The process may exit next, and a driver crashes if it is compiling then.
        gpu.compilers.wait_until_idle();
    }
    report(reached.map(|reached| *finished = reached))
}
