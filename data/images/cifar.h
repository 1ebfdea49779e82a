// The "binary version" of CIFAR (Krizhevsky, 2009). The inputs are float32 [N, 3, 32, 32] in [0, 1], and the
// targets are int64 [N].
#pragma once

#include <gradus/data/dataset.h>

namespace gradus::data {

/// Reads CIFAR-10 from the folder cifar-10-batches-bin, or from the one that holds it.
TensorDataset cifar10(const std::string& folder, Split split = Split::Train);

/// Reads CIFAR-100 with its fine labels from the folder cifar-100-binary, or from the one that holds it.
TensorDataset cifar100(const std::string& folder, Split split = Split::Train);

}  // namespace gradus::data
