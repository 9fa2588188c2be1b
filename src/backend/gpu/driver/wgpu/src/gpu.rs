//! An open GPU, and the objects that are made on it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::{BufferBindingType, BufferUsages as Usage};

use crate::adapters::{Adapter, FEATURES, Limits, ready};
use crate::batch::Clock;
use crate::compilers::Compilers;
use crate::failure::{Failure, Health, Outcome, Status};
use crate::submission::{Helper, Progress};

pub const MOST_PARAMETER_BYTES: u64 = 2048;
/// With room for the last dispatch's binding to reach past its own parameters.
const PARAMETER_BUFFER_BYTES: u64 = 65 * MOST_PARAMETER_BYTES;

pub struct Gpu {
    pub device: wgpu::Device,
    /// Dropping it waits for the GPU, and aborts if that fails.
    pub queue: ManuallyDrop<wgpu::Queue>,
    pub health: Arc<Health>,
    pub parameters: wgpu::Buffer,
    pub progress: Mutex<Progress>,
    pub helper: Helper,
    pub compilers: Compilers,
    pub clock: OnceLock<Clock>,
    /// By the number of arrays, and which are written.
    layouts: Mutex<HashMap<(u32, u32), (wgpu::BindGroupLayout, wgpu::PipelineLayout)>>,
}

#[repr(u8)]
#[derive(Clone, Copy, PartialEq)]
pub enum BufferKind {
    Array,
    Upload,
    Readback,
}

pub struct Buffer {
    pub handle: wgpu::Buffer,
    pub kind: BufferKind,
    /// How much of it is mapped, or is about to be.
    pub mapped_bytes: AtomicU64,
    /// Its memory, if that is always mapped.
    pub pinned: Option<NonNull<u8>>,
}

pub struct Pipeline {
    /// Set once it has been compiled, or has failed to be.
    pub handle: OnceLock<Option<wgpu::ComputePipeline>>,
    pub arrays: usize,
    pub layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
}

pub fn plain_buffer(device: &wgpu::Device, size: u64, usage: Usage) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: usage.contains(Usage::MAP_WRITE),
    })
}

impl Gpu {
    pub fn open(adapter: &Adapter, limits: &Limits, features: u8) -> Outcome<Self> {
        let wanted = (0..FEATURES.len()).filter(|bit| features >> bit & 1 != 0);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wanted.fold(wgpu::Features::empty(), |all, bit| all | FEATURES[bit]),
            required_limits: wgpu::Limits {
                max_buffer_size: limits.buffer_bytes,
                max_storage_buffer_binding_size: limits.buffer_bytes,
                max_compute_workgroup_storage_size: limits.workgroup_bytes,
                max_compute_invocations_per_workgroup: limits.workgroup_threads,
                max_compute_workgroup_size_x: limits.workgroup_threads,
                max_storage_buffers_per_shader_stage: limits.arrays,
                ..wgpu::Limits::default().or_worse_values_from(&adapter.handle.limits())
            },
            // SAFETY: a kernel uses cooperative matrices only in a shape that the adapter lists.
            experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
            ..Default::default()
        };
        let (device, queue) = ready(adapter.handle.request_device(&descriptor))?;
        let queue = ManuallyDrop::new(queue);
        let health = Health::watch(&device);
        let usage = Usage::UNIFORM | Usage::COPY_DST;
        let parameters =
            health.guard(|| Ok(plain_buffer(&device, PARAMETER_BUFFER_BYTES, usage)))?;
        Ok(Self {
            device,
            queue,
            health,
            parameters,
            progress: Mutex::default(),
            helper: Helper::default(),
            compilers: Compilers::default(),
            clock: OnceLock::new(),
            layouts: Mutex::default(),
        })
    }

    pub fn create_buffer(&self, kind: BufferKind, bytes: u64) -> Outcome<Buffer> {
        // The host writes a few bytes to the card sooner than the card would fetch them.
        #[cfg(not(target_vendor = "apple"))]
        if kind == BufferKind::Upload && bytes > 1 << 20 {
            if let Some((handle, memory)) = crate::pinned::pinned_buffer(&self.device, bytes) {
                return Ok(Buffer {
                    handle,
                    kind,
                    mapped_bytes: bytes.into(),
                    pinned: Some(memory),
                });
            }
        }
        let (usage, mapped_bytes) = match kind {
            BufferKind::Array => (Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST, 0),
            BufferKind::Upload => (Usage::MAP_WRITE | Usage::COPY_SRC, bytes),
            BufferKind::Readback => (Usage::MAP_READ | Usage::COPY_DST, 0),
        };
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let handle = plain_buffer(&self.device, bytes, usage);
        match ready(scope.pop()) {
            Some(error) => Err(Failure(Status::OutOfMemory, error.to_string())),
            None => Ok(Buffer { handle, kind, mapped_bytes: mapped_bytes.into(), pinned: None }),
        }
    }

    fn create_layout(
        &self,
        arrays: u32,
        written: u32,
    ) -> (wgpu::BindGroupLayout, wgpu::PipelineLayout) {
        let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    0 => BufferBindingType::Uniform,
                    _ => {
                        BufferBindingType::Storage { read_only: written >> (binding - 1) & 1 == 0 }
                    }
                },
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..=arrays).map(entry).collect();
        let group = wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries };
        let group = self.device.create_bind_group_layout(&group);
        let pipeline = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group)],
            ..Default::default()
        });
        (group, pipeline)
    }

    /// It has yet to be compiled.
    pub fn create_pipeline(&self, arrays: u32, written: u32) -> Pipeline {
        let (layout, pipeline_layout) = {
            let mut layouts = self.layouts.lock().expect("a panic ends the GPU's service");
            let known = layouts.entry((arrays, written));
            known.or_insert_with(|| self.create_layout(arrays, written)).clone()
        };
        Pipeline { handle: OnceLock::new(), arrays: arrays as usize, layout, pipeline_layout }
    }

    /// A failure stays with the GPU, whose next call reports it.
    pub fn compile(&self, pipeline: &Pipeline, wgsl: &str) {
        let compile = || Ok(self.compile_with(&pipeline.pipeline_layout, wgsl.into()));
        pipeline.handle.get_or_init(|| self.health.guard(compile).ok());
    }

    fn compile_with(&self, layout: &wgpu::PipelineLayout, wgsl: Cow<str>) -> wgpu::ComputePipeline {
        let source =
            wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(wgsl) };
        // WGSL defines a division by zero, and kernels rely on that.
        let checks = wgpu::ShaderRuntimeChecks {
            int_div_checks: true,
            ..wgpu::ShaderRuntimeChecks::unchecked()
        };
        // SAFETY: the caller promises that the shader keeps within its arrays, and ends.
        let module = unsafe { self.device.create_shader_module_trusted(source, checks) };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(layout),
            module: &module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

impl Buffer {
    /// Natively, a view lends the mapping itself, which outlives the view.
    pub fn mapped_memory(&self) -> Outcome<*mut u8> {
        if let Some(memory) = self.pinned {
            return Ok(memory.as_ptr());
        }
        let part = self.handle.slice(..self.mapped_bytes.load(Ordering::Relaxed));
        if self.kind == BufferKind::Readback {
            return Ok(part.get_mapped_range().map_err(Failure::other)?.as_ptr().cast_mut());
        }
        let mut view = part.get_mapped_range_mut().map_err(Failure::other)?;
        Ok(view.slice(..).as_raw_element_ptr().as_ptr())
    }
}
