package dev.berth.core.decision;

import org.jspecify.annotations.Nullable;

/** Bounds the text that records keep, since labels and annotations end up in it. */
final class Text {
  /** An Event's note has the same limit. */
  static final int LONGEST = 1024;

  static final int ONE_LINE = 200;

  private static final int STRING_BYTES = 48;

  private Text() {}

  static String clip(String text) {
    return clip(text, LONGEST);
  }

  static String clip(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    int end = most - "...".length();
    return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + "...";
  }

  /** No less than the heap that the text takes. */
  static int bytes(@Nullable String text) {
    return text == null || text.isEmpty() ? 0 : STRING_BYTES + 2 * text.length();
  }
}
