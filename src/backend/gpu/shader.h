#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend/gpu/template.h"
#include "runtime/launch.h"

namespace shoal::gpu {

/// What reaches a kernel without a new pipeline, as fields of `p`. Each field is declared to WGSL
/// from the same call that gives its value, so the two cannot drift apart.
class Parameters {
 public:
  Parameters();

  /// A u32. Negative values wrap, which index arithmetic undoes.
  Parameters& add(std::string_view name, std::int64_t value);
  Parameters& add_float(std::string_view name, double value);
  /// A field of any type that is aligned to 16 bytes.
  Parameters& add_block(std::string_view name, std::string_view type,
                        const std::vector<std::uint32_t>& words);
  /// A Sweep, as shaders/sweep.wgsl declares it.
  Parameters& add_sweep(std::string_view name, const Sweep& sweep);

  [[nodiscard]] const std::string& fields() const { return fields_; }
  /// The first is `first_group`, which whoever dispatches fills in.
  [[nodiscard]] const std::vector<std::uint32_t>& words() const { return words_; }

 private:
  std::string fields_;
  std::vector<std::uint32_t> words_;
};

enum class Access : std::uint8_t {
  /// `load_NAME(i)` and `quad_NAME(i)`, for i a multiple of 4.
  read,
  /// `store_NAME(i, quad)`, for i a multiple of 4.
  write_quads,
  /// `put_NAME(i, value)`, for types of 4 bytes or more and for `Halves`.
  write_elements,
  /// `NAME`, an atomic word.
  flag,
  /// `NAME`, a plain array of `Binding::element`.
  read_plain,
  write_plain,
};

/// Whether an f16 array is bound as WGSL's own type, which the GPU must have, rather than as bits.
enum class Halves : std::uint8_t {
  as_bits,
  native,
  /// What is written must fit, or the kernel reports an overflow.
  checked,
};

struct Binding {
  std::string name;
  DType dtype;
  Access access = Access::read;
  std::string element = {};
  Halves halves = Halves::as_bits;

  [[nodiscard]] bool is_written() const {
    return access != Access::read && access != Access::read_plain;
  }
};

/// For f32 values that are stored as `stored`, which may be f16.
Binding activation(std::string name, DType stored, Access access = Access::read);

/// Everything that makes one pipeline differ from another.
struct Shader {
  std::string kernel;
  /// What `set` was given, as one text. A model that is traced on each run describes hundreds of
  /// shaders that it already has, and a map of these took a fifth of its time.
  std::string settings = {};
  std::vector<Binding> bindings = {};
  /// The kernel file of each set of functions that its variables call.
  std::vector<std::string> libraries = {};
  /// The kernel files of another layer.
  const KernelFiles* own_files = nullptr;

  /// Gives a variable of the template its value.
  Shader& set(std::string_view name, std::string_view value);
  Shader& set(std::string_view name, std::int64_t value);
  [[nodiscard]] Variables variables() const;

  /// If so, the flag `overflow` is bound after the others.
  [[nodiscard]] bool checks_overflow() const;
  [[nodiscard]] std::string key(const Parameters& parameters) const;
  [[nodiscard]] std::string source(const Parameters& parameters) const;
};

/// The WGSL type that values of `dtype` are computed in, and its name within function names.
std::string_view computed_type(DType dtype);

/// The type that moves elements of the same size unchanged, so that one pipeline serves them all.
DType same_size_type(DType dtype);

}  // namespace shoal::gpu
