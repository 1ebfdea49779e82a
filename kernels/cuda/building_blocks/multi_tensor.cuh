// An elementwise update of many tensors in one launch. The table of tensors travels among the
// kernel's arguments, so nothing is uploaded first. An update is a struct with:
//
//   Number                        float or double
//   kArrays                       a tensor's arrays: the parameter, its gradient, then its state
//   Own                           the constants that differ from tensor to tensor
//   void apply(own, values)       updates one element of each array; an absent array's is 0
#pragma once

#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

#include <vector>

namespace gradus::kernels::cuda {

/// The gradient is the one array that is never written.
inline constexpr size_t kGradient = 1;
inline constexpr int64_t kChunk = int64_t{kBlockThreads} * kPackWidth;

template <class Update>
struct TensorTable {
  struct Entry {
    std::array<typename Update::Number*, Update::kArrays> arrays;
    int64_t count;
    int64_t first_chunk;
    bool aligned;
    typename Update::Own own;
  };

  int64_t chunks = 0;
  int size = 0;
  std::array<Entry, 3840 / sizeof(Entry)> entries;  // with the update itself, within 4 KiB
};

template <int Width, class Update>
__device__ void update_pack(const Update& update, const typename TensorTable<Update>::Entry& entry,
                            int64_t first) {
  using T = typename Update::Number;
  std::array<Pack<T, Width>, Update::kArrays> packs{};
  for (size_t k = 0; k < Update::kArrays; ++k)
    if (entry.arrays[k] != nullptr) packs[k] = Pack<T, Width>::from(entry.arrays[k] + first);
  for (int lane = 0; lane < Width; ++lane) {
    std::array<T, Update::kArrays> values;
    for (size_t k = 0; k < Update::kArrays; ++k) values[k] = packs[k][lane];
    update.apply(entry.own, values);
    for (size_t k = 0; k < Update::kArrays; ++k) packs[k][lane] = values[k];
  }
  for (size_t k = 0; k < Update::kArrays; ++k)
    if (entry.arrays[k] != nullptr && k != kGradient) packs[k].to(entry.arrays[k] + first);
}

template <class Update>
__global__ void update_tensors(const __grid_constant__ TensorTable<Update> table, const Update update) {
  int tensor = 0;
  for (const int64_t chunk : block_range(table.chunks)) {
    while (tensor + 1 < table.size && table.entries[tensor + 1].first_chunk <= chunk) ++tensor;
    const auto& entry = table.entries[tensor];
    const int64_t first = (chunk - entry.first_chunk) * kChunk + threadIdx.x * kPackWidth;
    const int64_t end = std::min(first + kPackWidth, entry.count);
    if (entry.aligned && end - first == kPackWidth) {
      update_pack<kPackWidth>(update, entry, first);
    } else {
      GRADUS_KEEP_LOOP
      for (int64_t i = first; i < end; ++i) update_pack<1>(update, entry, i);
    }
  }
}

/// Collects tensors, and updates them whenever the table is full and at `finish`.
template <class Update>
class MultiTensor {
 public:
  using Arrays = std::array<const Array*, Update::kArrays>;
  static constexpr DType kDType = detail::dtype_of<typename Update::Number>();

  MultiTensor(const Gpu& gpu, const Update& update) : gpu_(gpu), update_(update) {}

  /// An array of another dtype or layout is updated through a copy.
  void add(const Arrays& arrays, const typename Update::Own& own) {
    if (table_.size == std::ssize(table_.entries)) finish();
    const Dims order = arrays[0]->memory_order();
    auto& entry = table_.entries[table_.size++];
    entry = {{}, arrays[0]->numel(), table_.chunks, true, own};
    table_.chunks += detail::ceil_div(entry.count, kChunk);
    for (size_t k = 0; k < Update::kArrays; ++k) {
      const DenseOutput& array = (k == kGradient ? read_ : written_).emplace_back(*arrays[k], order, kDType);
      array.load();
      entry.arrays[k] = device_data<typename Update::Number>(*array);
      entry.aligned = entry.aligned && reinterpret_cast<uintptr_t>(entry.arrays[k]) % 16 == 0;
    }
  }

  void finish() {
    launch(gpu_, update_tensors<Update>, {table_.chunks}, table_, update_);
    for (const DenseOutput& array : written_) array.commit();
    read_.clear();
    written_.clear();
    table_.chunks = table_.size = 0;
  }

 private:
  const Gpu& gpu_;
  Update update_;
  TensorTable<Update> table_{};
  std::vector<DenseOutput> read_;
  std::vector<DenseOutput> written_;
};

}  // namespace gradus::kernels::cuda
