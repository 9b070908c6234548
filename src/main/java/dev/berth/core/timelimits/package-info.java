/** A queue's {@code limits.maxRuntime}: who may start under it, and who is warned and ended. */
@NullMarked
package dev.berth.core.timelimits;

import org.jspecify.annotations.NullMarked;
