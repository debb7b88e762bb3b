#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/datum.hpp>

namespace gridwright {

/// The outcomes of a sweep's runs, kept in a file as they end so that neither a kill nor memory limits the sweep.
/// The first line tells which sweep it is, and each other line is a record in JSON with the number of its `run`.
class Journal {
 public:
  /// In a temporary file.
  explicit Journal(std::size_t runs);

  /// Takes up the journal of a folder, or starts one. Throws InputError if it has another fingerprint or is in use.
  Journal(std::size_t runs, const std::string& folder, const std::string& fingerprint);

  /// The line that `add` takes. It may be made on any thread.
  static std::string line_of(std::size_t run, const Datum& outcome);
  void add(std::size_t run, std::string_view line);

  /// Runs that failed before the journal was taken up do not count, so that they are tried again.
  [[nodiscard]] bool has(std::size_t run) const { return lines_[run].length > 0; }
  [[nodiscard]] std::size_t count() const { return count_; }

  [[nodiscard]] Datum outcome(std::size_t run) const;

  /// The refusal of a folder that was made from other inputs.
  [[noreturn]] void refuse() const;

 private:
  struct Line {
    std::int64_t offset = 0;
    std::size_t length = 0;
  };

  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void take_up(const std::string& heading);
  void append(std::string_view line);

  std::string name_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::int64_t end_ = 0;
  std::vector<Line> lines_;
  std::size_t count_ = 0;
};

}  // namespace gridwright
