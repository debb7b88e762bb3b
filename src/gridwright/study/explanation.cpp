#include <algorithm>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/study/explanation.hpp>
#include <gridwright/study/run.hpp>

namespace gridwright {
namespace {

/// A stretch of the wait with one cause.
struct Period {
  Time from;
  Time until;
  Obstacle obstacle;                  ///< As it was at the beginning.
  std::map<Row, Seconds> in_the_way;  ///< For how long each job was among the first few.
};

Row find_job(const Workload& workload, std::string_view id) {
  const JobTable& jobs = workload.jobs;
  std::vector<std::string_view> ids;
  for (Row row = 0; row < jobs.size(); ++row) {
    if (jobs.id[row] == id) return row;
    ids.push_back(jobs.id[row]);
  }
  const std::string skipped =
      workload.skipped.total() > 0 ? fmt::format(" (skipped: {})", workload.skipped.to_words()) : "";
  throw InputError("no job {} is simulated{}; {}", quote(id), skipped, suggest(id, ids));
}

class Watch {
 public:
  Watch(const Simulation& simulation, Row job) : run_(simulation), job_(job) {}

  void follow() {
    Engine& engine = run_.engine();
    const Ledger& ledger = run_.ledger();
    const Time submit = ledger.jobs().submit[job_];
    const Time ready = ledger.jobs().ready(job_);
    if (ready > submit) record({"hold", "it was held, or its begin time had not come"}, submit, ready);
    for (Time now = ready; now < Time::never(); now = engine.next_time()) {
      engine.run_until(now);
      if (ledger.is_over(job_)) return;
      if (ledger.state(job_) == JobState::running) continue;
      const Time next = engine.next_time();
      Obstacle obstacle = run_.obstacle(job_);
      if (obstacle.cause.empty()) obstacle = {"waiting", "it was on its way to a site, or the site does not say why"};
      record(std::move(obstacle), now, next < Time::never() ? next : now);
    }
  }

  Datum findings() {
    const Ledger& ledger = run_.ledger();
    const JobTable& jobs = ledger.jobs();
    Datum facts;
    facts.set("job", jobs.id[job_])
        .set("user", jobs.user[job_].empty() ? Datum() : jobs.user[job_])
        .set("cores", jobs.cores_asked(job_));
    facts.set("limit", jobs.limit[job_])
        .set("submit", jobs.submit[job_].seconds())
        .set("start", ledger.start(job_).seconds());
    facts.set("wait", ledger.start(job_) - jobs.ready(job_)).set("logged_start", jobs.start[job_].seconds());
    facts.set("causes", time_by_cause()).set("periods", periods()).set("priority", priority());

    const std::string id(jobs.id[job_]);
    const Time submit = jobs.submit[job_];
    if (!is_known(ledger.start(job_))) {
      const JobTable results = run_.finish();
      for (Row row = job_; row < results.size(); ++row) {
        if (results.id[row] == id && results.submit[row] == submit)
          return facts.set("state", to_string(results.state[row])).set("reason", results.reason[row]);
      }
    }
    return facts.set("state", to_string(ledger.state(job_)));
  }

 private:
  void record(Obstacle obstacle, Time from, Time until) {
    const bool goes_on =
        !periods_.empty() && periods_.back().until == from && periods_.back().obstacle.detail == obstacle.detail;
    if (!goes_on) periods_.push_back({from, until, obstacle});
    periods_.back().until = until;
    for (std::size_t i = 0; i < std::min(obstacle.jobs.size(), Obstacle::most_jobs_told); ++i)
      periods_.back().in_the_way[obstacle.jobs[i]] += until - from;
    if (obstacle.terms.empty()) return;
    last_ranked_ = std::move(obstacle);
    last_ranked_at_ = from;
  }

  [[nodiscard]] Datum time_by_cause() const {
    Datum totals = Datum::record();
    for (const Period& period : periods_) {
      totals.set(period.obstacle.cause,
                 known_or(totals[period.obstacle.cause].number(), 0) + (period.until - period.from));
    }
    return totals;
  }

  Datum periods() {
    constexpr std::size_t most_named = 5;
    Datum list = Datum::list();
    for (const Period& period : periods_) {
      std::vector<std::pair<Row, Seconds>> others(period.in_the_way.begin(), period.in_the_way.end());
      std::ranges::stable_sort(others, std::greater(), &std::pair<Row, Seconds>::second);
      Datum ids = Datum::list();
      for (std::size_t i = 0; i < std::min(others.size(), most_named); ++i)
        ids.push_back(run_.ledger().jobs().id[others[i].first]);
      const Obstacle& obstacle = period.obstacle;
      Datum entry;
      entry.set("from", period.from.seconds())
          .set("until", period.until.seconds())
          .set("cause", obstacle.cause)
          .set("detail", obstacle.detail);
      list.push_back(entry.set("jobs_ahead", obstacle.ahead).set("priority", obstacle.priority).set("jobs", ids));
    }
    return list;
  }

  [[nodiscard]] Datum priority() const {
    if (last_ranked_.terms.empty()) return {};
    Datum terms = Datum::list();
    for (const PriorityTerm& term : last_ranked_.terms) {
      terms.push_back(Datum()
                          .set("name", term.name)
                          .set("value", term.value)
                          .set("weight", term.weight)
                          .set("points", term.points));
    }
    return Datum()
        .set("time", last_ranked_at_.seconds())
        .set("total", last_ranked_.priority)
        .set("jobs_ahead", last_ranked_.ahead)
        .set("terms", terms);
  }

  Run run_;
  Row job_;
  std::vector<Period> periods_;
  Obstacle last_ranked_;
  Time last_ranked_at_;
};

}  // namespace

Datum explain_job(const Simulation& simulation, std::string_view id) {
  const Workload& workload = simulation.workload();
  Watch watch(simulation, find_job(workload, id));
  watch.follow();
  return watch.findings()
      .set("origin", workload.jobs.origin.value_or(unknown<double>))
      .set("zone", workload.zone.name());
}

}  // namespace gridwright
