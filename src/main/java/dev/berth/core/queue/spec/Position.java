package dev.berth.core.queue.spec;

import org.jspecify.annotations.Nullable;

/**
 * Where a queue asks to stand in the tree.
 *
 * @param parent null for the root
 * @param priority the higher goes first among siblings on the same side of their guarantees
 */
public record Position(@Nullable String parent, int priority) {
  public static final Position UNDER_ROOT = new Position(null, 0);
}
