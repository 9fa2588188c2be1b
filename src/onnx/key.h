#pragma once

// Keys of caches, as strings of bytes.

#include <memory>
#include <string>

namespace shoal::onnx {

template <class... T>
void append_bytes(std::string& text, const T&... values) {
  (text.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

template <class List>
void append_list(std::string& text, const List& list) {
  append_bytes(text, list.size());
  text.append(reinterpret_cast<const char*>(std::to_address(list.begin())),
              list.size() * sizeof *list.begin());
}

}  // namespace shoal::onnx
