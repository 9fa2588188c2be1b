#pragma once

/// libshoal exports what its public headers declare, and hides the rest. This marks a private name
/// that a front end needs. It is no part of the interface, and may change in any release.
#define SHOAL_PRIVATE_API __attribute__((visibility("default")))
