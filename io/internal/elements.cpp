#include <gradus/core/internal/check.h>
#include <gradus/io/internal/elements.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace gradus::detail {
namespace {

// The narrow numbers fill the start of the array, so they are widened from its end.
template <class Stored, class Value>
void widen(const Array& values) {
  for (int64_t i = values.numel(); i-- > 0;) {
    Stored stored{};
    std::memcpy(&stored, values.data() + i * int64_t{sizeof(Stored)}, sizeof(Stored));
    values.data<Value>()[i] = stored;
  }
}

void check_fits_int64(const Array& values) {
  for (const uint64_t value : std::span(values.data<uint64_t>(), static_cast<size_t>(values.numel())))
    GRADUS_CHECK(value <= INT64_MAX, "the uint64 value {} does not fit int64; store it as float64 or int64",
                 value);
}

// C++ allows a bool no other bits than 0 and 1.
void clean_bools(const Array& values) {
  for (uint8_t& byte : bytes_of(values)) byte = byte != 0 ? 1 : 0;
}

// The first of a dtype is the one that is written.
constexpr std::array kTypes{StoredType{"BOOL", "b1", 1, DType::Bool, clean_bools},
                            StoredType{"U8", "u1", 1, DType::UInt8},
                            StoredType{"I32", "i4", 4, DType::Int32},
                            StoredType{"I64", "i8", 8, DType::Int64},
                            StoredType{"F16", "f2", 2, DType::Float16},
                            StoredType{"BF16", "", 2, DType::BFloat16},
                            StoredType{"F32", "f4", 4, DType::Float32},
                            StoredType{"F64", "f8", 8, DType::Float64},
                            StoredType{"I8", "i1", 1, DType::Int32, widen<int8_t, int32_t>},
                            StoredType{"I16", "i2", 2, DType::Int32, widen<int16_t, int32_t>},
                            StoredType{"U16", "u2", 2, DType::Int32, widen<uint16_t, int32_t>},
                            StoredType{"U32", "u4", 4, DType::Int64, widen<uint32_t, int64_t>},
                            StoredType{"U64", "u8", 8, DType::Int64, check_fits_int64}};

template <class Field>
const StoredType* type_with(Field StoredType::*field, Field value) {
  const auto* const type = std::ranges::find(kTypes, value, field);
  return type == kTypes.end() ? nullptr : type;
}

}  // namespace

const StoredType* stored_type_named(std::string_view name) { return type_with(&StoredType::name, name); }

const StoredType* stored_type_coded(std::string_view code) {
  return code.empty() ? nullptr : type_with(&StoredType::code, code);
}

const StoredType& stored_type_of(DType dtype) { return *type_with(&StoredType::dtype, dtype); }

Tensor wrap_stored(Array values, const StoredType& type, std::endian order) {
  if (order == std::endian::big && type.size > 1)
    for (std::byte *next = values.data(), *end = next + values.numel() * type.size; next != end;
         next += type.size)
      std::reverse(next, next + type.size);
  if (type.convert != nullptr) type.convert(values);
  return wrap(std::move(values));
}

}  // namespace gradus::detail
