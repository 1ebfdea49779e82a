// A model in one file: a safetensors file of its state_dict, whose metadata describes its layers.
#pragma once

#include <gradus/nn/layers/sequential.h>

namespace gradus::nn {

/// Saves a Sequential of built-in layers, so that `load_model` needs nothing else. A layer that cannot
/// be saved throws with its path: a Lambda, a user's own, or one with a hook that returns a tensor.
void save_model(const Sequential& model, const std::string& path);

/// Rebuilds such a model on the CPU, with its dtypes, its mode, and its tied and frozen weights.
Sequential load_model(const std::string& path);

}  // namespace gradus::nn
