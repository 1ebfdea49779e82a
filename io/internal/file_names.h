// What a file's name promises.
#pragma once

#include <string>

namespace gradus::detail {

/// Whether the name ends as that of an image does, in a format that `load_image` reads.
bool has_decoded_image_name(const std::string& path);
/// The same for any format.
bool has_image_name(const std::string& path);

/// Throws if the name promises another format than safetensors. A safetensors file that has such a name
/// already may be written again, so that a run which was stored under it can go on.
void check_safetensors_name(const char* op, const std::string& path);

}  // namespace gradus::detail
