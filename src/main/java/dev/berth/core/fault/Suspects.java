package dev.berth.core.fault;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Counts the faults that each subject was blamed for, and says which are set aside until when. */
final class Suspects {
  private static final int STRIKES_TO_SET_ASIDE = 2;
  private static final Duration FIRST_TERM = Duration.ofMinutes(1);

  /** The longest term, of 16 minutes, is short enough for the alert to keep firing. */
  private static final int MOST_DOUBLINGS = 4;

  private record Strikes(int count, int terms, Instant at) {}

  private final Map<Subject, Strikes> strikes = new LinkedHashMap<>();
  private final Map<Subject, Instant> asideUntil = new LinkedHashMap<>();

  /**
   * Returns whether a culprit is known. Several suspects serve no term, since most are innocent:
   * they are only set aside to be let back one by one.
   */
  boolean blame(Collection<Subject> subjects, Instant now) {
    boolean exact = subjects.size() == 1;
    boolean known = false;
    for (Subject subject : subjects) {
      Strikes before = strikes.getOrDefault(subject, new Strikes(0, 0, now));
      boolean isOut = before.count() + 1 >= STRIKES_TO_SET_ASIDE;
      Duration term = FIRST_TERM.multipliedBy(1L << Math.min(before.terms(), MOST_DOUBLINGS));
      if (isOut) {
        asideUntil.put(subject, exact ? now.plus(term) : now);
      }
      known = isOut && exact;
      strikes.put(subject, new Strikes(before.count() + 1, before.terms() + (known ? 1 : 0), now));
    }
    return known;
  }

  boolean isSetAside(Subject subject) {
    return asideUntil.containsKey(subject);
  }

  List<Subject> setAside() {
    return List.copyOf(asideUntil.keySet());
  }

  Optional<Instant> nextRelease() {
    return asideUntil.values().stream().min(Comparator.naturalOrder());
  }

  /** Lets one go whose time is up. Its next fault sets it aside again. */
  Optional<Subject> releaseOne(Instant now) {
    Optional<Subject> due =
        asideUntil.entrySet().stream()
            .filter(entry -> !entry.getValue().isAfter(now))
            .map(Map.Entry::getKey)
            .findFirst();
    due.ifPresent(
        subject -> {
          asideUntil.remove(subject);
          strikes.computeIfPresent(
              subject, (unused, its) -> new Strikes(its.count(), its.terms(), now));
        });
    return due;
  }

  void forgetBefore(Instant time) {
    strikes
        .entrySet()
        .removeIf(it -> it.getValue().at().isBefore(time) && !isSetAside(it.getKey()));
  }
}
