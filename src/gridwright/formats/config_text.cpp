#include <algorithm>
#include <filesystem>
#include <vector>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

namespace fs = std::filesystem;

class LineReader {
 public:
  LineReader(std::string_view include_word, const std::function<void(std::string_view, const Place&)>& on_line)
      : include_word_(include_word), on_line_(on_line) {}

  void read(const ConfigFile& file) {
    open_.push_back(file.path);
    Place place{printable(file.path)};
    std::string joined;
    std::string_view rest = file.text;
    for (std::size_t number = 1; !rest.empty(); ++number) {
      std::string_view line = trim(take_until(rest, '\n'));
      if (joined.empty()) place.line = number;
      if (std::string_view words = line;
          joined.empty() && equal_ignoring_case(take_while(words, std::not_fn(is_blank)), include_word_)) {
        include(file.path, trim(take_until(words, '#')), place);
        continue;
      }
      line = trim(take_until(line, '#'));
      const bool goes_on = line.ends_with('\\');
      joined += line.substr(0, line.size() - (goes_on ? 1 : 0));
      if (goes_on && !rest.empty()) continue;
      if (!trim(joined).empty()) on_line_(trim(joined), place);
      joined.clear();
    }
    open_.pop_back();
  }

 private:
  void include(const std::string& from, std::string_view name, const Place& place) {
    constexpr std::size_t most_includes = 1000;
    if (name.size() >= 2 && name.front() == '"' && name.back() == '"') name = name.substr(1, name.size() - 2);
    const std::string path = path_named_in(from, name);
    std::error_code missing;
    if (!fs::is_regular_file(path, missing)) {
      throw InputError(place, "the included file {} is not there; copy it beside this one", quote(name));
    }
    if (std::ranges::any_of(open_, [&](const std::string& open) { return fs::equivalent(open, path, missing); })) {
      throw InputError(place, "including {} makes a loop", quote(name));
    }
    if (++includes_ > most_includes) throw InputError(place, "more than {} files are included", most_includes);
    read(read_config_file(path));
  }

  std::string_view include_word_;
  const std::function<void(std::string_view, const Place&)>& on_line_;
  std::vector<std::string> open_;
  std::size_t includes_ = 0;
};

}  // namespace

ConfigFile read_config_file(const std::string& path) {
  return {path, with_plain_blanks(Input(path).read_all(std::size_t{256} << 20))};
}

std::string path_named_in(const std::string& file, std::string_view path) {
  const fs::path folder = fs::path(file).parent_path();
  std::error_code missing;
  return (fs::exists(folder / path, missing) ? folder / path : folder / fs::path(path).filename()).string();
}

void for_each_config_line(const ConfigFile& file, std::string_view include_word,
                          const std::function<void(std::string_view, const Place&)>& on_line) {
  LineReader(include_word, on_line).read(file);
}

}  // namespace gridwright
