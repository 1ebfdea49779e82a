#pragma once

#include <gradus/data/dataset.h>

namespace gradus::data {

/// Reads MNIST or Fashion-MNIST from a folder of its IDX files, gzipped or not. The inputs are float32
/// [N, 1, 28, 28] in [0, 1], and the targets are int64 [N].
TensorDataset mnist(const std::string& folder, Split split = Split::Train);

}  // namespace gradus::data
