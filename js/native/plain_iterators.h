#pragma once

// Comes before every source. Shoal takes the iterators of std::array and std::string_view for
// pointers, as they are in libstdc++, and Emscripten's libc++ would wrap them.

#include <__config>

#undef _LIBCPP_ABI_USE_WRAP_ITER_IN_STD_ARRAY
#undef _LIBCPP_ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW
