#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>
#include <new>
#include <system_error>

#include <archive.h>
#include <unistd.h>
#include <zlib.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/paths.hpp>
#include <gridwright/formats/unpacked_file.hpp>

namespace gridwright {
namespace {

constexpr std::size_t block_size = std::size_t{64} << 10;
constexpr std::size_t most_unchecked = std::size_t{128} << 20;
constexpr double most_expansion = 1000;
constexpr const char* other_bytes = "other bytes follow its end";

InputError damaged_archive(const std::string& name, const char* cause) {
  return {Place{name}, "the archive is cut short or damaged ({}); fetch or compress it again",
          cause != nullptr ? cause : "no detail"};
}

/// A file, inflated if it is gzip. libarchive checks no gzip CRC, and `gzread` hides what follows the last member.
class InflatedFile {
 public:
  InflatedFile(const std::string& path, const std::string& name)
      : name_(name), file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"), close) {
    if (!file_) throw unreadable();
    refill();
    is_gzip_ = stream_.avail_in >= 2 && block_[0] == gzip_mark[0] && block_[1] == gzip_mark[1];
    constexpr int gzip_only = 16;
    if (is_gzip_ && inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  }
  InflatedFile(const InflatedFile&) = delete;
  InflatedFile& operator=(const InflatedFile&) = delete;
  ~InflatedFile() { inflateEnd(&stream_); }

  std::size_t read(char* into, std::size_t capacity) {
    if (is_gzip_) return read_members(into, capacity);
    const std::size_t held = std::min<std::size_t>(stream_.avail_in, capacity);
    std::memcpy(into, stream_.next_in, held);
    consume(held);
    return held + read_file(into + held, capacity - held);
  }

  /// Only for an ordinary file.
  void restart() {
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw unreadable();
    taken_ = stream_.avail_in = 0;
    is_in_member_ = false;
  }

  [[nodiscard]] bool is_gzip() const { return is_gzip_; }
  [[nodiscard]] std::size_t bytes_used() const { return taken_ - stream_.avail_in; }

 private:
  static constexpr std::array<Bytef, 2> gzip_mark{0x1f, 0x8b};

  static int close(std::FILE* file) { return std::fclose(file); }

  std::size_t read_members(char* into, std::size_t capacity) {
    stream_.next_out = reinterpret_cast<Bytef*>(into);
    stream_.avail_out = static_cast<uInt>(capacity);
    while (stream_.avail_out > 0 && (stream_.avail_in > 0 || refill())) {
      if (is_in_member_) {
        const int status = inflate(&stream_, Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) throw std::bad_alloc();
        if (status != Z_OK && status != Z_STREAM_END) throw damaged_archive(name_, stream_.msg);
        is_in_member_ = status == Z_OK;
      } else if (*stream_.next_in == 0) {
        consume(1);  // Tapes and tar pad with zeros.
      } else {
        if (*stream_.next_in != gzip_mark[0]) throw damaged_archive(name_, other_bytes);
        inflateReset(&stream_);
        is_in_member_ = true;
      }
    }
    if (stream_.avail_out > 0 && is_in_member_) throw damaged_archive(name_, "it ends too soon");
    return capacity - stream_.avail_out;
  }

  bool refill() {
    stream_.next_in = block_.data();
    stream_.avail_in = static_cast<uInt>(read_file(block_.data(), block_.size()));
    return stream_.avail_in > 0;
  }

  void consume(std::size_t bytes) {
    stream_.next_in += bytes;
    stream_.avail_in -= static_cast<uInt>(bytes);
  }

  std::size_t read_file(void* into, std::size_t capacity) {
    if (std::feof(file_.get()) != 0) return 0;
    const std::size_t filled = std::fread(into, 1, capacity, file_.get());
    if (std::ferror(file_.get()) != 0) throw unreadable();
    taken_ += filled;
    return filled;
  }

  [[nodiscard]] InputError unreadable() const { return {Place{name_}, "cannot read it: {}", std::strerror(errno)}; }

  const std::string& name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::array<Bytef, block_size> block_;
  z_stream stream_{};
  std::size_t taken_ = 0;
  bool is_gzip_ = false;
  bool is_in_member_ = false;
};

}  // namespace

/// libarchive over the inflated file.
class UnpackedFile::Layers {
 public:
  Layers(const std::string& path, std::string name, std::size_t file_size)
      : name_(std::move(name)), file_size_(file_size), file_(path, name_) {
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
    const bool is_plain = archive_filter_code(source, 0) == ARCHIVE_FILTER_NONE && file_size_ > 4 * block_size;
    if (is_plain) file_.restart();
    if (is_empty || is_plain) archive_.reset();
  }

  std::size_t read(char* into, std::size_t capacity) {
    std::size_t filled = archive_ ? 0 : file_.read(into, capacity);
    for (la_ssize_t got = 1; archive_ && got > 0 && filled < capacity; filled += got) {
      got = check(archive_read_data(archive_.get(), into + filled, capacity - filled));
    }
    unpacked_ += filled;
    if (unpacked_ > most_unchecked && expansion() > most_expansion) {
      throw InputError(Place{name_},
                       "the archive unpacks to over {} times its size; if it is meant to, unpack it first",
                       format_number(most_expansion));
    }
    // libarchive stops without a word where the next member of a joined archive has lost its signature.
    if (archive_ && filled < capacity && (archived() < passed_on_ || file_.read(block_.data(), 1) > 0))
      throw damaged_archive(name_, other_bytes);
    return filled;
  }

  [[nodiscard]] std::size_t expected_size() const {
    return expansion() > most_expansion ? 0 : static_cast<std::size_t>(static_cast<double>(file_size_) * expansion());
  }

  [[nodiscard]] std::size_t file_size() const { return file_size_; }

 private:
  [[nodiscard]] double expansion() const {
    const std::size_t packed = archive_ && !file_.is_gzip() ? archived() : file_.bytes_used();
    return static_cast<double>(unpacked_) / static_cast<double>(std::max<std::size_t>(packed, 1));
  }

  static la_ssize_t next_block(archive* /*source*/, void* self, const void** bytes) {
    Layers& layers = *static_cast<Layers*>(self);
    try {
      *bytes = layers.block_.data();
      const std::size_t filled = layers.file_.read(layers.block_.data(), layers.block_.size());
      layers.passed_on_ += filled;
      return static_cast<la_ssize_t>(filled);
    } catch (...) {
      layers.fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  /// How much libarchive has used of what was passed on to it.
  [[nodiscard]] std::size_t archived() const {
    return std::max<std::int64_t>(archive_filter_bytes(archive_.get(), -1), 0);
  }

  la_ssize_t check(la_ssize_t status) {
    if (fault_) std::rethrow_exception(fault_);
    if (status < 0 && archive_errno(archive_.get()) == ENOMEM) throw std::bad_alloc();
    if (status < 0) throw damaged_archive(name_, archive_error_string(archive_.get()));
    return status;
  }

  std::string name_;
  std::size_t file_size_;
  std::size_t passed_on_ = 0;
  std::size_t unpacked_ = 0;
  InflatedFile file_;
  std::array<char, block_size> block_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  std::exception_ptr fault_;  ///< Exceptions must not pass through libarchive.
};

UnpackedFile::UnpackedFile(const std::string& path, const std::string& name) {
  check_path_is_allowed(path);
  std::error_code no_size;
  if (std::filesystem::is_directory(path, no_size)) throw InputError(Place{name}, "this is a folder, not a file");
  const std::size_t size = std::filesystem::file_size(path, no_size);
  layers_ = std::make_unique<Layers>(path, name, no_size || path == "-" ? 0 : size);
}

UnpackedFile::~UnpackedFile() = default;

std::size_t UnpackedFile::read(char* into, std::size_t capacity) { return layers_->read(into, capacity); }

std::size_t UnpackedFile::file_size() const { return layers_->file_size(); }

std::size_t UnpackedFile::expected_size() const { return layers_->expected_size(); }

}  // namespace gridwright
