#include <fmt/core.h>

#include <gridwright/report/embed.hpp>
#include <gridwright/ui/page.hpp>

GRIDWRIGHT_EMBED(gridwright_modeller_script, "modeller.js");
GRIDWRIGHT_EMBED(gridwright_modeller_styles, "modeller.css");

namespace gridwright::ui {
namespace {

constexpr std::string_view page = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-src 'self'; form-action 'none'; base-uri 'none'">
<title>Gridwright modeller</title>
<link rel="icon" href="data:,">
<style>{}</style>
<body>
<noscript>The modeller needs JavaScript.</noscript>
<script src="/modeller.js?token={}"></script>
</body>
</html>
)";

}  // namespace

std::string modeller_html(const std::string& token) {
  const char* const styles = gridwright_modeller_styles;
  return fmt::format(page, styles, token);
}

std::string modeller_script() { return gridwright_modeller_script; }

}  // namespace gridwright::ui
