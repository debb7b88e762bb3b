#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <unistd.h>

#include <gridwright/core/error.hpp>
#include <gridwright/formats/output.hpp>

namespace gridwright {

void Output::write(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void Output::flush() {
  if (std::fflush(stream_) != 0) fail();
}

void Output::fail() const { throw std::system_error(errno, std::generic_category(), "cannot write " + name_); }

OutputFile::OutputFile(const std::string& path) : Output(nullptr, path) {
  std::filesystem::path draft(path);
  draft_ = draft.replace_filename(fmt::format(".{}.{}.partial", draft.filename().string(), getpid())).string();
  stream_ = std::fopen(draft_.c_str(), "wb");
  if (stream_ == nullptr) throw InputError(Place{path}, "cannot create it: {}", std::strerror(errno));
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void OutputFile::close() {
  if (stream_ != nullptr && std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  close();
  if (std::rename(draft_.c_str(), name_.c_str()) != 0) fail();
  draft_.clear();
}

std::string written_text(const std::function<void(Output&)>& write) {
  struct Memory {
    char* text = nullptr;
    std::size_t size = 0;
    std::FILE* stream = open_memstream(&text, &size);

    ~Memory() {
      if (stream != nullptr) std::fclose(stream);
      std::free(text);
    }
  } memory;
  if (memory.stream == nullptr) throw std::bad_alloc();
  Output output(memory.stream, "to memory");
  write(output);
  output.flush();
  return {memory.text, memory.size};
}

}  // namespace gridwright
