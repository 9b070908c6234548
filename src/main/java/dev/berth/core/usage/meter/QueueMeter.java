package dev.berth.core.usage.meter;

import dev.berth.core.usage.Hours;
import dev.berth.core.usage.UsageKey;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * One queue's use of one resource in one partition. As a {@link Pool} does for its queues, it sums
 * the entitled fraction over time for its namespaces, so a change costs the same however many they
 * are. Sums are in the resource's own units times milliseconds.
 */
final class QueueMeter {
  private final Pool pool;
  private final Map<String, Namespace> namespaces = new HashMap<>();
  private long guarantee;
  private long own;
  private long guests;
  private long at;
  private double poolLentMillis;
  // Of one unit that was in use all the time. Both are kept, so that a zero stays exact.
  private double entitledMillis;
  private double borrowedMillis;
  private double guaranteed;
  private double lent;

  QueueMeter(Pool pool, long now) {
    this.pool = pool;
    at = now;
    poolLentMillis = pool.lentMillis(now);
  }

  void setGuarantee(long amount, long now) {
    advance(now);
    countInPool(-1);
    guarantee = amount;
    countInPool(1);
  }

  /** Adds a pod's request, or takes it away with a negative amount. */
  void add(String name, Charge.Stage stage, long amount, long now) {
    Namespace namespace = namespace(name, now);
    countInPool(-1);
    switch (stage) {
      case WAITING -> namespace.waiting += amount;
      case ON_NODE -> {
        namespace.ownUse += amount;
        own += amount;
      }
      case GUEST -> {
        namespace.guestUse += amount;
        guests += amount;
      }
      case ABANDONED -> {}
    }
    countInPool(1);
  }

  void lose(String name, long amount, long runMillis, long now) {
    namespace(name, now).lost += (double) amount * (double) runMillis;
  }

  /** Hands over what was counted since the last call, divided by {@code hour}, by namespace. */
  void drain(long now, double hour, BiConsumer<String, Hours> out) {
    advance(now);
    if (guaranteed > 0) {
      out.accept(UsageKey.NO_NAMESPACE, new Hours(0, 0, lent / hour, 0, 0, guaranteed / hour));
    }
    guaranteed = 0;
    lent = 0;
    namespaces.forEach(
        (name, namespace) -> {
          Hours hours = namespace.drain(hour);
          if (!hours.equals(Hours.NONE)) {
            out.accept(name, hours);
          }
        });
    namespaces.values().removeIf(Namespace::isEmpty);
  }

  /** Whether it may be dropped, once it is drained. */
  boolean isEmpty() {
    return guarantee == 0 && namespaces.isEmpty();
  }

  Pool pool() {
    return pool;
  }

  private Namespace namespace(String name, long now) {
    advance(now);
    Namespace namespace = namespaces.computeIfAbsent(name, unused -> new Namespace());
    namespace.catchUp();
    return namespace;
  }

  private long entitled() {
    return Math.min(own, guarantee);
  }

  private void advance(long now) {
    double millis = (double) (now - at);
    double poolNow = pool.lentMillis(now);
    guaranteed += (double) guarantee * millis;
    lent += (double) (guarantee - entitled()) * (poolNow - poolLentMillis);
    if (own > 0) {
      entitledMillis += millis * (double) entitled() / (double) own;
      borrowedMillis += millis * (double) (own - entitled()) / (double) own;
    }
    poolLentMillis = poolNow;
    at = now;
  }

  private void countInPool(int sign) {
    pool.count(guarantee, own - entitled() + guests, guarantee - entitled(), sign);
  }

  private final class Namespace {
    long ownUse;
    long guestUse;
    long waiting;
    double lost;
    private long seenAt = at;
    private double seenEntitledMillis = entitledMillis;
    private double seenBorrowedMillis = borrowedMillis;
    private double entitled;
    private double borrowed;
    private double waited;

    void catchUp() {
      double millis = (double) (at - seenAt);
      entitled += (double) ownUse * (entitledMillis - seenEntitledMillis);
      borrowed += (double) ownUse * (borrowedMillis - seenBorrowedMillis);
      borrowed += (double) guestUse * millis;
      waited += (double) waiting * millis;
      seenAt = at;
      seenEntitledMillis = entitledMillis;
      seenBorrowedMillis = borrowedMillis;
    }

    Hours drain(double hour) {
      catchUp();
      Hours hours = new Hours(entitled / hour, borrowed / hour, 0, lost / hour, waited / hour, 0);
      entitled = 0;
      borrowed = 0;
      lost = 0;
      waited = 0;
      return hours;
    }

    boolean isEmpty() {
      return ownUse == 0 && guestUse == 0 && waiting == 0;
    }
  }
}
