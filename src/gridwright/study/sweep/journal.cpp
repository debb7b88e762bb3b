#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <sys/file.h>
#include <unistd.h>

#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/sweep/journal.hpp>
#include <gridwright/study/sweep/outcome.hpp>

namespace gridwright {

Journal::Journal(std::size_t runs) : name_("a temporary file"), file_(std::tmpfile()), lines_(runs) {
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot create a temporary file");
}

Journal::Journal(std::size_t runs, const std::string& folder, const std::string& fingerprint)
    : name_((std::filesystem::path(folder) / "journal.jsonl").string()), lines_(runs) {
  create_folder(folder);
  file_.reset(std::fopen(name_.c_str(), "a+b"));
  if (!file_) refuse_to_create(name_, errno);
  // Some cluster file systems have no locks, and fail in other ways.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(Place{folder}, "another sweep is writing to this folder");
  take_up(to_json_line(Datum().set("sweep", fingerprint)));
}

void Journal::refuse() const {
  throw InputError(Place{name_},
                   "this folder was made from other inputs, settings or another version of Gridwright; choose another "
                   "folder for --out, or delete this one");
}

void Journal::take_up(const std::string& heading) {
  std::ifstream lines(name_, std::ios::binary);
  std::string line;
  std::getline(lines, line);
  if (lines.eof() && heading.starts_with(line)) {
    std::filesystem::resize_file(name_, 0);
    return append(heading);
  }
  if (line != heading) refuse();
  end_ = std::ssize(line) + 1;
  // A last line without its end was cut short by a kill.
  for (; std::getline(lines, line) && !lines.eof(); end_ += std::ssize(line) + 1) {
    try {
      const Datum record = from_json(line);
      const double run = record["run"].number();
      if (!(run >= 0 && run < static_cast<double>(lines_.size())) || has_failed(record)) continue;
      count_ += has(static_cast<std::size_t>(run)) ? 0 : 1;
      lines_[static_cast<std::size_t>(run)] = {end_, line.size()};
    } catch (const InputError&) {
      continue;  // Its run is made again.
    }
  }
  std::filesystem::resize_file(name_, end_);
}

void Journal::append(std::string_view line) {
  Output output(file_.get(), name_);
  output.write(line);
  output.write("\n");
  output.flush();
  end_ += std::ssize(line) + 1;
}

std::string Journal::line_of(std::size_t run, const Datum& outcome) {
  return to_json_line(Datum().set("run", run).merge(outcome));
}

void Journal::add(std::size_t run, std::string_view line) {
  lines_[run] = {end_, line.size()};
  append(line);
  ++count_;
}

Datum Journal::outcome(std::size_t run) const {
  std::string line(lines_[run].length, 0);
  if (pread(fileno(file_.get()), line.data(), line.size(), lines_[run].offset) != std::ssize(line))
    throw std::runtime_error("cannot read back " + name_);
  return from_json(line);
}

}  // namespace gridwright
