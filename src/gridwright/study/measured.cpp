#include <gridwright/study/measured.hpp>
#include <gridwright/study/summary.hpp>

namespace gridwright {

Result measured_part(const Simulation& simulation, Result result) {
  const Time from = simulation.workload().measured_from;
  if (from == Time::dawn()) return result;
  std::vector<Row> rows;
  for (Row row = 0; row < result.jobs.size(); ++row) {
    if (result.jobs.submit[row] >= from) rows.push_back(row);
  }
  result.jobs.keep(rows);
  result.summary.merge(summarise(simulation, result.jobs));
  return result;
}

}  // namespace gridwright
