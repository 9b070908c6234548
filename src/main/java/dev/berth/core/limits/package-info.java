/** A queue's limits and stops, and the room that is held under a limit. */
@NullMarked
package dev.berth.core.limits;

import org.jspecify.annotations.NullMarked;
