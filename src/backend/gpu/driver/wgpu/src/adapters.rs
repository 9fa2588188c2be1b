//! The machine's GPUs, and what each offers.

use std::ffi::{CString, c_char};
use std::pin::pin;
use std::sync::OnceLock;
use std::task::{Context, Poll, Waker};

use wgpu::{CooperativeScalarType, DeviceType, Features};

use crate::failure::catch;

/// In the order of the bits of `Feature`. A packed dot product is part of the language.
pub const FEATURES: [Features; 6] = [
    Features::TIMESTAMP_QUERY,
    // WGSL reaches the bits of an f64 only through a u64.
    Features::SHADER_F64.union(Features::SHADER_INT64),
    Features::SHADER_F16,
    Features::SUBGROUP,
    Features::empty(),
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX,
];

#[repr(C)]
pub struct Limits {
    pub buffer_bytes: u64,
    pub workgroup_bytes: u32,
    pub workgroup_threads: u32,
    pub arrays: u32,
}

#[repr(u8)]
enum AdapterKind {
    Discrete,
    Integrated,
    Software,
}

#[repr(C)]
pub struct AdapterInfo {
    name: *const c_char,
    driver: *const c_char,
    limits: Limits,
    least_subgroup: u32,
    greatest_subgroup: u32,
    matrix_side: u32,
    features: u8,
    kind: AdapterKind,
}

pub struct Adapter {
    pub handle: wgpu::Adapter,
    name: CString,
    driver: CString,
}

/// Natively, wgpu's futures are ready as soon as they are made.
pub fn ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("wgpu did not answer at once"),
    }
}

/// They are looked up once.
pub fn all() -> &'static [Adapter] {
    static ALL: OnceLock<Vec<Adapter>> = OnceLock::new();
    ALL.get_or_init(|| catch(|| Ok(find())).unwrap_or_default())
}

fn find() -> Vec<Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::DISCARD_HAL_LABELS;
    // Dropping it would unload the drivers, whose exit handlers are still registered.
    static INSTANCE: OnceLock<wgpu::Instance> = OnceLock::new();
    let instance = INSTANCE.get_or_init(|| wgpu::Instance::new(descriptor));
    let handles = ready(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    handles.into_iter().map(Adapter::new).collect()
}

impl Adapter {
    fn new(handle: wgpu::Adapter) -> Self {
        let facts = handle.get_info();
        let api = match facts.backend {
            wgpu::Backend::Metal => "Metal",
            wgpu::Backend::Dx12 => "Direct3D 12",
            _ => "Vulkan",
        };
        let driver = format!("{api}, {} {}", facts.driver, facts.driver_info);
        Self {
            handle,
            name: CString::new(facts.name).unwrap_or_default(),
            driver: CString::new(driver).unwrap_or_default(),
        }
    }

    pub fn info(&self) -> AdapterInfo {
        let (facts, most) = (self.handle.get_info(), self.handle.limits());
        let offered = self.handle.features();
        let bits = (0..FEATURES.len()).filter(|&bit| offered.contains(FEATURES[bit]));
        let matrices = self.handle.cooperative_matrix_properties().into_iter();
        let squares = matrices.filter(|matrix| {
            (matrix.ab_type, matrix.cr_type)
                == (CooperativeScalarType::F16, CooperativeScalarType::F32)
                && (matrix.n_size, matrix.k_size) == (matrix.m_size, matrix.m_size)
        });
        AdapterInfo {
            name: self.name.as_ptr(),
            driver: self.driver.as_ptr(),
            limits: Limits {
                buffer_bytes: most.max_buffer_size.min(most.max_storage_buffer_binding_size),
                workgroup_bytes: most.max_compute_workgroup_storage_size,
                workgroup_threads: most
                    .max_compute_invocations_per_workgroup
                    .min(most.max_compute_workgroup_size_x),
                arrays: most.max_storage_buffers_per_shader_stage,
            },
            least_subgroup: facts.subgroup_min_size,
            greatest_subgroup: facts.subgroup_max_size,
            matrix_side: squares.map(|matrix| matrix.m_size).max().unwrap_or(0),
            features: bits.map(|bit| 1 << bit).sum(),
            kind: match facts.device_type {
                DeviceType::DiscreteGpu => AdapterKind::Discrete,
                DeviceType::Cpu => AdapterKind::Software,
                _ => AdapterKind::Integrated,
            },
        }
    }
}
