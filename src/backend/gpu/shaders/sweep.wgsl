// A window's path along one axis; see Sweep in runtime/launch.h.

struct Sweep {
  count: u32,
  taps: u32,
  input_first: u32,
  input_step: u32,
  input_tap_step: u32,
  kernel_first: u32,
  kernel_step: u32,
  output_first: u32,
  @size(16) output_step: u32,
}

struct Pixel {
  image: u32,
  y: u32,
  x: u32,
}

fn pixel_at(position: u32) -> Pixel {
  let line = position / p.x.count;
  let image = line / p.y.count;
  return Pixel(image, line - image * p.y.count, position - line * p.x.count);
}

fn output_row(pixel: Pixel) -> u32 {
  let line = pixel.image * p.output_height + p.y.output_first + pixel.y * p.y.output_step;
  return line * p.output_width + p.x.output_first + pixel.x * p.x.output_step;
}
