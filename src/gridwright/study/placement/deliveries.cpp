#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/placement/launch_files.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/study/placement/deliveries.hpp>

namespace gridwright {

Deliveries::Deliveries(const PlaceOutputs& outputs, std::vector<std::string> inputs, const PlacementProblem* problem)
    : folder_(outputs.folder), inputs_(std::move(inputs)), hosts_(outputs.hosts) {
  const bool launches = outputs.rankfile || outputs.hostfile;
  if (!launches && !hosts_.empty()) throw InputError("--hosts has no effect without --rankfile or --hostfile");
  if (problem == nullptr && (launches || outputs.programme))
    throw InputError("--rankfile, --hostfile and --export do not apply to packing");
  open(outputs.rankfile, "rankfile", rankfile_);
  open(outputs.hostfile, "hostfile", hostfile_);
  if (folder_) check_result_folder(*folder_, std::array<std::string, 2>{"assignment.csv", "history.csv"}, inputs_);
  if (problem == nullptr) return;
  if (hosts_.empty()) hosts_ = processors_of(*problem).names;
  if (launches) check_hosts(hosts_, processors_of(*problem).count);
  if (outputs.programme) export_programme(*outputs.programme, *problem);
}

void Deliveries::deliver(const Datum& result, const Assignment& assignment) {
  if (rankfile_) rankfile_->write(rankfile_text(assignment, hosts_));
  if (hostfile_) hostfile_->write(hostfile_text(assignment, hosts_));
  const auto each_launch_file = [&](const auto& step) {
    if (rankfile_) std::invoke(step, *rankfile_);
    if (hostfile_) std::invoke(step, *hostfile_);
  };
  // A full disk must show before any file is replaced.
  each_launch_file(&Output::flush);
  const std::vector<ResultFile> files{{"assignment.csv", [&](Output& out) { out.write(assignment_csv(result)); }},
                                      {"history.csv", [&](Output& out) { out.write(to_csv(result["history"])); }}};
  if (folder_) write_result_folder(*folder_, files, result, inputs_);
  each_launch_file(&OutputFile::commit);
}

void Deliveries::open(const std::optional<std::string>& path, std::string_view option,
                      std::optional<OutputFile>& file) {
  if (!path) return;
  if (is_among(*path, inputs_))
    throw InputError(Place{*path}, "--{} would overwrite another file of this run; choose another name", option);
  file.emplace(inputs_.emplace_back(*path));
}

void Deliveries::export_programme(const std::string& path, const PlacementProblem& problem) {
  const bool is_lp = to_lower(path).ends_with(".lp");
  if (!is_lp && !to_lower(path).ends_with(".mps")) throw InputError("--export needs a name that ends in .lp or .mps");
  const std::string text = programme_text(problem, is_lp ? ProgrammeFormat::lp : ProgrammeFormat::mps);
  std::optional<OutputFile> file;
  open(path, "export", file);
  if (!file) return;
  file->write(text);
  file->commit();
}

}  // namespace gridwright
