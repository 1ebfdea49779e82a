#pragma once

#include <gradus/gradus.h>

/// What the plugin does for its host.
struct Plugin {
  gradus::Tensor (*doubled)(const gradus::Tensor& x);  ///< an op of the plugin's own
  gradus::Tensor (*squared_without_grad)(const gradus::Tensor& x);
  gradus::Tensor (*draw)();
  std::optional<gradus::DType> (*autocast_dtype)();
  int (*threads)();
  void (*mark_scope)();
};
