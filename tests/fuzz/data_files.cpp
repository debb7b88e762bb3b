// OptorSim's files, and the plans of workflows.
#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/optorsim/optorsim.hpp>
#include <gridwright/formats/placement/plan_reader.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

/// Form feeds divide the text into files, and the last digit of a path says which it is.
void read_optorsim_files(std::string_view text) {
  std::vector<std::string> files;
  while (files.size() < 10) files.emplace_back(take_until(text, '\f'));
  const auto open = [&](const std::string& path) {
    if (path.empty() || !is_digit(path.back())) throw InputError("there is no such file");
    return Input(path, files[path.back() - '0']);
  };
  Input parameters = open("0");
  for (const TranslatedSetting& setting : read_optorsim(parameters, open)) {
    require(!setting.key.empty() && !setting.values.empty(), "a setting has a key and a value");
    require(setting.place.line > 0, "a setting comes from a line");
  }
}

void read_a_plan(std::string text) {
  Input input("fuzz", std::move(text));
  const auto [placement, processors] = read_plan(input, {3, {"a", "b", "c"}});
  require(placement.assignment.size() == 3 && placement.start.size() == 3, "every task is planned");
  require(std::ranges::min(placement.assignment) >= 0, "every task has a processor");
  require(std::ranges::max(placement.assignment) < std::ssize(processors), "every processor has a name");
  require(std::ranges::min(placement.start) >= 0, "no start is negative");
}

}  // namespace

bool data_file(std::string_view format, const std::string& text) {
  format == "optorsim" ? read_optorsim_files(text) : read_a_plan(text);
  return true;
}

}  // namespace gridwright::fuzz
