#pragma once

#include <string>

// The modeller's page, as it is bundled from web/src/modeller.
namespace gridwright::ui {

/// It loads its script from `/modeller.js`, with this token.
std::string modeller_html(const std::string& token);

std::string modeller_script();

}  // namespace gridwright::ui
