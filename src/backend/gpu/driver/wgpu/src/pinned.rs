//! Upload buffers in the host's own memory, on Vulkan.
//!
//! wgpu puts an upload buffer on the card if the host can reach it there, and the host's cores then
//! push the bytes across the bus. The card's copy engine pulls them much faster.

use std::ptr::NonNull;

use wgpu::hal::api::Vulkan;
use wgpu::hal::{BufferDescriptor, Device, MemoryFlags};
use wgpu::{BufferUsages, BufferUses};

/// A buffer to copy from, and its memory, which stays mapped. None if there is no such memory.
pub fn pinned_buffer(device: &wgpu::Device, size: u64) -> Option<(wgpu::Buffer, NonNull<u8>)> {
    // What the host may read is kept in its own memory.
    let usage = BufferUses::MAP_READ | BufferUses::COPY_SRC;
    let raw = BufferDescriptor { label: None, size, usage, memory_flags: MemoryFlags::empty() };
    let wrapped = wgpu::BufferDescriptor {
        label: None,
        size,
        usage: BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    };
    // SAFETY: the buffer is this device's, and `driver.h` lets the host fill it only while no command
    // is reading it.
    unsafe {
        let vulkan = device.as_hal::<Vulkan>()?;
        let (buffer, _) = vulkan.create_buffer(&raw).ok()?;
        match vulkan.map_buffer(&buffer, 0..size) {
            Ok(mapping) if mapping.is_coherent => {
                Some((device.create_buffer_from_hal::<Vulkan>(buffer, &wrapped), mapping.ptr))
            }
            _ => {
                vulkan.destroy_buffer(buffer);
                None
            }
        }
    }
}
