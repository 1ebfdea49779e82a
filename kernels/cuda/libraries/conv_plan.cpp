#include <gradus/core/array.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/cuda/libraries/conv_plan.h>

#include <algorithm>

namespace gradus::kernels::cuda {
namespace {

constexpr int64_t kAlignment = 16;
constexpr int64_t kAffordableWorkspace = int64_t{1} << 30;
constexpr std::array<int64_t, 3> kIds{'x', 'w', 'y'};

/// What cuDNN calls a pass and its attributes.
struct PassNames {
  const char* text;
  cudnnBackendDescriptorType_t operation;
  Descriptor::Name x, w, y, convolution, alpha, beta;
};

constexpr std::array<PassNames, 3> kPasses{{
    {"forward pass", CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    {"input gradient", CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    {"weight gradient", CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
}};

const PassNames& names_of(ConvPass pass) { return kPasses[static_cast<size_t>(pass)]; }

Shape shape_of(const std::array<int64_t, 4>& sizes) { return {sizes[0], sizes[1], sizes[2], sizes[3]}; }

cudnnDataType_t data_type_of(DType dtype) {
  if (dtype == DType::Float16) return CUDNN_DATA_HALF;
  if (dtype == DType::BFloat16) return CUDNN_DATA_BFLOAT16;
  return dtype == DType::Float32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
}

Descriptor describe_tensor(const ConvProblem& problem, const std::array<int64_t, 4>& sizes, int64_t id) {
  const Dims order = problem.channels_last ? detail::channels_last(4) : detail::all_dims(4);
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, data_type_of(problem.dtype))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, sizes)
      .set(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, 4,
           detail::dense_strides(shape_of(sizes), order).begin())
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, kAlignment)
      .finalize();
}

Descriptor describe_convolution(const ConvProblem& problem) {
  const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
  return Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
      .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, data_type_of(detail::compute_type(problem.dtype)))
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, int64_t{2})
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, problem.stride)
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, problem.dilation)
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, problem.padding)
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, problem.padding)
      .finalize();
}

// alpha and beta have the compute type.
void set_factor(Descriptor& operation, Descriptor::Name name, DType dtype, double value) {
  const auto narrow = static_cast<float>(value);
  dtype == DType::Float64 ? operation.set(name, CUDNN_TYPE_DOUBLE, 1, &value)
                          : operation.set(name, CUDNN_TYPE_FLOAT, 1, &narrow);
}

Descriptor describe_graph(cudnnHandle_t handle, const ConvProblem& problem) {
  const PassNames& names = names_of(problem.pass);
  Descriptor operation(names.operation);
  operation.set(names.x, describe_tensor(problem, problem.x, kIds[0]))
      .set(names.w, describe_tensor(problem, problem.w, kIds[1]))
      .set(names.y, describe_tensor(problem, problem.y, kIds[2]))
      .set(names.convolution, describe_convolution(problem));
  set_factor(operation, names.alpha, problem.dtype, 1);
  set_factor(operation, names.beta, problem.dtype, problem.accumulates ? 1 : 0);
  return Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation.finalize())
      .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle)
      .finalize();
}

std::vector<Descriptor> suggested_configs(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode);
  if (!heuristics.try_finalize()) return {};
  const int64_t count =
      heuristics.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, nullptr);
  if (count == 0) return {};
  return heuristics.read_descriptors(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                                     count);
}

bool rules_out(cudnnBackendNumericalNote_t note, const ConvProblem& problem) {
  switch (note) {
    case CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC:
    case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
    case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
    case CUDNN_NUMERICAL_NOTE_FFT:  // these spread a NaN or an outlier's error beyond its windows
    case CUDNN_NUMERICAL_NOTE_WINOGRAD:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13:
      return true;
    case CUDNN_NUMERICAL_NOTE_TENSOR_CORE:  // which take float32 only as TF32
      return problem.dtype == DType::Float32 && !problem.tf32;
    default:
      return false;
  }
}

bool is_exact_enough(const Descriptor& config, const ConvProblem& problem) {
  const Descriptor engine =
      config.read_descriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
  std::array<cudnnBackendNumericalNote_t, 32> notes{};  // room for those of later versions
  const int64_t count =
      engine.read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, notes.size(), notes.data());
  return std::none_of(notes.begin(), notes.begin() + count,
                      [&](auto note) { return rules_out(note, problem); });
}

std::optional<ConvPlan> build_plan(cudnnHandle_t handle, const Descriptor& config) {
  ConvPlan plan{Descriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR), 0};
  plan.descriptor.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config)
      .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, handle);
  if (!plan.descriptor.try_finalize()) return std::nullopt;
  plan.descriptor.read(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &plan.workspace_bytes);
  return plan;
}

}  // namespace

cudnnStatus_t ConvPlan::execute(cudnnHandle_t handle, void* x, void* w, void* y, void* workspace) const {
  const std::array pointers{x, w, y};
  Descriptor pack(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  pack.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, kIds)
      .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers.size(), pointers.data())
      .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace)
      .finalize();
  return cudnn().cudnnBackendExecute(handle, descriptor.get(), pack.get());
}

ConvPlan choose_plan(cudnnHandle_t handle, const ConvProblem& problem,
                     detail::FunctionRef<bool(const ConvPlan&)> accept) {
  const Descriptor graph = describe_graph(handle, problem);
  std::vector<ConvPlan> costly;
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    for (const Descriptor& config : suggested_configs(graph, mode)) {
      const auto plan = is_exact_enough(config, problem) ? build_plan(handle, config) : std::nullopt;
      if (!plan) continue;
      if (plan->workspace_bytes > kAffordableWorkspace) {
        costly.push_back(*plan);
      } else if (accept(*plan)) {
        return *plan;
      }
    }
  }
  std::ranges::stable_sort(costly, {}, &ConvPlan::workspace_bytes);
  for (const ConvPlan& plan : costly)
    if (accept(plan)) return plan;
  detail::fail("conv2d: cuDNN has no repeatable {} algorithm for the {} of the input {} and the weight {}",
               problem.dtype, names_of(problem.pass).text, shape_of(problem.x), shape_of(problem.w));
}

}  // namespace gradus::kernels::cuda
