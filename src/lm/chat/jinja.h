#pragma once

// The C interface of the Rust crate in jinja/, which wraps minijinja. All text is UTF-8.

#include <cstddef>

extern "C" {

struct ShoalJinjaText {
  const char* data;
  std::size_t size;
};

struct ShoalJinjaPair {
  ShoalJinjaText name;
  ShoalJinjaText value;
};

struct ShoalJinjaPairs {
  const ShoalJinjaPair* data;
  std::size_t size;
};

struct ShoalJinjaRequest {
  ShoalJinjaText source;
  ShoalJinjaPairs messages;  ///< each a role and its content
  ShoalJinjaPairs variables;
  bool add_generation_prompt;
  /// `strftime` of the local time.
  std::size_t (*format_time)(const char* format, char* text, std::size_t capacity);
};

/// `output` gets the text, or on failure the reason. Either must be freed.
bool shoal_jinja_render(const ShoalJinjaRequest* request, ShoalJinjaText* output);
void shoal_jinja_free(const ShoalJinjaText* text);
}
