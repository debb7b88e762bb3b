#pragma once

#include <cstdio>
#include <functional>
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

/// A file that appears whole or not at all: it is written under another name until `commit`.
class OutputFile : public Output {
 public:
  /// Throws InputError if the file cannot be created.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Ends writing. After this only a rename is left to fail.
  void close();
  void commit();

 private:
  std::string draft_;
};

/// What `write` writes.
std::string written_text(const std::function<void(Output&)>& write);

}  // namespace gridwright
