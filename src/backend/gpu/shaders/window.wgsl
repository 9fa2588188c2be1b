// Depthwise convolution and pooling on dense, channels-last images. Each thread computes four
// channels of one output pixel; neighbouring pixels share their input through the cache.

#include sweep
#include store
#if weighted
  #include expression
#end

// Lanes past the last channel repeat it.
fn a_quad(pixel: u32, channel: u32) -> vec4f {
  let at = p.a_offset + pixel * p.channels;
  if p.a_in_quads != 0u {
    return vec4f(a[(at + channel) >> 2u]);
  }
  let lanes = vec4(at) + min(vec4(channel) + vec4(0u, 1u, 2u, 3u), vec4(p.channels - 1u));
  return vec4(load_a(lanes.x), load_a(lanes.y), load_a(lanes.z), load_a(lanes.w));
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let quad = (p.first_group + group.x) * 256u + thread;
  if quad >= p.quads {
    return;
  }
  let pixel_quads = groups_for(p.channels, 4u);
  let channel = quad % pixel_quads * 4u;
  let pixel = pixel_at(quad / pixel_quads, p.y, p.x);

  var result = vec4f();
#if !weighted
  var taps = 0.0;
  #if !average
  // The bits of minus infinity, which as a float a driver may replace by any value.
  var largest = vec4(bitcast<i32>(0xff800000u));
  #end
#end
  for (var tap_y = 0u; tap_y < p.y.taps; tap_y++) {
    let y = p.y.input_first + pixel.y * p.y.input_step + tap_y * p.y.input_tap_step;
    if y >= p.height {
      continue;
    }
    let line = (pixel.image * p.height + y) * p.width;
    for (var tap_x = 0u; tap_x < p.x.taps; tap_x += ${unrolled}u) {
#for i unrolled
      let tap${i} = min(tap_x + ${i}u, p.x.taps - 1u);
      let x${i} = p.x.input_first + pixel.x * p.x.input_step + tap${i} * p.x.input_tap_step;
      let values${i} = a_quad(line + min(x${i}, p.width - 1u), channel);
  #if weighted
      let weights${i} = b[p.b_offset + (p.y.kernel_first + tap_y * p.y.kernel_step) * p.b_y_stride
          + (p.x.kernel_first + tap${i} * p.x.kernel_step) * p.b_x_stride + channel / 4u];
  #end
#end
#for i unrolled
      if x${i} < p.width && tap_x + ${i}u < p.x.taps {
  #if weighted
        result = fma(values${i}, weights${i}, result);
  #else
    #if average
        result += values${i};
        taps += 1.0;
    #else
      #for lane 4
        largest[${lane}] = maximum_bits(largest[${lane}], bitcast<i32>(values${i}[${lane}]));
      #end
    #end
  #end
      }
#end
    }
  }

  let at = output_row(pixel, p.y, p.x) * p.channels + channel;
#if weighted
  store_in_row(at, p.channels - channel, evaluate_quad(result, at, channel));
#else
  #if average
  result /= taps;
  #else
  result = bitcast<vec4f>(largest);
  #end
  store_in_row(at, p.channels - channel, array(result.x, result.y, result.z, result.w));
#end
}
