package dev.berth.kube.memory;

import dev.berth.core.memory.FairShares;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * One entry, as it is stored.
 *
 * @param key a later line with the same key replaces it
 * @param at the oldest are the first to be left out
 * @param json in ASCII, so that its length is its size
 */
record Line(String key, String namespace, Instant at, String json) {
  int size() {
    return json.length() + 1;
  }

  /** Those that keep their room if every namespace has its share, oldest first. */
  static List<Line> fairly(Collection<Line> lines, int most, long mostBytes) {
    Comparator<Line> byAge = Comparator.comparing(Line::at).thenComparing(Line::key);
    FairShares<Line> room = new FairShares<>(most, mostBytes);
    long order = 0;
    for (Line line : lines.stream().sorted(byAge).toList()) {
      room.add(order++, line.namespace, line, line.size());
    }
    return room.newestFirst().stream().sorted(byAge).toList();
  }
}
