#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "speech/documents/runs.h"

namespace shoal::speech {

/// For each `id` in a page, the index of the first run from there on.
using Anchors = std::map<std::string, std::size_t>;

/// Adds the text of UTF-8 `html`, which starts at `offset` in the source. Scripts, menus, pictures
/// and hidden elements are left out, and so is all but the `<main>` element, if there is one.
Anchors add_html(std::string_view html, std::size_t offset, Runs& runs);

/// "’" for "&rsquo;". One that HTML lacks stays as it is.
std::string decode_entity(std::string_view entity);

/// What a tag does to the text around it. Nothing if HTML has no such element.
std::optional<Boundary> boundary_of_tag(std::string_view name);

/// "²" for "2", so that 10<sup>2</sup> is not read as 102.
std::string raised(std::string_view text);

}  // namespace shoal::speech
