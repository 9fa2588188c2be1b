//! The arrays of a dispatch. Their bind group costs as much as encoding it does, so it is made by
//! whichever thread encodes it first.

use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use crate::gpu::{Buffer, Gpu, MOST_PARAMETER_BYTES, Pipeline};

#[derive(Clone)]
pub struct Bindings(Arc<Shared>);

struct Shared {
    arrays: Vec<wgpu::Buffer>,
    group: OnceLock<wgpu::BindGroup>,
}

impl Bindings {
    pub fn new(arrays: &[&Buffer]) -> Self {
        let arrays = arrays.iter().map(|array| array.handle.clone()).collect();
        Self(Arc::new(Shared { arrays, group: OnceLock::new() }))
    }

    pub fn group(&self, gpu: &Gpu, pipeline: &Pipeline) -> &wgpu::BindGroup {
        self.0.group.get_or_init(|| {
            let parameters = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &gpu.parameters,
                offset: 0,
                size: NonZero::new(MOST_PARAMETER_BYTES),
            });
            let arrays = self.0.arrays.iter().map(wgpu::Buffer::as_entire_binding);
            let entries: Vec<_> = (0..)
                .zip([parameters].into_iter().chain(arrays))
                .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.layout,
                entries: &entries,
            })
        })
    }
}
