#include <array>
#include <filesystem>
#include <mutex>
#include <system_error>

#include <httplib.h>
#include <unistd.h>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/ui/examples.hpp>
#include <gridwright/ui/folder.hpp>
#include <gridwright/ui/form.hpp>
#include <gridwright/ui/page.hpp>
#include <gridwright/ui/runs.hpp>
#include <gridwright/ui/server.hpp>

namespace gridwright::ui {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* html_type = "text/html; charset=utf-8";
constexpr const char* text_type = "text/plain; charset=utf-8";

std::string random_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot draw a token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

/// Takes as long wherever the two differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= given[i] ^ secret[i];
  return difference == 0;
}

/// Why a request is not answered; empty if it is.
std::string_view refusal(const Request& request, const std::string& host, const std::string& token) {
  if (request.get_header_value_count("Host") != 1 || request.get_header_value("Host") != host)
    return "The modeller answers only at the address that it printed.\n";
  for (auto [origin, end] = request.headers.equal_range("Origin"); origin != end; ++origin) {
    if (origin->second != "http://" + host) return "The modeller answers only its own page.\n";
  }
  if (is_same_secret(request.get_param_value("token"), token)) return {};
  return "Open the whole address that 'gridwright ui' printed, with its token.\n";
}

/// The library would compress a plain body, which takes seconds for a report and saves nothing within one machine.
void reply(Response& response, std::string text, const char* type) {
  const std::size_t size = text.size();
  response.set_content_provider(
      size, type, [whole = std::move(text)](std::size_t offset, std::size_t length, const httplib::DataSink& sink) {
        return offset <= whole.size() && sink.write(whole.data() + offset, std::min(length, whole.size() - offset));
      });
}

void reply_with_fault(const Request& /*request*/, Response& response, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& fault) {
    const bool is_users = dynamic_cast<const InputError*>(&fault) != nullptr ||
                          dynamic_cast<const std::filesystem::filesystem_error*>(&fault) != nullptr;
    response.status = is_users ? 400 : 500;
    response.set_content(fault.what(), text_type);
  }
}

/// Every call is a POST of one JSON record, and is answered with JSON.
void add_calls(httplib::Server& server, Runs& runs, std::mutex& writing, const std::string& file) {
  const auto on = [&server](const std::string& name, std::function<Datum(const Datum&)> call) {
    server.Post("/api/" + name, [answer = std::move(call)](const Request& request, Response& response) {
      Input body("the request", request.body);
      reply(response, to_json_line(answer(read_json(body))), "application/json");
    });
  };
  on("start", [&](const Datum&) {
    Datum start = Datum().set("folder", std::filesystem::current_path().string()).set("file", file);
    return start.set("declaration", form_declaration()).set("examples", example_list());
  });
  on("files", [](const Datum&) { return file_list(); });
  on("open", [](const Datum& asked) { return open_file(asked["file"].text()); });
  on("example", [&](const Datum& asked) {
    const std::scoped_lock lock(writing);
    return open_example(asked["name"].text());
  });
  on("save", [&](const Datum& asked) {
    const std::scoped_lock lock(writing);
    return save_file(asked["file"].text(), asked["scenario"], asked["seal"].text());
  });
  on("check", [&](const Datum& asked) { return runs.check(asked["scenario"]); });
  on("run", [&](const Datum& asked) { return runs.run(asked["scenario"], asked["label"].text()); });
  on("progress", [&](const Datum&) { return runs.progress(); });
  on("results", [&](const Datum&) { return runs.results(); });
  on("cancel", [&](const Datum&) {
    runs.cancel();
    return Datum();
  });
}

void add_pages(httplib::Server& server, const Runs& runs, const std::string& token) {
  server.Get("/", [&](const Request&, Response& response) { reply(response, modeller_html(token), html_type); });
  server.Get("/modeller\\.js", [](const Request&, Response& response) {
    reply(response, modeller_script(), "text/javascript; charset=utf-8");
  });
  server.Get("/report", [&](const Request& request, Response& response) {
    const std::string ids = request.get_param_value("runs");
    reply(response, runs.report(split(ids, ",")), html_type);
  });
}

}  // namespace

void serve(const std::string& file, const std::function<void(const std::string&)>& on_ready) {
  constexpr std::size_t most_request_bytes = std::size_t{32} << 20;
  confine_files_to(".");
  if (!file.empty()) open_file(file);

  httplib::Server server;
  // By default the library lets another process share the port.
  server.set_socket_options([](auto /*socket*/) {});
  const int port = server.bind_to_any_port("127.0.0.1");
  if (port < 0) throw std::system_error(errno, std::generic_category(), "cannot listen on 127.0.0.1");
  const std::string host = fmt::format("127.0.0.1:{}", port);
  const std::string token = random_token();

  // A refused request's body is left unread, and must not be taken for a next request.
  server.set_keep_alive_max_count(1);
  server.set_payload_max_length(most_request_bytes);
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Content-Security-Policy", "frame-ancestors 'self'"},
                              {"Referrer-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"}});
  server.set_exception_handler(reply_with_fault);
  server.set_pre_routing_handler([&](const Request& request, Response& response) {
    const std::string_view cause = refusal(request, host, token);
    if (cause.empty()) return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content(cause.data(), cause.size(), text_type);
    return httplib::Server::HandlerResponse::Handled;
  });

  Runs runs;
  std::mutex writing;
  add_pages(server, runs, token);
  add_calls(server, runs, writing, file);
  on_ready(fmt::format("http://{}/?token={}", host, token));
  if (!server.listen_after_bind()) throw std::runtime_error("the modeller can no longer accept connections");
}

}  // namespace gridwright::ui
