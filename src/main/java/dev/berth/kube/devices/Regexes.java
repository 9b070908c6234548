package dev.berth.kube.devices;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The steps that a regular expression takes. RE2/J writes every repeat out, however large. */
final class Regexes {
  /** Far above any bound, and small enough to multiply. */
  private static final long HUGE = 1 << 20;

  private static final Pattern REPEAT = Pattern.compile("\\{(\\d++)(?:,(\\d*+))?}");
  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z]*i");
  private static final Pattern BEYOND_ASCII = Pattern.compile("\\P{ASCII}|\\\\x\\{|\\\\[pP]");
  private static final Pattern UNICODE_CLASS = Pattern.compile("\\\\[pP]");

  private Regexes() {}

  static long toCompile(String pattern) {
    // RE2/J folds such ranges one character at a time, which no count here would bound.
    if (IGNORES_CASE.matcher(pattern).find() && BEYOND_ASCII.matcher(pattern).find()) {
      throw new Undecided("a regular expression in it ignores case beyond ASCII");
    }
    return 30 + 3 * sizeOf(pattern) + 500 * UNICODE_CLASS.matcher(pattern).results().count();
  }

  static long toScan(long size, long characters) {
    return size * Math.min(HUGE, characters) / 8;
  }

  /** Never too small: a repeat that may be of a group is taken to repeat all that precedes it. */
  static long sizeOf(String pattern) {
    long size = 0;
    int end = 0;
    for (Matcher repeat = REPEAT.matcher(pattern); repeat.find(); end = repeat.end()) {
      size += repeat.start() - end;
      long times = 1 + Math.max(numberOf(repeat.group(1)), numberOf(repeat.group(2)));
      // The E ends a quotation, which can be empty.
      boolean ofGroup = repeat.start() > 0 && ")E".indexOf(pattern.charAt(repeat.start() - 1)) >= 0;
      size = Math.min(HUGE, ofGroup ? size * times : size + times);
    }
    return Math.min(HUGE, size + pattern.length() - end);
  }

  static long numberOf(@Nullable String digits) {
    return digits == null || digits.isEmpty()
        ? 0
        : digits.length() > 6 ? HUGE : Long.parseLong(digits);
  }
}
