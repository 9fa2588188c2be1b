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

fn pixel_at(position: u32, y: Sweep, x: Sweep) -> Pixel {
  let line = position / x.count;
  let image = line / y.count;
  return Pixel(image, line - image * y.count, position - line * x.count);
}

fn output_row(pixel: Pixel, y: Sweep, x: Sweep) -> u32 {
  let line = pixel.image * p.output_height + y.output_first + pixel.y * y.output_step;
  return line * p.output_width + x.output_first + pixel.x * x.output_step;
}
