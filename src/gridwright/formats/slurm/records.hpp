#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <gridwright/core/time.hpp>
#include <gridwright/model/cluster/setting_report.hpp>

// All of Slurm's files come down to records of `Key=value`.
namespace gridwright::slurm {

enum class Kind : std::uint8_t {
  global,
  parameters,  ///< The items of SchedulerParameters.
  node,
  partition,
  qos,
  account,
  user,
  reservation,
  node_set,
  down_nodes,
  event,
  network_switch,
  gres,
};

/// The word for a kind in `config.KIND.NAME.KEY`.
std::string_view to_string(Kind kind);

/// One `Key=value`. The readers of values throw InputError with the line.
struct Entry {
  Kind kind;
  std::string owner;
  std::string key;
  std::string value;
  Place place;
  Effect effect = Effect::unknown;
  std::string remark;

  [[nodiscard]] bool is_override() const { return place.line == 0; }

  /// As `--set config.KEY` would name it.
  [[nodiscard]] std::string name() const;

  [[nodiscard]] double number(double least = 0, double most = 1e10) const { return number_of(value, least, most); }
  [[nodiscard]] double number_of(std::string_view text, double least = 0, double most = 1e15) const;
  [[nodiscard]] std::int32_t count(double least = 0, double most = 1e9) const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double mebibytes_of(std::string_view text) const;

  /// `min`, `min:sec`, `h:m:s`, `d-h[:m[:s]]` or `96h`; `forever` for UNLIMITED. A bare number counts in `unit`.
  [[nodiscard]] Seconds duration(Seconds unit = minute) const;

  [[nodiscard]] std::vector<std::string> list() const;
  [[nodiscard]] std::vector<std::string> hosts() const;

  /// Whether the list has one of these blank-separated words, in any letter case.
  [[nodiscard]] bool has(std::string_view words) const;

  /// Reports the items of the list that are not among the `known` words.
  void expect_only(std::string_view known);

  /// The position of the first choice that has the value among its blank-separated spellings.
  [[nodiscard]] std::size_t choice(std::initializer_list<std::string_view> choices) const;

  [[nodiscard]] InputError malformed(std::string_view expectation) const;

  void judge(Effect verdict, std::string why = {}) {
    effect = verdict;
    remark = std::move(why);
  }
};

/// UNLIMITED, INFINITE, or the -1 with which sacctmgr clears a limit.
bool is_unlimited(std::string_view text);

/// A partition, a line of nodes, an association and so on.
struct Record {
  Kind kind;
  std::string name;
  Place place;
  std::string account;    ///< The parent of an account or user.
  std::string partition;  ///< Of a user's association, if it has one.
  std::vector<Entry*> entries;

  /// The entries under any of a key's blank-separated names, marked as modelled.
  [[nodiscard]] std::vector<Entry*> take_all(std::string_view keys) const;

  /// The last of them; null if there is none.
  [[nodiscard]] Entry* take(std::string_view keys) const;

  /// The same, without marking it.
  [[nodiscard]] Entry* find(std::string_view keys) const;

  void judge(std::string_view keys, Effect verdict, const std::string& why) const;
};

class Records {
 public:
  Records() = default;
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  ~Records() = default;

  /// A new record, which begins with what the DEFAULT lines so far have set.
  Record& add(Kind kind, std::string_view name, const Place& place);

  /// The record of a name, added if there is none. A user has one for each account and partition.
  Record& named(Kind kind, std::string_view name, const Place& place, std::string_view account = {},
                std::string_view partition = {});
  [[nodiscard]] bool has(Kind kind, std::string_view name, std::string_view account = {},
                         std::string_view partition = {}) const;

  Record& defaults(Kind kind);
  void set(Record& record, std::string_view key, std::string_view value, const Place& place);

  void add_override(const Override& setting);

  /// The overrides of one kind, a record for each name.
  [[nodiscard]] const std::deque<Record>& overrides(Kind kind) { return overrides_[kind]; }

  /// Adds them to the records of their names, or of every name for ALL. An unknown name is an InputError, unless
  /// the key `founding` is set for it; with "*" any key founds a record.
  void apply_overrides(Kind kind, std::string_view founding = {});

  [[nodiscard]] std::deque<Record>& all(Kind kind) { return records_[kind]; }
  [[nodiscard]] std::deque<Entry>& entries() { return entries_; }

  Record global{Kind::global};
  Record parameters{Kind::parameters};
  bool has_database = false;  ///< Some file came from slurmdbd.

 private:
  std::deque<Entry> entries_;
  std::map<Kind, std::deque<Record>> records_;
  std::map<Kind, std::deque<Record>> overrides_;
  std::map<Kind, Record> defaults_;
  std::unordered_map<std::string, Record*> by_name_;
};

}  // namespace gridwright::slurm
