package dev.berth.core.devices;

/**
 * An amount that several allocations draw on: a pool's counter, or a shareable device's capacity.
 */
final class Counter {
  final long total;

  Counter(long total) {
    this.total = total;
  }
}
