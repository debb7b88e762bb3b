#include <algorithm>
#include <utility>

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/typed_text.hpp>
#include <gridwright/formats/unpacked_file.hpp>

namespace gridwright {
namespace {

constexpr std::size_t head_size = std::size_t{256} << 10;

/// Whether the last line has as many cells as the one above it. A row may begin as a prompt does.
bool ends_with_row(std::string_view text) {
  const std::size_t cut = text.rfind('\n');
  if (cut == std::string_view::npos) return false;
  const std::string_view before = text.substr(0, cut);
  const std::string_view above = before.substr(before.rfind('\n') + 1);
  return std::ranges::any_of(std::string_view(",;\t|"), [&](char separator) {
    const auto count = std::ranges::count(text.substr(cut), separator);
    return count > 0 && count == std::ranges::count(above, separator);
  });
}

/// Empties the lines of prompts round a text that was copied from a terminal. It begins at `start` in the buffer.
void clear_frame(std::string& buffer, std::size_t start, bool holds_the_end) {
  const auto clear = [&](std::string_view line) {
    if (!frames_pasted_text(line)) return false;
    buffer.erase(line.data() - buffer.data(), line.size());
    return true;
  };
  const auto text = [&] { return trim(std::string_view(buffer).substr(start)); };
  constexpr int most_lines = 5;
  for (int line = 0; line < most_lines && clear(text().substr(0, text().find('\n')));) ++line;
  const auto clear_last = [&] { return !ends_with_row(text()) && clear(text().substr(text().rfind('\n') + 1)); };
  for (int line = 0; line < most_lines && holds_the_end && clear_last();) ++line;
}

}  // namespace

class Input::Source : public UnpackedFile {
  using UnpackedFile::UnpackedFile;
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
    throw NotText(Place{name_, 1 + count_lines(start.substr(0, nul))},
                  "this is a binary file, not text; save a spreadsheet as CSV, text as UTF-8, and unpack zip or tar");
  }
  // Spreadsheets on a Mac end lines with a carriage return alone.
  if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos) {
    buffer_ = read_all();
    std::ranges::replace(buffer_, '\r', '\n');
  }
  clear_frame(buffer_, consumed_, !source_);
}

std::size_t Input::unpack(char* into, std::size_t capacity) {
  const std::size_t filled = source_ ? source_->read(into, capacity) : 0;
  if (filled < capacity) source_.reset();
  return filled;
}

std::string_view Input::head() {
  if (source_ && buffer_.size() - consumed_ < head_size) {
    buffer_.erase(0, std::exchange(consumed_, 0));
    // In two steps, since clearing the whole would cost more than reading a small file.
    for (const std::size_t size : {head_size / 32, head_size}) {
      const std::size_t kept = buffer_.size();
      if (!source_ || kept >= size) continue;
      buffer_.resize(size);
      buffer_.resize(kept + unpack(buffer_.data() + kept, size - kept));
    }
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
  const bool is_too_large = source_ && source_->file_size() > most_bytes;
  while (source_ && !is_too_large && all.size() <= most_bytes) {
    const std::size_t kept = all.size();
    all.resize(kept + head_size);
    all.resize(kept + unpack(all.data() + kept, head_size));
  }
  if (is_too_large || all.size() > most_bytes) {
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
