#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/study/own/policy_keys.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {

Setting& declared_at(Setting& root, std::string_view key) {
  Setting* setting = &root;
  while (!key.empty()) setting = &*std::ranges::find(setting->members, take_until(key, '.'), &Setting::name);
  return *setting;
}

Setting& table_around(Setting& root, std::string_view key) { return declared_at(root, key.substr(0, key.rfind('.'))); }

const Setting& declaration_of_any_program() {
  static const Setting lenient = [] {
    Setting root = scenario_declaration();
    for (const std::string_view keys :
         {scheduler_keys, priority_keys, strategy_keys, predictor_keys, optimiser_keys, cost_keys, balancer_keys}) {
      for (const std::string_view key : split(keys, " ")) {
        declared_at(root, key).choices.push_back(any_name);
        table_around(root, key).members.push_back({any_name, SettingType::open});
      }
    }
    return root;
  }();
  return lenient;
}

}  // namespace gridwright
