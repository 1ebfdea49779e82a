// What a file's first bytes say that it is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gradus::detail {

/// As much of a file's start as tells its format.
std::string first_bytes(const std::string& path);

bool is_safetensors(std::string_view start);

enum class Signature : uint8_t { Unknown, Safetensors, Npy, Zip };

/// Throws for what is often taken for data, and no reader here takes: a Git LFS pointer, a web page
/// or a pickle.
Signature signature_of(const std::string& path);

}  // namespace gradus::detail
