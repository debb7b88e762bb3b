#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Host lists as Slurm writes them: `a[1-3,7],b2`. Zero padding is kept, and several brackets multiply.
namespace gridwright {

/// The most names that a list may stand for, and so the most nodes of a cluster.
inline constexpr std::size_t most_hosts = 2'000'000;

/// Names are separated by commas or blanks. Throws InputError, at once if there would be too many.
std::vector<std::string> expand_host_list(std::string_view list);

/// A name as a stem and the number that it ends with.
struct NumberedName {
  explicit NumberedName(std::string_view name);

  std::string_view stem;
  std::string_view digits;
  long number = -1;
};

/// Writes names as a list, joining neighbours into ranges. The names must outlive it.
class HostListWriter {
 public:
  explicit HostListWriter(std::string& out) : out_(out) {}

  void add(const NumberedName& name);

  /// Ends the list. More names begin another.
  void finish();

 private:
  void close_range();
  void close_stem();

  std::string& out_;
  const NumberedName* first_ = nullptr;
  const NumberedName* last_ = nullptr;
  std::size_t bracket_ = 0;
  std::size_t names_of_stem_ = 0;
};

}  // namespace gridwright
