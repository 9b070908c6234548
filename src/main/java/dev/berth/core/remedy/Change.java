package dev.berth.core.remedy;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One thing that somebody could do. It holds values alone, never a planner's state.
 *
 * @param text an order, without a capital or a full stop. It names nothing of another namespace
 * @param command does just what {@code effect} does; null if no one command would
 */
record Change(String text, @Nullable String command, Consumer<Edits> effect) {
  /** Ends the text of a change that is larger than the unit alone would need. */
  static final String FOR_OTHERS = ", as other pods wait too";
}
