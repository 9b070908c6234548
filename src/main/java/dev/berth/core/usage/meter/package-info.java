/** Makes totals of what a planner sees: resource-hours, for one stretch of time after another. */
@NullMarked
package dev.berth.core.usage.meter;

import org.jspecify.annotations.NullMarked;
