#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <exception>
#include <filesystem>
#include <system_error>
#include <utility>

#include <archive.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unistd.h>
#include <zlib.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/paths.hpp>

namespace gridwright {
namespace {

constexpr std::size_t head_size = std::size_t{256} << 10;

InputError damaged_archive(const std::string& name, const char* cause) {
  return {Place{name}, "the archive is cut short or damaged ({}); fetch or compress it again",
          cause != nullptr ? cause : "no detail"};
}

}  // namespace

/// The bytes of a file, unpacked. zlib reads it first, and passes on what is not gzip: libarchive checks no gzip CRC.
class Input::Source {
 public:
  Source(const std::string& path, std::string name) : name_(std::move(name)) {
    check_path_is_allowed(path);
    std::error_code no_size;
    if (std::filesystem::is_directory(path, no_size)) throw InputError(Place{name_}, "this is a folder, not a file");
    if (const std::size_t size = std::filesystem::file_size(path, no_size); !no_size) file_size_ = size;
    file_.reset(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"));
    if (!file_) throw unreadable();

    archive* source = archive_.get();
    archive_read_support_filter_gzip(source);
    archive_read_support_filter_bzip2(source);
    archive_read_support_filter_xz(source);
    archive_read_support_filter_zstd(source);
    archive_read_support_format_raw(source);
    archive_read_support_format_empty(source);
    archive_entry* entry = nullptr;
    check(archive_read_open(source, this, nullptr, next_block, nullptr));
    const bool is_empty = check(archive_read_next_header(source, &entry)) == ARCHIVE_EOF;
    // The archive would copy every byte of a plain file once more.
    const bool is_plain = archive_filter_code(source, 0) == ARCHIVE_FILTER_NONE && file_size_ > head_size;
    if (is_empty || (is_plain && gzrewind(file_.get()) == 0)) archive_.reset();
  }

  /// Fewer bytes than `capacity` only at the end.
  std::size_t read(char* into, std::size_t capacity) {
    std::size_t filled = archive_ ? 0 : read_file(into, capacity);
    for (la_ssize_t got = 1; archive_ && got > 0 && filled < capacity; filled += got) {
      got = check(archive_read_data(archive_.get(), into + filled, capacity - filled));
    }
    unpacked_ += filled;
    // Both libraries stop without a word where the next member of a joined archive has lost its signature.
    if (filled < capacity && packed() < file_size_) throw damaged_archive(name_, "other bytes follow its end");
    return filled;
  }

  [[nodiscard]] std::size_t expected_size() const {
    const double expansion = static_cast<double>(unpacked_) / static_cast<double>(std::max<std::size_t>(packed(), 1));
    return static_cast<std::size_t>(static_cast<double>(file_size_) * expansion);
  }

 private:
  static la_ssize_t next_block(archive* /*source*/, void* self, const void** bytes) {
    Source& source = *static_cast<Source*>(self);
    try {
      *bytes = source.block_.data();
      return static_cast<la_ssize_t>(source.read_file(source.block_.data(), source.block_.size()));
    } catch (...) {
      source.fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::size_t read_file(char* into, std::size_t capacity) {
    const std::size_t filled = gzfread(into, 1, capacity, file_.get());
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw unreadable();
    if (status != Z_OK) throw damaged_archive(name_, status == Z_BUF_ERROR ? "it ends too soon" : zError(status));
    return filled;
  }

  /// How much of the file has been used.
  [[nodiscard]] std::size_t packed() const {
    const bool is_filtered = archive_ && gzdirect(file_.get()) == 1;
    return std::max<std::int64_t>(is_filtered ? archive_filter_bytes(archive_.get(), -1) : gzoffset(file_.get()), 0);
  }

  la_ssize_t check(la_ssize_t status) {
    if (fault_) std::rethrow_exception(fault_);
    if (status < 0) throw damaged_archive(name_, archive_error_string(archive_.get()));
    return status;
  }

  [[nodiscard]] InputError unreadable() const { return {Place{name_}, "cannot read it: {}", std::strerror(errno)}; }

  std::string name_;
  std::size_t file_size_ = 0;
  std::size_t unpacked_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
  std::array<char, std::size_t{64} << 10> block_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr fault_;  ///< Exceptions must not pass through libarchive.
};

void Input::Closer::operator()(Source* source) const { delete source; }

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)), source_(new Source(path, name_)) {
  decode();
}

Input::Input(std::string name, std::string text) : name_(std::move(name)), buffer_(std::move(text)) { decode(); }

void Input::decode() {
  std::int32_t mark_length = 0;
  UErrorCode status = U_ZERO_ERROR;
  std::string_view start = head();
  const char* encoding =
      ucnv_detectUnicodeSignature(start.data(), static_cast<std::int32_t>(start.size()), &mark_length, &status);
  consumed_ += mark_length;
  if (encoding != nullptr && std::string_view(encoding) != "UTF-8") {
    const std::string wide = read_all();
    icu::UnicodeString(wide.data(), static_cast<std::int32_t>(wide.size()), encoding).toUTF8String(buffer_);
  }

  start = head();
  if (const std::size_t nul = start.substr(0, 1024).find('\0'); nul != std::string_view::npos) {
    throw NotText(Place{name_, 1 + count_lines(start.substr(0, nul))}, "this is a binary file, not text; {}",
                  start.starts_with("PK") ? "unzip it, or save the spreadsheet as CSV"
                                          : "give a text file, plain or as gz, bz2, xz or zst");
  }
  // Spreadsheets on a Mac end lines with a carriage return alone.
  if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos) {
    buffer_ = read_all();
    std::ranges::replace(buffer_, '\r', '\n');
  }
}

std::size_t Input::unpack(char* into, std::size_t capacity) {
  const std::size_t filled = source_ ? source_->read(into, capacity) : 0;
  if (filled < capacity) source_.reset();
  return filled;
}

std::string_view Input::head() {
  if (source_ && buffer_.size() - consumed_ < head_size) {
    buffer_.erase(0, std::exchange(consumed_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(head_size);
    buffer_.resize(kept + unpack(buffer_.data() + kept, head_size - kept));
  }
  return std::string_view(buffer_).substr(consumed_);
}

void Input::skip(std::size_t bytes) {
  const std::string_view skipped = std::string_view(buffer_).substr(consumed_, bytes);
  line_ += count_lines(skipped);
  consumed_ += skipped.size();
}

std::size_t Input::read(char* into, std::size_t capacity) {
  const std::size_t buffered = buffer_.copy(into, capacity, consumed_);
  consumed_ += buffered;
  return buffered + unpack(into + buffered, capacity - buffered);
}

std::string Input::read_all(std::size_t most_bytes) {
  std::string all = std::exchange(buffer_, {}).substr(std::exchange(consumed_, 0));
  while (source_ && all.size() <= most_bytes) {
    const std::size_t kept = all.size();
    all.resize(kept + head_size);
    all.resize(kept + unpack(all.data() + kept, head_size));
  }
  if (all.size() > most_bytes) {
    throw InputError(Place{name_}, "larger than the {} MiB allowed for a file of this kind",
                     format_number(static_cast<double>(most_bytes) / mebibyte));
  }
  return all;
}

std::size_t Input::expected_size() const { return source_ ? source_->expected_size() : 0; }

std::size_t count_lines(std::string_view text) {
  // Fixed-size blocks with a narrow counter are what the compiler turns into vector instructions.
  constexpr std::size_t block = 128;
  std::size_t lines = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += text[i] == '\n' ? 1 : 0;
    lines += in_block;
  }
  return lines + std::ranges::count(text, '\n');
}

}  // namespace gridwright
