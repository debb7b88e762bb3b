#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace gridwright {

/// The bytes of a file, or of standard input for "-", unpacked from gz, bz2, xz or zst.
class UnpackedFile {
 public:
  /// Every fault is an InputError that begins with `name`.
  UnpackedFile(const std::string& path, const std::string& name);
  ~UnpackedFile();

  /// Fewer bytes than `capacity` only at the end.
  std::size_t read(char* into, std::size_t capacity);

  /// A guess at the whole unpacked length, which improves as it is read; 0 if there is none.
  [[nodiscard]] std::size_t expected_size() const;

  /// On disk; 0 for a stream.
  [[nodiscard]] std::size_t file_size() const;

 private:
  class Layers;
  std::unique_ptr<Layers> layers_;
};

}  // namespace gridwright
