package dev.berth.core.model.keys;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Tells which name was probably meant. Case and punctuation make no difference. */
public final class Spelling {
  /** From this many letters on, a name is still recognised with two slips in it. */
  private static final int LONG_NAME = 9;

  private static final int MOST_SLIPS = 3;
  private static final int SHORTEST_STEM = 3;

  private Spelling() {}

  public static Optional<String> nearest(String typed, Collection<String> names) {
    return names.stream()
        .min(
            Comparator.comparingInt((String name) -> slips(letters(typed), letters(name)))
                .thenComparing(Comparator.naturalOrder()));
  }

  /** The nearest name, if it is near enough to offer: a few slips away, cut short or drawn out. */
  public static Optional<String> suggestion(String typed, Collection<String> names) {
    String found = letters(typed);
    int most = Math.min(MOST_SLIPS, (found.length() + 1) / 3);
    return nearest(
            typed, names.stream().filter(name -> isWithin(most, found, letters(name))).toList())
        .or(
            () ->
                nearest(
                    typed, names.stream().filter(name -> overlap(found, letters(name))).toList()));
  }

  private static boolean isWithin(int most, String found, String wanted) {
    return Math.abs(found.length() - wanted.length()) <= most && slips(found, wanted) <= most;
  }

  private static boolean overlap(String found, String wanted) {
    return Math.min(found.length(), wanted.length()) >= SHORTEST_STEM
        && (wanted.startsWith(found) || found.startsWith(wanted));
  }

  /** Names with different numbers are siblings, such as two sizes of one device. */
  public static boolean isNearMiss(String typed, String name) {
    String wanted = letters(name);
    return isWithin(wanted.length() < LONG_NAME ? 1 : 2, letters(typed), wanted)
        && (digits(name).isEmpty() || digits(name).equals(digits(typed)));
  }

  private static String letters(String name) {
    return only(name.toLowerCase(Locale.ROOT), Character::isLetterOrDigit);
  }

  private static String digits(String name) {
    return only(name, Character::isDigit);
  }

  private static String only(String text, IntPredicate kept) {
    StringBuilder rest = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      if (kept.test(text.charAt(i))) {
        rest.append(text.charAt(i));
      }
    }
    return rest.toString();
  }

  /** Letters added, dropped, changed or swapped. The core may use no library for this. */
  private static int slips(String from, String to) {
    int[][] cost = new int[from.length() + 1][to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      for (int j = 0; j <= to.length(); j++) {
        if (i == 0 || j == 0) {
          cost[i][j] = i + j;
          continue;
        }
        int changed = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(changed, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && from.charAt(i - 1) == to.charAt(j - 2)
            && from.charAt(i - 2) == to.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[from.length()][to.length()];
  }
}
