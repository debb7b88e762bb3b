#include <cstdlib>
#include <new>

#include <sys/mman.h>

#include <gridwright/core/column.hpp>

namespace gridwright {

std::shared_ptr<void> allocate_column(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= huge_page / 4;
  if (is_large) bytes = (bytes + huge_page - 1) / huge_page * huge_page;
  void* memory = is_large ? std::aligned_alloc(huge_page, bytes) : std::malloc(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return {memory, std::free};
}

const Names& NameColumn::names() const {
  static const Names none;
  return names_ ? *names_ : none;
}

NameId NameColumn::intern(std::string_view name) {
  if (names_.use_count() != 1) {
    if (const auto id = names().find(name)) return *id;
    names_ = std::make_shared<Names>(names());
  }
  return names_->intern(name);
}

void NameColumn::append(std::size_t first, const NameColumn& other) {
  if (other.empty()) return;
  std::vector<NameId> ours(other.names().size());
  for (NameId theirs = 0; theirs < ours.size(); ++theirs) ours[theirs] = intern(other.names()[theirs]);
  ids_.append(first, other.ids_);
  for (NameId& id : ids_.edit().subspan(first)) id = ours[id];
}

NameColumn NameColumn::select(std::span<const Row> rows) const {
  NameColumn chosen;
  chosen.ids_ = ids_.select(rows);
  chosen.names_ = names_;
  return chosen;
}

void TextColumn::reserve(std::size_t rows) {
  if (!empty()) letters_.reserve(rows * (letters_.size() / size() + 2));
  ends_.reserve(rows);
}

void TextColumn::resize(std::size_t rows) {
  ends_.resize(rows, letters_.size());
  letters_.resize(rows == 0 ? 0 : ends_[rows - 1]);
}

void TextColumn::append(std::size_t first, const TextColumn& other) {
  if (other.empty()) return;
  resize(first);
  const std::size_t shift = letters_.size();
  letters_.extend(other.letters_.values());
  ends_.extend(other.ends_.values());
  for (std::size_t& end : ends_.edit().subspan(first)) end += shift;
}

TextColumn TextColumn::select(std::span<const Row> rows) const {
  TextColumn chosen;
  if (empty()) return chosen;
  chosen.letters_.reserve(letters_.size());
  chosen.ends_.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) chosen.set(i, (*this)[rows[i]]);
  return chosen;
}

}  // namespace gridwright
