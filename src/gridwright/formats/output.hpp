#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace gridwright {

/// A destination for text. A failed write throws std::system_error.
class Output {
 public:
  /// Writes to a stream that stays open, such as `stdout`.
  Output(std::FILE* stream, std::string name) : stream_(stream), name_(std::move(name)) {}

  void write(std::string_view text);
  void flush();

 protected:
  [[noreturn]] void fail() const;

  std::FILE* stream_;
  std::string name_;
};

/// A file that appears whole or not at all. Until `commit` it has no name, so that even a kill leaves nothing. Where
/// the file system cannot do that, it is the hidden file `draft_of(path)`, which the next writer of `path` replaces.
class OutputFile : public Output {
 public:
  /// Throws InputError if the path is no place for a file.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Ends writing, and puts the file at `draft_of(path)`. After this only a rename is left to fail.
  void close();

  void commit();

  /// Leaves the closed draft for the caller to rename.
  void release();

 private:
  [[nodiscard]] bool owns_draft() const;

  std::string path_;
  std::string draft_;
  bool is_named_ = false;
  std::uint64_t inode_ = 0;
};

std::string draft_of(const std::string& path);

/// Reports a file or folder that cannot be made: as InputError, unless the machine is at fault, as with a full disk.
[[noreturn]] void refuse_to_create(const std::string& path, int error_number);

/// Makes a folder and those above it.
void create_folder(const std::string& path);

/// Whether `path` is one of these files, by any name. It need not exist yet, and "-" is the file on standard input.
bool is_among(const std::string& path, std::span<const std::string> files);

/// What `write` writes.
std::string written_text(const std::function<void(Output&)>& write);

}  // namespace gridwright
