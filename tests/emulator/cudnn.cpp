// Stands between Gradus and the real cuDNN, which needs no GPU to plan for one that a file describes.
// So cuDNN itself checks every descriptor and builds every plan, for an H100. Only the handle and
// the execution are stand-ins.
#include <gradus/kernels/cuda/libraries/cudnn.h>

#include <sanitizer/lsan_interface.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <utility>

#include "emulator/description.h"
#include "emulator/emulator.h"

struct cudnnContext {
  int device = 0;
  cudaStream_t stream = nullptr;
};

namespace gradus::emulator {
namespace {

using Name = Description::Name;
using Raw = cudnnBackendDescriptor_t;

/// Held for each call of the real library, which never frees some things of its own.
struct InsideCudnn {
  std::lock_guard<std::recursive_mutex> lock{machine_mutex()};
#ifdef __SANITIZE_ADDRESS__
  __lsan::ScopedDisabler leaks_are_not_ours;
#endif
};

const kernels::cuda::Cudnn& real() {
  const InsideCudnn inside;
  static const auto* const library = new kernels::cuda::Cudnn{.find = kernels::cuda::load_function};
  return *library;
}

auto& descriptions = *new std::map<Raw, std::shared_ptr<Description>>;

Raw h100() {
  static const Raw properties = [] {
    std::ifstream file(GRADUS_H100_JSON);
    const std::string json(std::istreambuf_iterator<char>(file), {});
    Raw made = nullptr;
    real().cudnnBackendCreateDescriptor(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &made);
    real().cudnnBackendSetAttribute(made, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION, CUDNN_TYPE_CHAR,
                                    std::ssize(json), json.data());
    if (real().cudnnBackendFinalize(made) != CUDNN_STATUS_SUCCESS)
      throw std::runtime_error("cuDNN does not accept " GRADUS_H100_JSON);
    return made;
  }();
  return properties;
}

size_t size_of(cudnnBackendAttributeType_t type) {
  return type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_DOUBLE || type == CUDNN_TYPE_VOID_PTR ? 8 : 4;
}

cudnnStatus_t create_descriptor(cudnnBackendDescriptorType_t type, Raw* raw) {
  const InsideCudnn inside;
  const cudnnStatus_t status = real().cudnnBackendCreateDescriptor(type, raw);
  if (status == CUDNN_STATUS_SUCCESS) descriptions[*raw] = std::make_shared<Description>(Description{type});
  return status;
}

cudnnStatus_t destroy_descriptor(Raw raw) {
  const InsideCudnn inside;
  descriptions.erase(raw);
  return real().cudnnBackendDestroyDescriptor(raw);
}

cudnnStatus_t set_attribute(Raw raw, Name name, cudnnBackendAttributeType_t type, int64_t count,
                            const void* values) {
  const InsideCudnn inside;
  Description& description = *descriptions.at(raw);
  if (type == CUDNN_TYPE_HANDLE) {
    description.values[name] = {};
    return CUDNN_STATUS_SUCCESS;
  }
  if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    description.parts[name] = descriptions.at(*static_cast<const Raw*>(values));
  } else {
    const auto* first = static_cast<const std::byte*>(values);
    description.values[name].assign(first, first + static_cast<size_t>(count) * size_of(type));
  }
  return real().cudnnBackendSetAttribute(raw, name, type, count, values);
}

cudnnStatus_t get_attribute(Raw raw, Name name, cudnnBackendAttributeType_t type, int64_t capacity,
                            int64_t* count, void* values) {
  const InsideCudnn inside;
  const cudnnStatus_t status = real().cudnnBackendGetAttribute(raw, name, type, capacity, count, values);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  Description& description = *descriptions.at(raw);
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS)
    for (int64_t i = 0; i < capacity; ++i)
      descriptions.at(static_cast<Raw*>(values)[i])->parts = description.parts;
  if (name == CUDNN_ATTR_ENGINECFG_ENGINE)
    description.parts[name] = descriptions.at(*static_cast<Raw*>(values));
  if (name == CUDNN_ATTR_ENGINE_NUMERICAL_NOTE || name == CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) {
    const auto* first = static_cast<const std::byte*>(values);
    description.values[name].assign(first, first + static_cast<size_t>(*count) * size_of(type));
  }
  return status;
}

cudnnStatus_t finalize(Raw raw) {
  const InsideCudnn inside;
  const Description& description = *descriptions.at(raw);
  const bool is_plan = description.type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR;
  if (is_plan || description.type == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR) {
    const Raw properties = h100();
    real().cudnnBackendSetAttribute(
        raw, is_plan ? CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP : CUDNN_ATTR_ENGINEHEUR_DEVICEPROP,
        CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &properties);
  }
  const cudnnStatus_t status = real().cudnnBackendFinalize(raw);
  counts().plans += is_plan && status == CUDNN_STATUS_SUCCESS;
  return status;
}

cudnnStatus_t call(const auto& body) { return guarded(CUDNN_STATUS_BAD_PARAM, body); }

cudnnStatus_t execute(cudnnHandle_t handle, Raw raw_plan, Raw raw_pack) {
  const InsideCudnn inside;
  if (const int failure = std::exchange(settings().engine_failure, 0))
    return static_cast<cudnnStatus_t>(failure);
  return call([&] {
    const Description& plan = *descriptions.at(raw_plan);
    const Description& pack = *descriptions.at(raw_pack);
    const Description& config = plan.part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
    const Description& graph = config.part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
    require(handle->device == current_device(), "the handle is another GPU's");
    require(plan.values.contains(CUDNN_ATTR_EXECUTION_PLAN_HANDLE) &&
                graph.values.contains(CUDNN_ATTR_OPERATIONGRAPH_HANDLE),
            "a plan for this machine's own GPU needs a handle");

    auto* const workspace = pack.value<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
    const auto bytes = plan.value<size_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
    require_device_memory(workspace, bytes);
    const auto notes = config.part(CUDNN_ATTR_ENGINECFG_ENGINE)
                           .list<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE);
    require(std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) == 0,
            "the engine is not repeatable");
    require(std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_WINOGRAD) == 0 &&
                std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_FFT) == 0,
            "the engine mixes the values of different windows");
    counts().tensor_core_convolutions += std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
    enqueue_convolution(handle->stream, graph.part(CUDNN_ATTR_OPERATIONGRAPH_OPS), pack);
  });
}

cudnnStatus_t create(cudnnHandle_t* handle) {
  return call([&] { *handle = new cudnnContext{current_device()}; });
}

cudnnStatus_t set_stream(cudnnHandle_t handle, cudaStream_t stream) {
  return call([&] { handle->stream = stream; });
}

void last_error_string(char* text, size_t capacity) {
  const InsideCudnn inside;
  real().cudnnGetLastErrorString(text, capacity);
  if (!last_misuse().empty()) text[std::exchange(last_misuse(), {}).copy(text, capacity - 1)] = '\0';
}

}  // namespace

void* cudnn_stand_in(const std::string& name) {
  GRADUS_STAND_IN(cudnnBackendCreateDescriptor, create_descriptor);
  GRADUS_STAND_IN(cudnnBackendDestroyDescriptor, destroy_descriptor);
  GRADUS_STAND_IN(cudnnBackendExecute, execute);
  GRADUS_STAND_IN(cudnnBackendFinalize, finalize);
  GRADUS_STAND_IN(cudnnBackendGetAttribute, get_attribute);
  GRADUS_STAND_IN(cudnnBackendSetAttribute, set_attribute);
  GRADUS_STAND_IN(cudnnCreate, create);
  GRADUS_STAND_IN(cudnnGetErrorString, real().cudnnGetErrorString);
  GRADUS_STAND_IN(cudnnGetLastErrorString, last_error_string);
  GRADUS_STAND_IN(cudnnSetStream, set_stream);
  throw Misuse("there is no stand-in for " + name);
}

}  // namespace gradus::emulator
