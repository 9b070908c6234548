/** What one planner hands to the next, since no fact tells it. */
@NullMarked
package dev.berth.core.memory;

import org.jspecify.annotations.NullMarked;
