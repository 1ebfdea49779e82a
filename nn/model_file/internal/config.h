// One layer's configuration in a model file: a JSON object of its type and its constructor's arguments.
#pragma once

#include <gradus/nn/module/layer.h>
#include <gradus/ops/windows/conv.h>
#include <gradus/ops/windows/interpolate.h>
#include <gradus/ops/windows/pool.h>

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <set>

namespace gradus::detail {

using Json = nlohmann::json;
using LayerPointer = std::shared_ptr<nn::Layer>;

/// The same calls write a configuration and read it, so the two cannot drift apart.
class Config {
 public:
  /// The configuration of `layer`, which stands at `path` in its model.
  static Json of(const nn::Layer& layer, const std::string& path = "", int depth = 0);
  /// A new layer from a configuration. It takes the number of its weights out of `budget`.
  static LayerPointer build(Json& object, double& budget, const std::string& path = "", int depth = 0);

  /// Writes or reads a field. If a file lacks it, the value stays: so options can be added later.
  template <class T>
  void operator()(const char* name, T& value);

  /// The same for a field that must be there.
  template <class T>
  void required(const char* name, T& value) {
    if (is_reading()) check_present(name);
    (*this)(name, value);
  }

  /// The same for an enum, as the one of `names` at its position.
  template <class Enum>
  void choice(const char* name, Enum& value, const std::vector<std::string>& names) {
    value = static_cast<Enum>(choose(name, static_cast<size_t>(value), names));
  }

  /// A layer inside this one, or null.
  void layer(const char* name, LayerPointer& child);
  /// Layers inside this one, whose paths are their numbers after `prefix`.
  void layers(const char* name, const std::string& prefix, std::vector<LayerPointer>& children);

  /// Before a layer is constructed, refuses a size that the file's tensors cannot fill.
  void spend(double weights);

 private:
  Config(Json& object, double* budget, std::string path, int depth);

  bool is_reading() const { return budget_ != nullptr; }
  void check_present(const char* name) const;
  Json* field(const char* name);
  size_t choose(const char* name, size_t position, const std::vector<std::string>& names);
  void child(Json& object, const std::string& name, LayerPointer& layer);
  [[noreturn]] void refuse(const std::string& problem) const;

  Json& object_;
  double* budget_;  // null when writing
  std::string path_;
  int depth_;
  std::set<std::string> known_;
};

/// How one class of layer is saved.
struct LayerType {
  const char* name;
  const ModuleClass& module_class;
  std::function<void(Config&, const nn::Layer&)> write;
  std::function<LayerPointer(Config&)> read;
};

/// Every class that can be saved.
const std::vector<LayerType>& layer_types();

}  // namespace gradus::detail
