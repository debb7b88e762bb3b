#include <gtest/gtest.h>

#include <gridwright/core/datum.hpp>

namespace gridwright {
namespace {

TEST(Datum, KeepsOrderAndReplacesValuesAtAnySize) {
  Datum record;
  for (int key = 300; key > 0; --key) record.set(std::to_string(key), key).set("300", -key);
  ASSERT_EQ(record.keys().size(), 300);
  EXPECT_EQ(record.keys()[100], "200");
  EXPECT_EQ(record["300"].number(), -1);
  for (int key = 1; key < 300; ++key) EXPECT_EQ(record[std::to_string(key)].number(), key);
  EXPECT_TRUE(record["0"].is_null());
}

TEST(Datum, AChangeLeavesItsCopiesAlone) {
  Datum record = Datum().set("a", 1);
  const Datum before = record;
  record.set("a", 2).set("self", record);
  EXPECT_EQ(before["a"].number(), 1);
  EXPECT_EQ(record["self"]["a"].number(), 2);
  EXPECT_TRUE(record["self"]["self"].is_null());
}

TEST(Datum, ARowOfAListGainsAKeyAlone) {
  Datum rows;
  for (int row = 0; row < 3; ++row) {
    Datum record;
    record.set("a", row);
    rows.push_back(std::move(record));
  }
  Datum last = rows.items().back();
  last.set("b", 1);
  EXPECT_EQ(last.keys().size(), 2);
  for (const Datum& row : rows.items()) EXPECT_EQ(row.keys(), std::vector<std::string>{"a"});
}

}  // namespace
}  // namespace gridwright
