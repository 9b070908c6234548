package dev.berth.core.memory;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Items in bounded room. When it is full, the namespace that takes the most loses its oldest. So
 * one that is within an equal share loses nothing to another's flood.
 */
public final class FairShares<T> {
  private static final class Share {
    final NavigableMap<Long, Integer> sizes = new TreeMap<>();
    final String namespace;
    long bytes;

    Share(String namespace) {
      this.namespace = namespace;
    }

    long oldest() {
      return sizes.firstKey();
    }
  }

  private final int mostItems;
  private final long mostBytes;
  private final NavigableMap<Long, T> items = new TreeMap<>();
  private final Map<String, Share> shares = new HashMap<>();
  private final NavigableSet<Share> byCount =
      new TreeSet<>(
          Comparator.comparingInt((Share it) -> -it.sizes.size()).thenComparingLong(Share::oldest));
  private final NavigableSet<Share> byBytes =
      new TreeSet<>(
          Comparator.comparingLong((Share it) -> -it.bytes).thenComparingLong(Share::oldest));
  private long bytes;

  public FairShares(int mostItems, long mostBytes) {
    this.mostItems = mostItems;
    this.mostBytes = mostBytes;
  }

  /** {@code order} is unique, and larger for a newer item. */
  public void add(long order, String namespace, T item, int size) {
    Share share = shares.get(namespace);
    if (share == null) {
      share = new Share(namespace);
    } else {
      takeOut(share);
    }
    items.put(order, item);
    share.sizes.put(order, size);
    share.bytes += size;
    putBack(share);
    while (items.size() > mostItems || bytes > mostBytes) {
      dropOldestOf(items.size() > mostItems ? byCount.first() : byBytes.first());
    }
  }

  private void dropOldestOf(Share share) {
    takeOut(share);
    Map.Entry<Long, Integer> oldest = requireNonNull(share.sizes.pollFirstEntry());
    items.remove(oldest.getKey());
    share.bytes -= oldest.getValue();
    if (!share.sizes.isEmpty()) {
      putBack(share);
    }
  }

  /** A share must not change while it is in the sorted sets. */
  private void takeOut(Share share) {
    shares.remove(share.namespace);
    byCount.remove(share);
    byBytes.remove(share);
    bytes -= share.bytes;
  }

  private void putBack(Share share) {
    shares.put(share.namespace, share);
    byCount.add(share);
    byBytes.add(share);
    bytes += share.bytes;
  }

  /** A view. */
  public Collection<T> newestFirst() {
    return Collections.unmodifiableCollection(items.descendingMap().values());
  }

  public long bytes() {
    return bytes;
  }
}
