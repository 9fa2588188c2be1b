// Layer or RMS norm along dense rows, or its gradient. The variance is taken about the mean, in a
// pass of its own, so that a large mean costs no accuracy. A thread takes a run of one element or
// of a quad at a time.

#include rows

#if in_quads
alias Run = vec4f;
const RUN = 4u;

  #for i 3
fn ${input${i}}_run(at: u32) -> Run {
  return Run(${input${i}}[at >> 2u]);
}
  #end

fn put_run(at: u32, run: Run) {
  store_output(at, array(run.x, run.y, run.z, run.w));
}

fn total_of(run: Run) -> f32 {
  return run.x + run.y + run.z + run.w;
}
#else
alias Run = f32;
const RUN = 1u;

  #for i 3
fn ${input${i}}_run(at: u32) -> Run {
  return load_${input${i}}(at);
}
  #end

fn put_run(at: u32, run: Run) {
  put_output(at, run);
}

fn total_of(run: Run) -> f32 {
  return run;
}
#end

fn row_mean(thread: u32, sums: Run) -> f32 {
  return across_row(thread, total_of(sums), false) / f32(p.length);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let share = share_of(group.x, thread);
  let start = p.offset + share.row;
  let first = share.first * RUN;
  let step = p.lanes * RUN;
  var mean = 0.0;
#if centred
  var sums = Run();
  for (var column = first; column < share.end; column += step) {
    sums += source_run(start + column);
  }
  mean = row_mean(thread, sums);
#end

  var squares = Run();
  var pulls = Run();
  var leans = Run();
  for (var column = first; column < share.end; column += step) {
    let centred = source_run(start + column) - mean;
    squares += centred * centred;
#if gradient
    let slope = other_run(p.other_offset + share.row + column) * weight_run(p.weight_offset + column);
    pulls += slope;
    leans += slope * centred;
#end
  }
  let scale = inverseSqrt(row_mean(thread, squares) + p.epsilon);
#if gradient
  var pull = 0.0;
  #if centred
  pull = row_mean(thread, pulls);
  #end
  let lean = row_mean(thread, leans) * scale;
#end

  for (var column = first; column < share.end; column += step) {
    let normal = (source_run(start + column) - mean) * scale;
    let weight = weight_run(p.weight_offset + column);
#if gradient
    let given = other_run(p.other_offset + share.row + column);
    put_run(share.row + column, (given * weight - pull - normal * lean) * scale);
    put_run(p.rows * p.length + share.row + column, given * normal);
#else
    put_run(share.row + column, normal * weight + other_run(p.other_offset + column));
#end
  }
}
