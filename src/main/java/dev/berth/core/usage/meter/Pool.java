package dev.berth.core.usage.meter;

/**
 * One resource in one partition. What each queue lends depends on all the others, so the pool sums
 * the lent fraction over time, and a queue reads off the difference whenever it changes itself.
 */
final class Pool {
  private long capacity;
  private long guaranteed;
  private long borrowed;
  private long idle;
  private long at;
  private double lentMillis;

  Pool(long capacity, long now) {
    this.capacity = capacity;
    at = now;
  }

  /** For how long one unit of guarantee would have been lent, had it always been idle. */
  double lentMillis(long now) {
    if (idle > 0) {
      // Borrowers are taken to use first what nobody is guaranteed.
      long lent = borrowed - Math.max(0, capacity - guaranteed);
      lentMillis += (double) (now - at) * (double) Math.max(0, Math.min(lent, idle)) / idle;
    }
    at = now;
    return lentMillis;
  }

  void setCapacity(long newCapacity, long now) {
    var unused = lentMillis(now);
    capacity = newCapacity;
  }

  /** The pool must have been read at this moment. */
  void count(long queueGuarantee, long queueBorrowed, long queueIdle, int sign) {
    guaranteed += sign * queueGuarantee;
    borrowed += sign * queueBorrowed;
    idle += sign * queueIdle;
  }
}
