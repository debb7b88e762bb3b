#include <cstdio>
#include <string_view>
#include <vector>

#include <gridwright/ui/server.hpp>
#include <gridwright/ui/worker.hpp>

#include "exit_status.hpp"

int main(int argc, char** argv) {
  using namespace gridwright;
  const std::vector<std::string_view> words(argv + 1, argv + argc);
  return cli::exit_status_of([&] {
    if (words.size() == 1 && words[0] == ui::worker_role) return ui::work();
    if (words.size() != 2 || words[0] != "serve") throw InputError("start the modeller with 'gridwright ui'");
    ui::serve(std::string(words[1]), [](const std::string& address) {
      std::puts(address.c_str());
      std::fflush(stdout);
      std::fputs("Open that address in a browser. Ctrl+C stops the modeller.\n", stderr);
    });
  });
}
