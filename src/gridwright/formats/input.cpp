#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include <archive.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/input.hpp>

namespace gridwright {
namespace {

constexpr std::size_t head_size = std::size_t{256} << 10;
constexpr std::size_t block_size = std::size_t{128} << 10;

InputError unreadable(const std::string& name, archive* source) {
  const int code = archive_errno(source);
  if (code == ENOENT || code == EACCES || code == EIO) return {Place{name}, "cannot read it: {}", std::strerror(code)};
  const char* cause = archive_error_string(source);
  return {Place{name}, "the archive is cut short or damaged ({}); fetch or compress it again",
          cause != nullptr ? cause : "no detail"};
}

}  // namespace

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)), archive_(archive_read_new(), archive_read_free) {
  std::error_code no_size;
  if (std::filesystem::is_directory(path, no_size)) throw InputError(Place{name_}, "this is a folder, not a file");
  const std::size_t size = std::filesystem::file_size(path, no_size);
  file_size_ = no_size ? 0 : size;

  archive* source = archive_.get();
  archive_read_support_filter_gzip(source);
  archive_read_support_filter_bzip2(source);
  archive_read_support_filter_xz(source);
  archive_read_support_filter_zstd(source);
  archive_read_support_format_raw(source);
  archive_read_support_format_empty(source);
  if (archive_read_open_filename(source, path == "-" ? nullptr : path.c_str(), block_size) != ARCHIVE_OK) {
    throw unreadable(name_, source);
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(source, &entry);
  if (status != ARCHIVE_OK && status != ARCHIVE_EOF) throw unreadable(name_, source);
  if (status == ARCHIVE_EOF) archive_.reset();
  if (archive_ && path != "-" && file_size_ > head_size && archive_filter_code(source, 0) == ARCHIVE_FILTER_NONE) {
    plain_.reset(std::fopen(path.c_str(), "rb"));
    if (plain_) archive_.reset();
  }
  decode();
}

Input::Input(std::string name, std::string text)
    : name_(std::move(name)), archive_(nullptr, archive_read_free), buffer_(std::move(text)) {
  decode();
}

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
  std::size_t filled = 0;
  if (plain_) {
    filled = std::fread(into, 1, capacity, plain_.get());
    if (std::ferror(plain_.get()) != 0) throw InputError(Place{name_}, "cannot read it: {}", std::strerror(errno));
    if (filled < capacity) plain_.reset();
  }
  while (archive_ && filled < capacity) {
    const la_ssize_t got = archive_read_data(archive_.get(), into + filled, capacity - filled);
    if (got < 0) throw unreadable(name_, archive_.get());
    if (got == 0) archive_.reset();
    filled += got;
  }
  return filled;
}

std::string_view Input::head() {
  if (has_more() && buffer_.size() - consumed_ < head_size) {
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
  while (has_more() && all.size() <= most_bytes) {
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

std::size_t Input::expected_size() const {
  if (!archive_) return plain_ ? file_size_ : 0;
  const auto packed = static_cast<double>(archive_filter_bytes(archive_.get(), -1));
  const auto unpacked = static_cast<double>(archive_filter_bytes(archive_.get(), 0));
  return packed > 0 ? static_cast<std::size_t>(static_cast<double>(file_size_) * unpacked / packed) : 0;
}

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
