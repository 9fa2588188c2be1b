#pragma once

#include <span>
#include <string>

namespace shoal::ocr {

/// The scripts that a recogniser's dictionary covers, as in "Latin, Greek and Chinese".
std::string scripts_in(std::span<const std::string> dictionary);

/// Whether its script is written with no spaces between words.
bool is_unspaced(char32_t code);

bool is_lower_case(char32_t code);
bool is_upper_case(char32_t code);
bool is_letter(char32_t code);

/// The character that a superscript or subscript stands for, or else `code` itself.
char32_t on_baseline(char32_t code);

/// Whether a word is a bullet, or the number of an item in a list.
bool is_list_marker(std::string_view word);

}  // namespace shoal::ocr
