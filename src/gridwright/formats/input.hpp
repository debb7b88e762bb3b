#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include <gridwright/core/error.hpp>

namespace gridwright {

/// Thrown for a binary file.
class NotText : public InputError {
 public:
  using InputError::InputError;
};

/// The text of a file, or of standard input for "-", as a stream: unpacked from gz, bz2, xz or zst, and without a
/// byte-order mark. Every fault is an InputError that names the file.
class Input {
 public:
  explicit Input(const std::string& path);

  /// Text that is already in memory.
  Input(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The next 256 KiB or more, or all that is left, without consuming it.
  std::string_view head();

  /// Consumes part of the head.
  void skip(std::size_t bytes);

  /// Consumes up to `capacity` bytes; fewer only at the end.
  std::size_t read(char* into, std::size_t capacity);

  /// Consumes all that is left. For scenarios, configurations and the like: refuses more than `most_bytes`.
  std::string read_all(std::size_t most_bytes = std::size_t{1} << 30);

  /// The line on which `head()` begins, as long as only `skip` has consumed anything.
  [[nodiscard]] std::size_t line() const { return line_; }

  /// A guess at the text's whole length, which improves as it is read; 0 if there is none.
  [[nodiscard]] std::size_t expected_size() const;

 private:
  class Source;
  struct Closer {
    void operator()(Source* source) const;
  };

  void decode();
  std::size_t unpack(char* into, std::size_t capacity);

  std::string name_;
  std::unique_ptr<Source, Closer> source_;  ///< Empty once all of it has been read.
  std::string buffer_;
  std::size_t consumed_ = 0;  ///< Of the buffer.
  std::size_t line_ = 1;
};

std::size_t count_lines(std::string_view text);

}  // namespace gridwright
