#pragma once

// The substitution step between a .wgsl file and the compiler:
//
//   ${name}                 a variable's value; ${a${i}} looks up a name made of others
//   #if name, #if !name     true unless the value is 0, with #else and #end
//   #for i count            repeats up to #end, with ${i}, ${next_i}, and ${back_i}, which counts
//                           down; count is a variable or a number. Unlike a loop, this can name
//                           variables, which keeps them in registers.
//   #include file           another kernel file, once

#include <map>
#include <string>
#include <string_view>

namespace shoal::gpu {

using Variables = std::map<std::string, std::string, std::less<>>;

/// The text of each kernel file, by name.
using KernelFiles = std::map<std::string_view, std::string_view>;

/// Expands `text`, in which #include names files of `own_files` or of the kernels folder.
std::string expand(std::string_view text, Variables variables,
                   const KernelFiles* own_files = nullptr);

}  // namespace shoal::gpu
