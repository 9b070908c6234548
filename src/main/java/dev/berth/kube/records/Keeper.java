package dev.berth.kube.records;

import java.time.Duration;
import java.util.concurrent.ExecutionException;

/**
 * Keeps one topic in the store, for one planner. {@link Keepers} calls it on a thread of its own,
 * never twice at once, and only on the leader.
 */
public interface Keeper {
  /** Names it in messages. */
  String topic();

  /** From the end of one {@link #keep} to the next. The first comes at once. */
  Duration period();

  /** Reads or writes what is due. A failure is reported, and the next call comes as usual. */
  void keep() throws StoreException, InterruptedException, ExecutionException;

  /**
   * Writes all that is unwritten: before a clean stop, while the Lease is still held, and before a
   * planner that has failed is replaced. Such a planner answers no read. It has a few seconds, and
   * other calls may still follow it.
   */
  void flush() throws StoreException, InterruptedException, ExecutionException;
}
