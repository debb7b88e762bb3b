#pragma once

#include <string>
#include <string_view>

// What terminals, web pages and word processors add to a text.
namespace gridwright {

/// Whether a line is a shell's prompt, with or without a command, or the fence of a Markdown block.
bool frames_pasted_text(std::string_view line);

/// Like `trim`, and also takes no-break spaces, byte-order marks and the Ctrl-Z that `copy` leaves.
std::string_view trim_unseen(std::string_view text);

/// The text with plain blanks for no-break spaces, and without the marks that `trim_unseen` takes.
std::string with_plain_blanks(std::string text);

/// The remedy if a line that was refused has typographic quotes or no-break spaces; else empty.
std::string_view look_alike_remedy(std::string_view line);

/// The same, for the character at which a parser stopped.
std::string_view look_alike_at(std::string_view text, std::size_t offset);

}  // namespace gridwright
