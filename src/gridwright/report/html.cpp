#include <filesystem>

#include <gridwright/formats/datum_text.hpp>
#include <gridwright/report/embed.hpp>
#include <gridwright/report/html.hpp>

GRIDWRIGHT_EMBED(gridwright_report_script, "report.js");
GRIDWRIGHT_EMBED(gridwright_report_styles, "report.css");

namespace gridwright {
namespace {

constexpr std::string_view opening = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="Gridwright">
)";

constexpr std::string_view rest = R"(<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>Gridwright report</title>
<link rel="icon" href="data:,">
<style>{}</style>
<body>
<noscript>This report draws itself with JavaScript. Save it, and open it in a browser.</noscript>
<script type="application/json" id="page">{}</script>
<script>{}</script>
</body>
</html>
)";

bool is_report(const std::string& path) {
  try {
    const std::string head(Input(path).head());
    return head.empty() || head.starts_with(opening);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string page_html(const Datum& page) {
  std::string json;
  for (const char letter : to_json_line(page)) letter == '<' ? json += "\\u003c" : json += letter;
  const char* const styles = gridwright_report_styles;
  const char* const script = gridwright_report_script;
  return std::string(opening) + fmt::format(rest, styles, json, script);
}

void check_report_can_be_saved(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (path.empty()) throw InputError("the report's file has no name");
  if (fs::exists(path, missing) && !(fs::is_regular_file(path, missing) && is_report(path)))
    throw InputError(Place{path}, "this is not an earlier report, and would be overwritten; choose another name");
  const OutputFile trial(path);
}

void save_report(const std::string& path, std::string_view html) {
  check_report_can_be_saved(path);
  OutputFile file(path);
  file.write(html);
  file.commit();
}

}  // namespace gridwright
