#pragma once

// Functions of one signature are bound from a table, in which a new one is one more ROW.

#include <initializer_list>
#include <utility>

namespace shoal::python {

template <class Function>
using Table = std::initializer_list<std::pair<const char*, Function>>;

}  // namespace shoal::python

#define ROW(function) {#function, function}
