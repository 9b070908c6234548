package dev.berth.core.remedy;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One idea for a remedy, in sizes from the smallest to the largest. It may have none. */
record Ladder(List<List<Change>> rungs) {
  static final Ladder NONE = new Ladder(List.of());

  static Ladder of(Change change) {
    return new Ladder(List.of(List.of(change)));
  }

  /** Leaves out the rungs that change nothing, or that read like a lower one. */
  static Ladder of(Stream<List<Change>> rungs) {
    Set<List<String>> seen = new HashSet<>(Set.of(List.of()));
    return new Ladder(rungs.filter(rung -> seen.add(textsOf(rung))).toList());
  }

  static List<String> textsOf(List<Change> changes) {
    return changes.stream().map(Change::text).toList();
  }

  /** 0, 1, 2, 3, 4, 6, 9 and so on, ending in {@code most}. */
  static IntStream sizesUpTo(int most) {
    return IntStream.concat(
        IntStream.iterate(0, size -> size < most, size -> Math.max(size + 1, size * 3 / 2)),
        IntStream.of(most));
  }

  List<Change> top() {
    return rungs.get(rungs.size() - 1);
  }
}
