/** Replays a trace of jobs through the planner, and reports how each configuration fared. */
@NullMarked
package dev.berth.replay;

import org.jspecify.annotations.NullMarked;
