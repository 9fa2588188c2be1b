#pragma once

// Functions of functions: gradients, batches, and plans that are made once.

#include <shoal/array.h>

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace shoal {

using Arrays = std::vector<Array>;
/// Arrays by name.
using Weights = std::map<std::string, Array>;
using ArrayFunction = std::function<Arrays(const Arrays&)>;

/// `function`, traced and planned once for each device and set of input shapes, and replayed from
/// then on. It must depend on its inputs alone, though it may draw random arrays. One that reads
/// values computed from its inputs is traced on every call. Threads may share the result.
ArrayFunction compile(ArrayFunction function);

/// `function` of each position along the first axis of all its inputs, with the results stacked.
/// It is called once, with arrays that stand for one example and cannot be read. What it captures
/// is shared by all examples, and each draws random values of its own.
ArrayFunction vmap(ArrayFunction function);

/// The same values, marked as fixed, as a model's weights are: kernels pack them only once, and
/// functions of constants alone are computed on the CPU. `x` is computed now if it is pending.
Array constant(const Array& x);

/// The same values, through which no gradient flows.
Array stop_gradient(const Array& x);

/// The result of `part`. For a gradient, what it computed on the way is computed again rather than
/// kept, which saves that memory.
Array checkpoint(const std::function<Array()>& part);

/// The value of `function`, which must be one real number, and its gradient with respect to
/// `argument`, in the same form. A complex gradient holds the derivatives by the real and the
/// imaginary part.
std::pair<Array, Array> value_and_grad(const std::function<Array(const Array&)>& function,
                                       const Array& argument);
std::pair<Array, Arrays> value_and_grad(const std::function<Array(const Arrays&)>& function,
                                        const Arrays& argument);
std::pair<Array, Weights> value_and_grad(const std::function<Array(const Weights&)>& function,
                                         const Weights& argument);

/// `auto [loss, gradients] = value_and_grad(loss_of)(weights);`
template <class Function>
auto value_and_grad(Function function) {
  return [function = std::move(function)]<class Argument>(const Argument& argument) {
    return value_and_grad(std::function<Array(const Argument&)>(std::cref(function)), argument);
  };
}

template <class Function>
auto grad(Function function) {
  return [both = value_and_grad(std::move(function))](const auto& argument) {
    return both(argument).second;
  };
}

}  // namespace shoal
#pragma GCC visibility pop
