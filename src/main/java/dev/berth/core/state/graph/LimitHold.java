package dev.berth.core.state.graph;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Room under a queue's limits that is kept for one waiting unit. It is not usage.
 *
 * @param neededAt until when the holder has no use for the room; null if that is not known
 * @param overruns the backfill that has outlived its runtime, which the holder may evict
 * @param blockers the pods that each must end before the holder is within its maximums
 */
public record LimitHold(@Nullable Instant neededAt, Set<Unit> overruns, Set<Pod> blockers) {}
