/** The planner: its interface, its cycle, and how its parts are put together. */
@NullMarked
package dev.berth.core.plan;

import org.jspecify.annotations.NullMarked;
