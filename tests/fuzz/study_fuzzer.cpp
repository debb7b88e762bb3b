// What `--vary` and `--require` take.
#include <cstdint>
#include <stdexcept>

#include <gridwright/study/sweep/axis.hpp>
#include <gridwright/study/tune/requirement.hpp>

namespace gridwright {
namespace {

/// A setting of each kind that an axis treats in its own way.
const Setting& declaration() {
  using enum SettingType;
  static const Setting root = table_setting("", "",
                                            {{"i", integer},
                                             {.name = "n", .type = number, .least = any_sign},
                                             {"d", duration},
                                             {"f", flag},
                                             {"t", text},
                                             {"config", open},
                                             choice_setting("c", {"a", "b"}, "")});
  return root;
}

void read_axis(std::string_view text, Grain grain) {
  Axis axis(text, declaration(), grain);
  if (axis.size() == 0) throw std::logic_error("an axis has a value");
  for (const std::size_t position : {std::size_t{0}, axis.size() / 2, axis.size() - 1}) {
    const std::string value = axis.value(position);
    static_cast<void>(axis.datum(value));
    if (axis.adopt(value).value_or(0) >= axis.size()) throw std::logic_error("a position is on its axis");
  }
}

void read_requirement(std::string_view text) {
  const Requirement requirement(text);
  const Datum metrics = Datum().set(requirement.metric(), 2.0);
  if (!(requirement.violation(metrics, metrics) >= 0)) throw std::logic_error("a violation is a number from 0");
}

}  // namespace
}  // namespace gridwright

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gridwright;
  const std::string text(data, data + size);
  try {
    text.find_first_of("<>") == std::string::npos ? read_axis(text, static_cast<Grain>(size % 2))
                                                  : read_requirement(text);
    return 0;
  } catch (const InputError&) {
    return -1;
  }
}
