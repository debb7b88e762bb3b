#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/held_signals.hpp>
#include <gridwright/formats/output.hpp>

namespace gridwright {

namespace fs = std::filesystem;

void Output::write(std::string_view text) {
  if (!text.empty() && std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void Output::flush() {
  if (std::fflush(stream_) != 0) fail();
}

void Output::fail() const { throw std::system_error(errno, std::generic_category(), "cannot write " + name_); }

OutputFile::OutputFile(const std::string& path)
    : Output(nullptr, printable(path)), path_(path), draft_(draft_of(path)) {
  if (path.empty()) throw InputError("the file to write has no name");
  const fs::path folder = fs::absolute(path).parent_path();
  struct stat earlier{};
  const bool replaces = stat(path.c_str(), &earlier) == 0;
  if (!replaces && errno != ENOENT) refuse_to_create(path, errno);
  // /dev/stdout can lead to an ordinary file, but it is the link that would be replaced.
  if (replaces && (!S_ISREG(earlier.st_mode) || folder == "/dev"))
    throw InputError(Place{name_}, "this is not an ordinary file; choose another name");

  constexpr mode_t anyone = 0666;
  const mode_t mode = replaces ? earlier.st_mode & ACCESSPERMS : anyone;
  int file = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  is_named_ = file < 0;
  if (is_named_) {
    unlink(draft_.c_str());
    file = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  }
  if (file < 0) refuse_to_create(path, errno);
  if (replaces) fchmod(file, mode);
  struct stat own{};
  fstat(file, &own);
  inode_ = own.st_ino;
  stream_ = fdopen(file, "wb");
  if (stream_ == nullptr) throw std::bad_alloc();
}

OutputFile::~OutputFile() {
  if (owns_draft()) unlink(draft_.c_str());
  if (stream_ != nullptr) std::fclose(stream_);
}

bool OutputFile::owns_draft() const {
  struct stat draft{};
  return is_named_ && lstat(draft_.c_str(), &draft) == 0 && draft.st_ino == inode_;
}

void OutputFile::close() {
  if (stream_ != nullptr) flush();
  if (!is_named_) {
    unlink(draft_.c_str());
    const std::string nameless = fmt::format("/proc/self/fd/{}", fileno(stream_));
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    is_named_ = true;
  }
  if (!owns_draft()) throw std::runtime_error(fmt::format("cannot write {}: another run is writing it", name_));
  if (stream_ != nullptr && std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
}

void OutputFile::commit() {
  const HeldSignals held;
  close();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
  release();
}

void OutputFile::release() { is_named_ = false; }

std::string draft_of(const std::string& path) {
  constexpr std::size_t longest_stem = 240;
  fs::path draft(path);
  return draft.replace_filename(fmt::format(".{}.partial", draft.filename().string().substr(0, longest_stem))).string();
}

void refuse_to_create(const std::string& path, int error_number) {
  if (contains(std::array{ENOSPC, EDQUOT, EIO, EMFILE, ENFILE, ENOMEM}, error_number))
    throw std::system_error(error_number, std::generic_category(), "cannot write " + printable(path));
  throw InputError(Place{printable(path)}, "cannot create it: {}", std::generic_category().message(error_number));
}

void create_folder(const std::string& path) {
  std::error_code fault;
  fs::create_directories(path, fault);
  if (fault) refuse_to_create(path, fault.value());
}

bool is_among(const std::string& path, std::span<const std::string> files) {
  std::error_code missing;
  const auto full = [&](const std::string& name) { return fs::weakly_canonical(fs::absolute(name, missing), missing); };
  const fs::path whole = full(path);
  return std::ranges::any_of(files, [&](const std::string& file) {
    if (file == "-") return fs::equivalent(path, "/dev/stdin", missing);
    return fs::equivalent(path, file, missing) ||
           (whole.filename() == fs::path(file).filename() && whole == full(file));
  });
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
