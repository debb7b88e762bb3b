#include <gtest/gtest.h>

#include <gridwright/formats/job_csv.hpp>

namespace gridwright {
namespace {

TEST(Threads, ATableOfManyChunksIsReadAndWrittenInOrder) {
  constexpr Row rows = 50'000;
  std::string text = "id,submit,runtime,user\n";
  for (Row row = 0; row < rows; ++row) text += fmt::format("job-{0},{0},{1},user-{2}\n", row, row % 50, row % 9);
  Input input("table", text);
  const JobTable jobs = read_job_csv(input, {}).jobs;

  Input written("written", written_text([&](Output& output) { write_job_csv(jobs, output); }));
  const JobTable again = read_job_csv(written, {}).jobs;
  ASSERT_EQ(again.size(), rows);
  for (Row row = 0; row < rows; ++row) {
    ASSERT_EQ(again.id[row], fmt::format("job-{}", row));
    ASSERT_EQ(again.user[row], fmt::format("user-{}", row % 9));
  }
}

}  // namespace
}  // namespace gridwright
