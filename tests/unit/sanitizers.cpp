// What the sanitizers read as they start.

/// Without this, the address sanitizer ends the program where an array should be refused.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

/// Lavapipe loses a few bytes with each pipeline.
extern "C" const char* __lsan_default_suppressions() { return "leak:libvulkan_lvp.so"; }
