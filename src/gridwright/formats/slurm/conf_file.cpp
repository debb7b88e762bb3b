#include <algorithm>
#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

using Pairs = std::vector<std::pair<std::string_view, std::string>>;

constexpr std::string_view live_heading = "Configuration data as of";
constexpr std::string_view no_reservations = "No reservations in the system";

constexpr std::array<std::pair<std::string_view, Kind>, 6> openers{{{"NodeName", Kind::node},
                                                                    {"PartitionName", Kind::partition},
                                                                    {"ReservationName", Kind::reservation},
                                                                    {"NodeSet", Kind::node_set},
                                                                    {"DownNodes", Kind::down_nodes},
                                                                    {"SwitchName", Kind::network_switch}}};

Kind kind_opened_by(std::string_view key) {
  const auto* const found =
      std::ranges::find_if(openers, [key](auto opener) { return equal_ignoring_case(opener.first, key); });
  return found == openers.end() ? Kind::global : found->second;
}

std::string_view take_key(std::string_view& rest) {
  return take_while(rest, [](char c) { return !is_blank(c) && c != '='; });
}

bool is_nothing(std::string_view value) { return value.starts_with("(null") || value == "N/A"; }

std::string_view take_value(std::string_view& rest, bool is_set_off, const Place& place) {
  take_while(rest, [](char c) { return c == '='; });
  std::string_view ahead = trim(rest);
  const bool is_empty = !is_set_off && ahead.size() < rest.size() && !take_key(ahead).empty() && ahead.starts_with('=');
  if (is_empty) return {};
  rest = trim(rest);
  if (!rest.starts_with('"')) return take_while(rest, std::not_fn(is_blank));
  rest.remove_prefix(1);
  if (rest.find('"') == std::string_view::npos) throw InputError(place, "a quotation mark is not closed");
  return take_until(rest, '"');
}

Pairs pairs_of(std::string_view rest, const Place& place) {
  Pairs pairs;
  while (!(rest = trim(rest)).empty()) {
    const std::string_view key = take_key(rest);
    const bool is_set_off = !take_while(rest, is_blank).empty();
    const bool is_global = !pairs.empty() && kind_opened_by(pairs.front().first) == Kind::global;
    const bool is_in_list = !pairs.empty() && pairs.back().second.ends_with(',');
    if (!key.empty() && rest.starts_with('=')) {
      const std::string_view value = take_value(rest, is_set_off, place);
      if (is_global && is_in_list && !is_global_key(key)) {
        pairs.back().second += fmt::format("{}={}", key, value);
      } else {
        pairs.emplace_back(key, value);
      }
      continue;
    }
    // A program's arguments, a reason, or a list with blanks after its commas.
    const bool goes_on =
        !pairs.empty() && !key.empty() && (is_global || is_in_list || is_one_of(pairs.back().first, "Reason Comment"));
    if (!goes_on) throw InputError(place, "{} is not written Key=value", quote(key.empty() ? rest : key));
    (pairs.back().second += ' ') += key;
  }
  return pairs;
}

class ConfReader {
 public:
  explicit ConfReader(Records& records) : records_(records) {}

  void read(std::string_view line, const Place& place) {
    if (line.starts_with(live_heading)) is_live_ = true;
    if (is_live_) return read_live(line, place);
    if (line.starts_with(no_reservations)) return;
    for (const std::string_view mark : {"{{", "{%", "<%"}) {
      if (line.find(mark) != std::string_view::npos)
        throw InputError(place,
                         "this is an unrendered template, with {} in it; give the slurm.conf that is made from it",
                         quote(mark));
    }
    const Pairs pairs = pairs_of(line, place);
    const Kind kind = kind_opened_by(pairs.front().first);
    const bool is_gres = reservation_ == nullptr && std::ranges::any_of(pairs, [](const auto& pair) {
                           return is_one_of(pair.first, "Name AutoDetect");
                         });
    Record& record = is_gres                   ? records_.add(Kind::gres, "", place)
                     : kind != Kind::global    ? open(kind, pairs.front().second, place)
                     : reservation_ != nullptr ? *reservation_
                                               : records_.global;
    for (std::size_t i = is_gres || kind == Kind::global ? 0 : 1; i < pairs.size(); ++i) {
      if (!is_nothing(pairs[i].second)) records_.set(record, pairs[i].first, pairs[i].second, place);
    }
  }

 private:
  Record& open(Kind kind, const std::string& name, const Place& place) {
    reservation_ = nullptr;
    if (name.empty()) throw InputError(place, "the {} has no name", to_string(kind));
    if (name.find('=') != std::string::npos)
      throw InputError(place, "{} is not a name; set it off from the next setting with a plain blank", quote(name));
    if (equal_ignoring_case(name, "DEFAULT") && (kind == Kind::node || kind == Kind::partition))
      return records_.defaults(kind);
    if (kind == Kind::partition || kind == Kind::node_set) {
      if (records_.has(kind, name)) throw InputError(place, "the {} {} is defined twice", to_string(kind), quote(name));
      return records_.named(kind, name, place);
    }
    Record& record = records_.add(kind, name, place);
    if (kind == Kind::reservation) reservation_ = &record;
    return record;
  }

  /// `scontrol show config` also prints state and the settings of plugins.
  void read_live(std::string_view line, const Place& place) {
    const std::string_view key = trim(take_until(line, '='));
    if (is_global_key(key) && !trim(line).empty() && !is_nothing(trim(line)))
      records_.set(records_.global, key, trim(line), place);
  }

  Records& records_;
  bool is_live_ = false;
  Record* reservation_ = nullptr;  ///< scontrol prints each on several lines.
};

}  // namespace

bool is_slurm_conf(std::string_view text) {
  constexpr int lines_tried = 40;
  for (int tried = 0; tried < lines_tried && !text.empty();) {
    std::string_view line = trim(take_until(text, '\n'));
    if (line.empty() || line.starts_with('#')) continue;
    ++tried;
    if (line.starts_with(live_heading) || line.starts_with(no_reservations)) return true;
    const std::string_view key = take_key(line);
    if (equal_ignoring_case(key, "Include") && line.find('=') == std::string_view::npos) return true;
    // A scenario's keys are in lower case and set off by blanks.
    if (!line.starts_with('=') && (!trim(line).starts_with('=') || key == to_lower(key))) continue;
    if (key != "licenses" && key != "version" && (is_global_key(key) || kind_opened_by(key) != Kind::global))
      return true;
    if (key == "AutoDetect" || key == "Name") return true;
  }
  return false;
}

void read_slurm_conf(const ConfigFile& file, Records& records) {
  ConfReader reader(records);
  for_each_config_line(file, "Include",
                       [&reader](std::string_view line, const Place& place) { reader.read(line, place); });
}

}  // namespace gridwright::slurm
