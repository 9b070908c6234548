package dev.berth.kube.devices;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A semantic version. Its build metadata counts neither in its order nor in its equality. */
final class Semver implements Comparable<Semver> {
  private static final Pattern DIGITS = Pattern.compile("[0-9]+");
  private static final Pattern WORD = Pattern.compile("[0-9A-Za-z-]+");
  private static final Pattern LEADING_ZEROS = Pattern.compile("^0+(?=[0-9])");
  private static final String LARGEST_NUMBER = Long.toUnsignedString(-1);

  private static final Comparator<String> NUMBERS =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  private final String text;

  /** For a text that is known to be valid, as an attribute's is. */
  Semver(String text) {
    this.text = text;
  }

  /**
   * Null unless it is valid.
   *
   * @param lenient whether it may have a {@code v} in front, leading zeros, or fewer than three
   *     numbers
   */
  static @Nullable Semver parse(String text, boolean lenient) {
    Semver version = new Semver(lenient ? normalized(text) : text);
    String[] numbers = version.numbers();
    boolean valid =
        numbers.length == 3
            && Arrays.stream(numbers).allMatch(Semver::isNumber)
            && Arrays.stream(version.preRelease())
                .allMatch(it -> isDigits(it) ? isNumber(it) : WORD.matcher(it).matches())
            && Arrays.stream(partsAfter('+', version.text)).allMatch(WORD.asMatchPredicate());
    return valid ? version : null;
  }

  private static String normalized(String text) {
    List<String> parts = new ArrayList<>();
    for (String part : text.substring(text.startsWith("v") ? 1 : 0).split("\\.", 3)) {
      parts.add(LEADING_ZEROS.matcher(part).replaceFirst(""));
    }
    if (isDigits(parts.get(parts.size() - 1))) {
      parts.addAll(Collections.nCopies(3 - parts.size(), "0"));
    }
    return String.join(".", parts);
  }

  private static boolean isDigits(String part) {
    return DIGITS.matcher(part).matches();
  }

  private static boolean isNumber(String part) {
    return isDigits(part)
        && (part.length() == 1 || part.charAt(0) != '0')
        && NUMBERS.compare(part, LARGEST_NUMBER) <= 0;
  }

  private static String before(char mark, String text) {
    int at = text.indexOf(mark);
    return at < 0 ? text : text.substring(0, at);
  }

  private static String[] partsAfter(char mark, String text) {
    int at = text.indexOf(mark);
    return at < 0 ? new String[0] : text.substring(at + 1).split("\\.", -1);
  }

  private String[] numbers() {
    return before('-', before('+', text)).split("\\.", -1);
  }

  private String[] preRelease() {
    return partsAfter('-', before('+', text));
  }

  /** The major number for 0, then the minor one and the patch. */
  long number(int position) {
    return Long.parseUnsignedLong(numbers()[position]);
  }

  @Override
  public int compareTo(Semver other) {
    int order = Arrays.compare(numbers(), other.numbers(), NUMBERS);
    if (order != 0) {
      return order;
    }
    String[] mine = preRelease();
    String[] theirs = other.preRelease();
    return mine.length == 0 || theirs.length == 0
        ? theirs.length - mine.length
        : Arrays.compare(mine, theirs, Semver::compareIdentifiers);
  }

  private static int compareIdentifiers(String first, String second) {
    if (isDigits(first) != isDigits(second)) {
      return isDigits(first) ? -1 : 1;
    }
    return isDigits(first) ? NUMBERS.compare(first, second) : first.compareTo(second);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Semver version && before('+', text).equals(before('+', version.text));
  }

  @Override
  public int hashCode() {
    return before('+', text).hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
