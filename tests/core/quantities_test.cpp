#include <algorithm>
#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include <gridwright/core/bisect.hpp>
#include <gridwright/core/calendar.hpp>
#include <gridwright/core/column.hpp>
#include <gridwright/core/distribution.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

#include "support/errors.hpp"

namespace gridwright {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Units, ReadsDurationsAsPeopleTypeThem) {
  for (const char* text : {"5400", "90m", "1.5h", "1h30m", "1 hour 30 min", "1:30:00", "0-1:30", "0:01:30:00"}) {
    EXPECT_EQ(parse_duration(text), 5400) << text;
  }
  EXPECT_EQ(parse_duration("1-12:00:00"), 36 * hour);
  for (const char* text : {"", "1:30", "-5", "5x", "1e400", "nan", "1e13", "h"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

TEST(Units, TellsBinaryFromDecimalAndBitsFromBytes) {
  EXPECT_EQ(parse_bytes("4GiB"), 0x1p32);
  EXPECT_EQ(parse_bytes("4G"), 0x1p32);
  EXPECT_EQ(parse_bytes("4 GB"), 4e9);
  EXPECT_EQ(parse_bytes("2", mebibyte), 0x1p21);
  EXPECT_EQ(parse_bandwidth("1Gbps"), 1.25e8);
  EXPECT_EQ(parse_bandwidth("125 MB/s"), 1.25e8);
  EXPECT_FALSE(parse_bytes("4 gallons"));
}

TEST(Units, WritesFiguresForPeople) {
  EXPECT_EQ(format_number(-1234567.891, 2), "-1,234,567.89");
  EXPECT_EQ(format_duration(6837), "1 h 54 min");
  EXPECT_EQ(format_duration(3599.8), "1 h");
  EXPECT_EQ(format_count(1, "job"), "1 job");
}

TEST(Calendar, ReadsTheUsualSpellingsOfOneMoment) {
  for (const char* text : {"2013-03-15T14:30:00", "2013/3/15/14:30", "15.03.2013 14:30", "3/15/2013 2:30 PM",
                           "15 Mar 2013 14:30", "March 15, 2013 14:30", "2013-03-15 15:30+01:00"}) {
    EXPECT_EQ(parse_date(text, Zone()), 1363357800) << text;
  }
  EXPECT_FALSE(parse_date("2013-02-30", Zone()));
  EXPECT_THAT(error_of([] { return parse_date("01/02/2013", Zone()); }), HasSubstr("day/month or month/day"));
}

TEST(Calendar, KnowsTheRepeatedAutumnHour) {
  const Zone::Instants instants = Zone("Europe/Berlin").instants({2024, 10, 27, 2, 30});
  EXPECT_EQ(instants.earlier, 1729989000);
  EXPECT_EQ(instants.later, instants.earlier + hour);
}

TEST(Text, KeepsControlCharactersFromTheTerminal) {
  EXPECT_EQ(printable("a\x1b[2J\xc2\x9b\xff\xc3\xa9"), "a\\x1b[2J\\xc2\\x9b\\xff\xc3\xa9");
}

TEST(Text, OrdersNumbersInNamesByValue) {
  EXPECT_TRUE(natural_less("n2", "n10"));
  EXPECT_FALSE(natural_less("n10", "n2"));
  EXPECT_FALSE(natural_less("n2", "n2"));
}

TEST(HostList, KeepsPaddingAndMultipliesBrackets) {
  EXPECT_THAT(expand_host_list("a[08-10,3],b2"), ElementsAre("a08", "a09", "a10", "a3", "b2"));
  EXPECT_EQ(expand_host_list("r2i[4-7]n[0-8]").size(), 36);
  EXPECT_THAT(error_of([] { return expand_host_list("n[1-1000000000]"); }), HasSubstr("more than"));
  EXPECT_THAT(error_of([] { return expand_host_list("n[3-1]"); }), HasSubstr("not a host list"));
}

TEST(HostList, ReadsBackWhatItWrites) {
  Random random(1, "hosts");
  const std::vector<std::string> all = expand_host_list("n[7-12],n[009-012],login,gpu[1-3],r[1-2]n[9-10],0,1");
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::string> some;
    std::ranges::copy_if(all, std::back_inserter(some), [&](const auto& /*name*/) { return random.chance(0.7); });
    const std::vector<NumberedName> names(some.begin(), some.end());
    std::string list;
    HostListWriter writer(list);
    for (const NumberedName& name : names) writer.add(name);
    writer.finish();
    ASSERT_EQ(expand_host_list(list), some) << list;
  }
}

TEST(Bisect, AgreesWithTheStandardLibrary) {
  std::vector<int> values(70);
  std::iota(values.begin(), values.end(), 0);
  for (int size = 0; size <= 70; ++size) {
    for (int point = 0; point <= size; ++point) {
      ASSERT_EQ(count_before(values.data(), size, [point](int value) { return value < point; }), point);
    }
  }
}

TEST(Column, CopiesShareMemoryUntilOneChanges) {
  Column<double> first(3, 1.5);
  Column<double> second = first;
  EXPECT_EQ(first.values().data(), second.values().data());
  second.set(5, 2);
  first.push_back(9);
  EXPECT_THAT(first.values(), ElementsAre(1.5, 1.5, 1.5, 9));
  EXPECT_FALSE(is_known(second[3]));
  EXPECT_EQ(second[5], 2);
  EXPECT_FALSE(is_known(second[100]));
}

TEST(Distribution, HasTheMeanOfItsClosedForm) {
  const std::vector<std::pair<const char*, double>> means{{"2m", 120},
                                                          {"uniform(2, 6)", 4},
                                                          {"exponential(1h)", hour},
                                                          {"lognormal(10, 0.5)", 10 * std::exp(0.125)},
                                                          {"gamma(3, 2)", 6},
                                                          {"weibull(2, 10)", 10 * std::tgamma(1.5)},
                                                          {"pareto(5, 4)", 5},
                                                          {"loguniform(1, 100)", 99 / std::log(100)},
                                                          {"powers_of_two(1, 8)", 3.75},
                                                          {"hyperexponential(1, 11, 0.9)", 2},
                                                          {"normal(50, 5)", 50},
                                                          {"choice(1, 1, 4)", 2}};
  for (const auto& [text, mean] : means) {
    const Distribution distribution(text);
    Random random(1, text);
    double sum = 0;
    constexpr int draws = 40000;
    for (int i = 0; i < draws; ++i) sum += distribution(random);
    EXPECT_NEAR(sum / draws, mean, 0.04 * mean) << text;
  }
  EXPECT_THAT(error_of([] { return Distribution("unifrom(1, 2)"); }), HasSubstr("did you mean 'uniform'"));
}

}  // namespace
}  // namespace gridwright
