package dev.berth.core.memory;

import java.util.stream.Stream;

/** A part of the planner that knows something of the past. */
public interface Remembering {
  /** Called between passes, every few seconds. Each change in the answer costs a write. */
  Stream<? extends Memory> memories();

  /**
   * Offered every kind, just before a pass: the first, unless the store was out of reach then. What
   * the part has learnt by itself goes ahead.
   */
  void recall(Memory memory);
}
