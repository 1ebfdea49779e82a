// Tells the images in a folder from its clutter.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gradus::detail {

/// Sorted, and without the copies and thumbnails that desktops, notebooks and other tools leave behind.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// Follows links.
bool is_folder(const std::filesystem::path& path);

/// Every file at or under `path` that is an image by its name or by its content, in any format. A link
/// back to `root`, or to a folder on the way, is not followed.
std::vector<std::string> find_images(const std::filesystem::path& path, const std::filesystem::path& root);

/// Throws if an image that was found is in a format that has no decoder. So that a million photos are
/// listed quickly, a file with a usual ending is not opened, and any fault of its shows when it is read.
void refuse_other_format(const std::string& image);

}  // namespace gradus::detail
