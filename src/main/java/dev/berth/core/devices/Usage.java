package dev.berth.core.devices;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which devices are allocated, and what is drawn on each counter. It adds to a base that it leaves
 * as it is.
 */
final class Usage {
  /** One claim's use of a device. The share is null for the whole of it. */
  record Use(Listed device, @Nullable Map<Counter, Long> share) {}

  private final Map<Listed, Integer> users = new HashMap<>();
  private final Set<Listed> taken = new HashSet<>();
  private final Map<Counter, Long> drawn = new HashMap<>();
  // Many pods in a row take from one long list of network devices.
  private final IdentityHashMap<List<Site.Candidate>, Integer> firstUntaken =
      new IdentityHashMap<>(2);
  private @Nullable Usage base;

  void restOn(Usage other) {
    if (!other.equals(base)) {
      firstUntaken.clear();
    }
    base = other;
  }

  /** The list without its first devices, as far as they are taken. */
  List<Site.Candidate> pastTheTaken(List<Site.Candidate> all) {
    int first = firstUntaken.getOrDefault(all, 0);
    while (first < all.size() && isTaken(all.get(first).device())) {
      first++;
    }
    firstUntaken.put(all, first);
    return all.subList(first, all.size());
  }

  /** Whether one claim has all of it. */
  boolean isTaken(Listed device) {
    return taken.contains(device) || (base != null && base.isTaken(device));
  }

  private boolean isInUse(Listed device) {
    return users.containsKey(device) || (base != null && base.isInUse(device));
  }

  private long drawnOn(Counter counter) {
    return drawn.getOrDefault(counter, 0L) + (base == null ? 0 : base.drawnOn(counter));
  }

  /** The shares of one device draw on its pool's counters only once. */
  boolean hasRoomFor(Use use) {
    return use.share() == null
        ? hasRoomFor(use.device().counters)
        : hasRoomFor(use.share()) && (isInUse(use.device()) || hasRoomFor(use.device().counters));
  }

  private boolean hasRoomFor(Map<Counter, Long> amounts) {
    for (Map.Entry<Counter, Long> amount : amounts.entrySet()) {
      if (drawnOn(amount.getKey()) + amount.getValue() > amount.getKey().total) {
        return false;
      }
    }
    return true;
  }

  void add(Use use) {
    if (!isInUse(use.device())) {
      draw(use.device().counters, 1);
    }
    users.merge(use.device(), 1, Integer::sum);
    if (use.share() == null) {
      taken.add(use.device());
    } else {
      draw(use.share(), 1);
    }
  }

  /** Undoes the latest {@link #add}. */
  void remove(Use use) {
    firstUntaken.clear();
    users.computeIfPresent(use.device(), (unused, count) -> count == 1 ? null : count - 1);
    if (!isInUse(use.device())) {
      draw(use.device().counters, -1);
    }
    if (use.share() == null) {
      taken.remove(use.device());
    } else {
      draw(use.share(), -1);
    }
  }

  /** Admin access draws like any other use while its pod's claims are being allocated. */
  void watch(Use use, int sign) {
    draw(use.share() == null ? use.device().counters : use.share(), sign);
  }

  private void draw(Map<Counter, Long> amounts, int sign) {
    amounts.forEach((counter, amount) -> drawn.merge(counter, sign * amount, Long::sum));
  }
}
