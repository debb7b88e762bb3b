#include <gmock/gmock.h>

#include <gridwright/core/random.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/formats/settings_toml.hpp>

#include "support/errors.hpp"

namespace gridwright {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Log read_text(std::string text, const ReadOptions& options = {}) {
  Input input("log", std::move(text));
  return read_log(input, options);
}

TEST(Swf, TakesUntidyRecords) {
  const Log log = read_text(
      "; MaxProcs: 16\r\n"
      "  1\t0 5 10.5  4 -1 -1 -1 -1 -1 1 7 -1 -1 -1 -1 -1 -1 extra {1,2}\r\n"
      "\n"
      "2 3 -1 6 4 -1 -1 2 60 -1 2 7 -1 -1 -1 -1 -1 -1\n"
      "3 4 -1 6 -1 -1 -1 -1 60 -1 1 7 -1 -1 -1 -1 -1 -1\n"
      "4 1356996147 -1 0 4 -1 -1 2 60 -1 5 bob -1 -1 -1 -1 -1 -1");
  EXPECT_EQ(log.cores, 16);
  EXPECT_THAT(log.jobs.cores.values(), ElementsAre(4, 2));
  EXPECT_EQ(log.jobs.end[0], Time(15.5));
  EXPECT_EQ(log.jobs.submit[1], Time(1356996147));
  EXPECT_EQ(log.jobs.user[1], "bob");
  EXPECT_FALSE(is_known(log.jobs.runtime[1]));
  EXPECT_EQ(log.skipped.to_words(), "1 no size, 1 partial execution");
}

TEST(Swf, NamesTheLineOfADamagedRecordFarIntoAFile) {
  std::string text;
  for (int line = 1; line <= 30000; ++line) {
    text += fmt::format("{0} {0} -1 {1} 1 -1 -1 1 60 -1 1 1 -1 -1 -1 -1 -1 -1\n", line, line == 29000 ? "1x" : "5");
  }
  EXPECT_THAT(error_of([&] { return read_text(text); }), HasSubstr("log:29000: field 4 (run time) is '1x'"));
  const Log log = read_text(text, {.skip_bad = true});
  EXPECT_EQ(log.skipped["damaged"], 1);
  EXPECT_EQ(log.jobs.id[28999], "29001");
}

TEST(JobCsv, KeepsQuotedLinesWholeAcrossChunks) {
  Random random(1, "names");
  std::vector<std::string> names;
  std::string text = "submit,runtime,user\n";
  for (int row = 0; row < 20000; ++row) {
    std::string& name = names.emplace_back("u");
    for (int letters = 0; letters < 20; ++letters) name += std::string_view("ab,\"\n=;")[random.between(0, 6)];
    text += "0,1,";
    append_csv_text(text, name += 'z');
    text += '\n';
  }
  const Log log = read_text(text);
  ASSERT_EQ(log.jobs.size(), names.size());
  for (Row row = 0; row < names.size(); ++row) ASSERT_EQ(log.jobs.user[row], names[row]);
}

TEST(JobCsv, ReadsWhatASpreadsheetSaves) {
  const Log log =
      read_text("\xef\xbb\xbfMy jobs;;\r\n;;\r\nSubmit Time;Run time;PROCS\r\n1.234,5;2h;4\r\n\r\n2.000;0,5;1\r\n");
  EXPECT_THAT(log.jobs.submit.values(), ElementsAre(Time(1234.5), Time(2000)));
  EXPECT_THAT(log.jobs.runtime.values(), ElementsAre(7200, 0.5));
  EXPECT_THAT(log.jobs.cores.values(), ElementsAre(4, 1));
  EXPECT_THAT(error_of([] { return read_text("submit;runtime\n0;1.234\n"); }), HasSubstr("workload.decimal_mark"));
}

TEST(Settings, ResolveToAFileThatGivesTheSameValues) {
  const Setting root = table_setting("", "",
                                     {{"pause", SettingType::duration, "90m"},
                                      {"unused", SettingType::number, "1"},
                                      entries_setting("site", "", {{"price", SettingType::number, "3"}})});
  Settings settings(root);
  Input input("s.toml", "unused = 2\n[[site]]\nname = \"a.b\"\n[[site]]\nprice = 4\n");
  read_settings(input, "", settings);
  settings.set("site.\"a.b\".price", "0.1", {"--set"});
  const Scope scope(settings);
  EXPECT_EQ(scope.number("pause"), 5400);
  EXPECT_EQ(scope.entries("site")[0].number("price") + scope.entries("site")[1].number("price"), 4.1);
  ASSERT_EQ(settings.unread().size(), 1);
  EXPECT_EQ(settings.unread()[0]->place().line, 1);
  EXPECT_EQ(resolved_toml(settings),
            "pause = \"90m\"\n\n[[site]]\nname = \"a.b\"\nprice = 0.1\n\n[[site]]\nprice = 4\n");
  EXPECT_THAT(error_of([&] { settings.set("site.x.prise", "1", {"--set"}); }), HasSubstr("did you mean 'price'"));
}

}  // namespace
}  // namespace gridwright
