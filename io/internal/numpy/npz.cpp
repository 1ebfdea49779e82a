#include <gradus/io/internal/file.h>
#include <gradus/io/internal/numpy/npy.h>
#include <gradus/io/internal/numpy/npz.h>

#include <zip.h>

#include <deque>

namespace gradus::detail {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Entry = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;
using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

constexpr std::string_view kExtension = ".npy";

auto naming_array(const std::string& name, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("the array '{:.200}': {}", name, error.what());
  }
}

std::string message_of(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string message = zip_error_strerror(&error);
  zip_error_fini(&error);
  return message;
}

// Takes the entry's bytes off `unclaimed`, so that all arrays together are bound by the file's length.
void check_sizes(const zip_stat_t& entry, uint64_t& unclaimed) {
  GRADUS_CHECK(entry.comp_method == ZIP_CM_STORE || entry.comp_method == ZIP_CM_DEFLATE,
               "zip's compression method {} is not supported", entry.comp_method);
  GRADUS_CHECK(entry.comp_size <= unclaimed, "it is said to take {} bytes, more than the file has for it",
               entry.comp_size);
  unclaimed -= entry.comp_size;
  GRADUS_CHECK(entry.size <= entry.comp_size * (entry.comp_method == ZIP_CM_STORE ? 1 : kMostInflation),
               "its {} bytes cannot unpack to {}", entry.comp_size, entry.size);
}

Tensor read_entry(zip_t* archive, const zip_stat_t& stat) {
  const Entry entry(zip_fopen_index(archive, stat.index, 0), &zip_fclose);
  GRADUS_CHECK(entry, "cannot unpack it: {}", zip_strerror(archive));
  const auto read = [&](void* destination, size_t bytes) {
    const zip_int64_t count = zip_fread(entry.get(), destination, bytes);
    GRADUS_CHECK(count >= 0, "it is corrupt: {}", zip_file_strerror(entry.get()));
    return static_cast<size_t>(count);
  };
  Tensor values = read_npy(stat.size, [&](void* destination, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
      const size_t count = read(static_cast<char*>(destination) + done, bytes - done);
      GRADUS_CHECK(count > 0, "it is corrupt: it unpacks to fewer than its {} bytes", stat.size);
      done += count;
    }
  });
  char extra = 0;  // reaching the end makes libzip verify the checksum
  GRADUS_CHECK(read(&extra, 1) == 0, "it is corrupt: it unpacks to more than its {} bytes", stat.size);
  return values;
}

void add_entry(zip_t* archive, const std::string& name, const NpyBytes& bytes, bool compress) {
  const std::string file_name = name + std::string(kExtension);
  GRADUS_CHECK(file_name.size() <= UINT16_MAX && name.find('\0') == std::string::npos,
               "zip cannot hold this name");
  std::vector<zip_buffer_fragment_t> parts;
  for (const std::string_view part : {bytes.header(), bytes.elements()})
    if (!part.empty())
      parts.push_back({reinterpret_cast<zip_uint8_t*>(const_cast<char*>(part.data())), part.size()});
  zip_source_t* source = zip_source_buffer_fragment(archive, parts.data(), parts.size(), 0);
  const zip_int64_t index = zip_file_add(archive, file_name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  constexpr zip_uint32_t kLevel = 6;  // zlib's default. libzip's is 9, which is far slower.
  GRADUS_CHECK(index >= 0 && zip_set_file_compression(archive, static_cast<zip_uint64_t>(index),
                                                      compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, kLevel) == 0,
               "cannot pack it, as its name must be UTF-8: {}", zip_strerror(archive));
}

// In memory, because libzip does not sync a file of its own before it renames it.
Source pack(const TensorMap& tensors, bool compress) {
  Source memory(zip_source_buffer_create(nullptr, 0, 0, nullptr), &zip_source_free);
  Archive archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr), &zip_discard);
  GRADUS_CHECK(archive, "there is no memory for a zip archive");
  zip_source_keep(memory.get());

  std::deque<NpyBytes> contents;  // libzip reads them only when it closes the archive
  for (const auto& entry : tensors)
    naming_array(entry.first, [&] {
      add_entry(archive.get(), entry.first, contents.emplace_back(entry.second), compress);
    });
  GRADUS_CHECK(zip_close(archive.get()) == 0, "cannot pack it: {}", zip_strerror(archive.get()));
  static_cast<void>(archive.release());  // closing has freed it
  return memory;
}

void copy(const Source& source, OutputFile& file) {
  std::vector<char> piece(size_t{1} << 16);
  zip_int64_t count = zip_source_open(source.get());
  while (count >= 0 && (count = zip_source_read(source.get(), piece.data(), piece.size())) > 0)
    file.write(piece.data(), static_cast<size_t>(count));
  GRADUS_CHECK(count == 0, "cannot pack it: {}", zip_error_strerror(zip_source_error(source.get())));
}

}  // namespace

TensorMap read_npz(const std::string& path) {
  uint64_t unclaimed = regular_file_size(path);
  int code = 0;
  const Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), &zip_discard);
  GRADUS_CHECK(archive, "it is truncated or corrupt: {}",
               code == ZIP_ER_NOZIP ? "the zip archive's directory is missing" : message_of(code));

  TensorMap tensors;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t stat;
    GRADUS_CHECK(zip_stat_index(archive.get(), static_cast<zip_uint64_t>(index), 0, &stat) == 0,
                 "it is corrupt: {}", zip_strerror(archive.get()));
    std::string name = stat.name;
    GRADUS_CHECK(name.ends_with(kExtension), "it is a zip archive with '{:.200}', which is not a .npy file",
                 name);
    name.resize(name.size() - kExtension.size());
    GRADUS_CHECK(!tensors.contains(name), "it holds '{:.200}' twice", name);
    tensors[name] = naming_array(name, [&] {
      check_sizes(stat, unclaimed);
      return read_entry(archive.get(), stat);
    });
  }
  return tensors;
}

void write_npz(const TensorMap& tensors, bool compress, const std::string& path) {
  OutputFile file(path);
  if (tensors.empty()) {  // libzip writes no empty archive, which is only the end of a directory
    constexpr std::array<char, 22> kEmptyArchive{'P', 'K', 5, 6};
    file.write(kEmptyArchive.data(), kEmptyArchive.size());
  } else {
    copy(pack(tensors, compress), file);
  }
  file.commit();
}

}  // namespace gradus::detail
