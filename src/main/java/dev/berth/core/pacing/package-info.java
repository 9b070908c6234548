/** When the planner acts again, and how much a pass may search. */
@NullMarked
package dev.berth.core.pacing;

import org.jspecify.annotations.NullMarked;
