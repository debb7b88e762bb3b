#pragma once

/// Defines `name` as the text of a bundle from web/. A compiler would take seconds over it as a literal. Use it outside
/// any namespace.
#define GRIDWRIGHT_EMBED(name, bundle)                                                                     \
  asm(".pushsection .rodata\n" #name ": .incbin \"" GRIDWRIGHT_BUNDLES bundle "\"\n.byte 0\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name[]  // NOLINT(bugprone-macro-parentheses)
